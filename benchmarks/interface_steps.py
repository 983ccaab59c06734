"""What interfaces.py times: each command, the same as a Python call, and its peers."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import balance_speed
import interface_peers as peers
from crawl_speed import Site
from harness import HERE, read_csv
from search_real import cut

from vmmr_data.augment.filter_ranges import THESIS

REPORT = "A witness saw a dark grey or black Toyota Prius, about 2014, heading north on Route 9. "
CARD = '<li><a href="/car/{0}"><img src="/{0}.jpg"><h2>2016 Kia Rio</h2></a><p>$9,500</p></li>'
# `review` has done its part when its first screenful of cards has come.
UNTIL_SHOWN = (sys.executable, HERE / "first_screen.py")


class Step(NamedTuple):
    name: str
    command: Sequence[object]
    call: str  # may use `vmmr` and `workspace`
    peers: Callable = lambda workspace: {}  # their seconds, by name
    launcher: Sequence[object] = ()


def step(name, call, *more, **rest):
    return Step(name, [*name.split(), *map(str, more)], call, **rest)


def stock_steps(folder, photos):
    """Other inputs grow with the photos: the page, the text, the video and what is predicted."""
    table, site = folder / "stock.csv", Site(folder / "stock.csv")
    url, page = f"{site.url}/stock/1", folder / "list.html"
    page.write_text(f"<ul>{''.join(map(CARD.format, range(photos // 10)))}</ul>")
    text = REPORT * (photos // 200)
    files = [str(folder / row["path"]) for row in read_csv(table) if row["path"][-5] != "4"]
    some, few = files[: photos // 5], files[: photos // 200]
    video = cut("intel-car-detection", photos * 377 // 2000, folder)  # all of it, for the larger

    crawl = f"vmmr.crawl(workspace, {url!r})"
    yield step("crawl", crawl, url, peers=lambda _: peers.crawl(site, folder))
    yield step("forget", f"vmmr.forget(workspace, {site.url!r})", site.url, "--yes")
    yield step("inspect", f"vmmr.inspect({str(page)!r}, {url!r})", page, "--url", url)
    yield step("import", f"vmmr.import_photos(workspace, {str(table)!r})", table)
    yield step("clean", "vmmr.clean(workspace)", peers=lambda _: peers.clean(folder / "photos"))
    yield step("crop", "vmmr.crop(workspace)", peers=peers.crop)
    yield step("label", "vmmr.label(workspace)", peers=peers.label)
    target, settings = 100, "by='make', crop=False, filters=" + repr(",".join(THESIS))
    thesis = f"vmmr.balance(workspace, 'makes', vmmr.BalanceOptions({settings}, target={target}))"
    command = ["balance", "makes", *balance_speed.FLAGS, f"--target={target}"]
    yield Step("balance --filters", command, thesis, peers.balance)
    balance = "vmmr.balance(workspace, 'cars', vmmr.BalanceOptions(target=40))"
    yield step("balance", balance, "cars", "--target=40")
    yield step("export", "vmmr.export(workspace, 'cars', 'coco')", "cars", "--format=coco")
    yield step("train", "vmmr.train(workspace, 'cars')", "cars", peers=peers.train)
    yield step("evaluate", "vmmr.evaluate(workspace, 'cars')", "cars")
    yield step("predict", f"list(vmmr.predict(workspace, 'cars', {some!r}))", "cars", *some)
    yield step("explain", f"list(vmmr.explain(workspace, 'cars', {few!r}))", "cars", *few)
    yield step("query", f"vmmr.query({text!r})", text)
    search = f"vmmr.search(workspace, 'cars', 'white car', {str(video)!r})"
    yield step("search", search, "cars", "white car", video)
    yield step("report", "vmmr.report(workspace)")
    again = f"vmmr.build(workspace, {str(table)!r})"
    yield Step("build again", ["build", table], again)
    yield step("status --check", "vmmr.check(workspace)")
    cars = [f"car{number}" for number in range(photos // 20)]
    correct = f"vmmr.correct(workspace, {cars!r}, view='exterior')"
    yield step("set", correct, *cars, "--view=exterior")
    yield step("fit-views", "vmmr.fit_views(workspace)")


def catalog_steps(folder, photos):
    yield step("status", "vmmr.status(workspace)")
    yield step("list --json", "for _ in vmmr.list_photos(workspace): pass")
    of_a_model = "list(vmmr.list_photos(workspace, make='Kia', model='Rio'))"
    yield step("list --make Kia --model Rio", of_a_model)
    yield step("report", "vmmr.report(workspace)")
    shown = f"""sys.path.append({str(HERE)!r}); import first_screen
with vmmr.review(workspace, open_browser=False) as page: first_screen.fetch(page.url)"""
    yield step("review", shown, "--no-open", "--json", launcher=UNTIL_SHOWN)
    yield Step("clean again", ["clean"], "vmmr.clean(workspace)")
    yield step("balance --dry-run", "vmmr.balance(workspace, 'cars', dry_run=True)")
