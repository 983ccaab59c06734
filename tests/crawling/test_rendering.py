"""Real Chromium against local pages. It runs as a command, since it installs Twisted's reactor."""

import json
import shutil
import subprocess
import sys

import pytest
from crawling.dealer_site import Answer, redirect, stock_list

pytest.importorskip("scrapy_playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")

SHELL = '<html><body><div id="app"></div><script src="/app.js"></script></body></html>'
APP = """fetch("/api" + location.pathname).then(answer => answer.json())
    .then(html => { document.documentElement.innerHTML = html })"""


def script(text):
    return Answer(text, headers={"Content-Type": "text/javascript"})


@pytest.fixture
def app(site):
    """The site with every page built by a script."""
    for path, page in list(site.fill(cars=3).pages.items()):
        if isinstance(page, str):
            site.pages |= {path: SHELL, f"/api{path}": json.dumps(page)}
    site.pages["/app.js"] = script(APP)
    return site


def test_rendered_and_plain_crawls_follow_each_other_in_a_notebook(
    app, other_site, workspace, query
):
    program = f"""
import asyncio
from vmmr_data import CrawlOptions, crawl
async def cell(url, render):
    print(crawl({str(workspace.root)!r}, url, CrawlOptions(render=render)).photos)
plain = {other_site.fill(cars=3).stock!r}
for url, render in [(plain, False), ({app.stock!r}, True), (plain, False), (plain, True)]:
    asyncio.run(cell(url, render))
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.stdout.split(), run.stderr) == (["6", "6", "0", "0"], "")
    assert query("SELECT DISTINCT model FROM photos ORDER BY 1") == ["Camry", "Golf", "Octavia"]
    assert len(app.paths()) == len(set(app.paths()))
    assert all(asked.headers["User-Agent"].startswith("vmmr-data") for asked in app.asked)


def test_scripts_are_held_to_the_guard_and_to_robots(app, other_site, cli):
    inside = f"localhost:{other_site.server_port}"
    app.pages["/robots.txt"] = "User-agent: *\nDisallow: /hidden"
    app.pages["/away"] = redirect(f"http://{inside}/redirected")
    app.pages["/app.js"] = script(f"""
        for (const url of ["http://{inside}/fetched", "/away", "/hidden"]) fetch(url).catch(e => e);
        new WebSocket("ws://{inside}/socket");
        new WebSocket("ws://127.0.0.1:{other_site.server_port}/socket");
        new Image().src = "http://{inside}/image";
        window.open("http://{inside}/window");
        document.body.insertAdjacentHTML("beforeend", '<iframe src="http://{inside}/"></iframe>');
        {APP}""")
    page = json.loads(cli("inspect", f"{app.url}/car/1", "--render", "--json").stdout)
    assert page["model"] == "Camry"
    assert app.paths("/away") == ["/away"]
    assert other_site.asked == app.paths("/hidden") == []


def test_a_list_that_grows_as_it_is_scrolled_is_read_whole(site, cli):
    links = [f"/car/{number}" for number in range(9)]
    for part in (1, 2, 3):
        site.pages[f"/part/{part}"] = stock_list(links[: 3 * part])
    site.pages["/stock"] = """<html><body style="margin: 0"><div id="app"></div><script>
        let part = 0;
        async function more() {
            if (part == 3) return;
            app.innerHTML = await (await fetch("/part/" + ++part)).text();
            app.style.height = 2000 * part + "px";
        }
        onscrollend = () => scrollY + innerHeight >= 2000 * part - 5 && more();
        more()</script></body></html>"""
    page = json.loads(cli("inspect", site.stock, "--render", "--json").stdout)
    assert page["listings"] == [site.url + link for link in links]


def test_a_missing_browser_is_named(site, cli):
    process = cli("crawl", site.stock, "--render", "--browser", "/no/such/chromium", status=1)
    assert process.stderr.count("\n") == 1 and "no Chromium at /no/such" in process.stderr
