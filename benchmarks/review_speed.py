"""How fast `review` opens, scrolls and saves on a large catalog, in Chromium.

python benchmarks/review_speed.py [PHOTOS [RUNS]]

The catalog is generated, and its rows point at the real dealer photos in turn.
"""

import json
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from harness import VMMR_DATA, print_table
from large_catalog import fill
from playwright.sync_api import sync_playwright

from vmmr_data import Workspace
from vmmr_data.labeling.review.queues import QUEUES

RUNS = 3

# Resolves with the time at which every card in sight shows its photos.
SETTLED = """async () => {
  const grid = document.getElementById("grid");
  const ready = () => {
    const { top, bottom } = grid.getBoundingClientRect();
    const shown = [...grid.querySelectorAll(".cell")].filter((cell) => {
      const box = cell.getBoundingClientRect();
      return box.bottom > top + 20 && box.top < bottom - 20;
    });
    const whole = (cell) => cell.querySelector("img") && !cell.querySelector("img:not(.loaded)");
    return !document.body.ariaBusy && shown.length && shown.every(whole);
  };
  do await new Promise(requestAnimationFrame); while (!ready());
}"""
SCROLL = """async (pixelsASecond) => {
  const grid = document.getElementById("grid");
  const [from, times] = [grid.scrollTop, []];
  while (times.length < 2 || times.at(-1) - times[0] < 5000) {
    times.push(await new Promise(requestAnimationFrame));
    grid.scrollTop = from + (times.at(-1) - times[0]) * pixelsASecond / 1000;
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


@contextmanager
def serving(workspace):
    command = [*VMMR_DATA, "review", "--no-open", "--json", "-w", workspace.root]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        yield json.loads(server.stdout.readline())["url"]
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


def one_run(browser, workspace):
    """Yields what was done and its seconds, with a new server and an empty browser cache."""
    page = browser.new_page(viewport={"width": 1440, "height": 860})
    start = time.perf_counter()
    with serving(workspace) as url:
        yield "command to address", time.perf_counter() - start
        page.goto(url, wait_until="domcontentloaded")
        page.evaluate(SETTLED)
        yield "command to a full first screen", time.perf_counter() - start

        def timed(script):
            page.wait_for_timeout(1200)  # a person's pause, in which the queues are counted
            start = time.perf_counter()
            page.evaluate(script)
            page.evaluate(SETTLED)
            return time.perf_counter() - start

        page.wait_for_timeout(1200)
        start = time.perf_counter()
        page.keyboard.press("a")
        page.wait_for_selector("#saving.Saved")
        yield "accept a screenful", time.perf_counter() - start
        for place in [
            *list(QUEUES)[1:],
            "photos?status=rejected",
            "photos?search=kia+rio",
            "photos",
        ]:
            yield f"open {place}", timed(f"void (location.hash = '{place}')")
        yield "jump to the middle", timed("grid.scrollTop = grid.scrollHeight / 2")
    page.close()


def scrolling(browser, workspace):
    page = browser.new_page(viewport={"width": 1440, "height": 860})
    with serving(workspace) as url:
        page.goto(f"{url}#photos")
        for name, speed in (("wheel, 1,000 px/s", 1000), ("scroll bar, top to bottom", None)):
            page.evaluate(SETTLED)
            page.wait_for_timeout(2000)
            frames = page.evaluate(SCROLL, speed or page.evaluate("grid.scrollHeight / 5"))
            slowest = statistics.quantiles(frames, n=100)[98]
            yield name, f"{1000 / statistics.mean(frames):.0f}", f"{slowest:.0f}"
    page.close()


def main(photos=300_000, runs=RUNS):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        workspace = Workspace(Path(folder) / "large")
        fill(workspace, photos)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        timings = [dict(one_run(browser, workspace)) for _ in range(runs)]
        rows = [(step, f"{statistics.median(t[step] for t in timings):.2f}") for step in timings[0]]
        print_table((f"{photos:,} photos", "seconds"), rows)
        rows = list(scrolling(browser, workspace))
        print_table(("scrolling", "frames a second", "99th percentile frame, ms"), rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
