"""Crawls in a row, under a running event loop, interrupted, killed and cut off."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from crawling.dealer_site import Answer

import vmmr_data
from vmmr_data.core.errors import VmmrError


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def command(workspace):
    processes = []

    def start(*arguments, **streams):
        line = [sys.executable, "-m", "vmmr_data", "crawl", "-w", workspace.root, *arguments]
        processes.append(subprocess.Popen(line, **streams))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_two_crawls_under_a_running_event_loop_leave_no_thread(site, other_site, crawl):
    async def notebook_cell():
        return [crawl(server.fill().stock).photos for server in (site, other_site)]

    threads = threading.active_count()
    assert asyncio.run(notebook_cell()) == [12, 12]
    wait_until(lambda: threading.active_count() <= threads)


def test_two_crawls_run_at_once_on_two_workspaces(site, other_site, tmp_path):
    workspaces = [tmp_path / "one", tmp_path / "two"]
    with ThreadPoolExecutor() as threads:
        stocks = [site.fill().stock, other_site.fill(cars=3).stock]
        summaries = list(threads.map(vmmr_data.crawl, workspaces, stocks))
    assert [summary.photos for summary in summaries] == [12, 6]


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_crawl_resumes(site, command, crawl, query, workspace, name, status):
    site.fill(cars=12, photos=4)
    process = command(site.stock, "--delay", "0.05", stderr=subprocess.PIPE)
    wait_until(lambda: len(site.paths("/photos")) >= 16)
    process.send_signal(getattr(signal, name))
    assert process.communicate(timeout=30)[1].strip() == b""
    assert process.returncode == status
    time.sleep(0.1)
    site.asked.clear()
    time.sleep(0.2)
    assert site.asked == []

    stored = query("SELECT source FROM photos UNION SELECT id FROM listings")
    assert 10 < len(stored) < 60
    crawl(site.stock)
    assert not {site.url + path for path in site.paths()} & set(stored)
    files = {file for file in (workspace.root / "raw").rglob("*") if file.is_file()}
    assert files == {workspace.root / path for path in query("SELECT path FROM photos")}
    assert len(files) == 48


def test_an_outage_ends_the_crawl_and_the_next_run_finishes_it(site, crawl, query):
    site.fill(cars=12).pages |= {
        path: Answer(status=502) for path in site.pages if path.startswith("/photos")
    }
    with pytest.raises(VmmrError, match=r"stopped asking .* HTTP 502"):
        crawl(site.stock)
    site.fill(cars=12).asked.clear()
    assert crawl(site.stock).photos == 24
    assert site.paths("/car") == query("SELECT url FROM downloads") == []


def test_a_reactor_of_other_code_is_named(site, workspace):
    program = f"""
import twisted.internet.reactor, vmmr_data
try:
    vmmr_data.crawl({str(workspace.root)!r}, {site.stock!r})
except vmmr_data.VmmrError as error:
    print(error)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "fresh process" in run.stdout
    assert run.stderr == ""


def test_a_disk_error_reaches_the_caller(site, crawl, workspace):
    workspace.root.mkdir()
    (workspace.root / "raw").touch()
    with pytest.raises(OSError, match="raw"):
        crawl(site.fill().stock)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_with_the_rate(site, command):
    screen, terminal = os.openpty()
    process = command(site.fill(cars=3).stock, "--delay", "0.05", stderr=terminal)
    shown = b""
    while b"photos/s" not in shown and process.poll() is None:
        shown += os.read(screen, 4096)
    assert b"Crawling" in shown and b"photos/s" in shown
    os.close(screen)
    os.close(terminal)
