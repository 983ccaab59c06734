"""Times a whole crawl on loopback against Scrapy's pipelines and img2dataset, on the same photos.

    python benchmarks/crawl_speed.py [--photos labels.csv] [--runs 3]

The table needs the columns path, listing, title, make, model and year.
The peers are handed the photos' addresses. vmmr-data finds them on list and advert pages, and
records them in its catalog. The peers are installed into benchmarks/.peers/crawl on first use.
"""

import argparse
import asyncio
import csv
import json
import math
import os
import socket
import tempfile
import threading
from collections import defaultdict
from html import escape
from pathlib import Path

from aiohttp import web
from harness import DATA, VMMR_DATA, install_peers, measure, median_cost, print_table

PEERS = ("img2dataset==1.47.0", "scrapy==2.20.0", "pillow")
CARS_A_PAGE = 24

SCRAPY_PEER = """
import sys, scrapy, scrapy.crawler
pipeline, field, urls, folder = sys.argv[1:]
class Photos(scrapy.Spider):
    name = "photos"
    start_urls = ["data:,"]  # items from start() would add a wait for the 5 s heartbeat
    def parse(self, response):
        for url in open(urls).read().split():
            yield {field: [url]}
process = scrapy.crawler.CrawlerProcess({
    "ITEM_PIPELINES": {pipeline: 1}, "IMAGES_STORE": folder, "FILES_STORE": folder,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16, "LOG_LEVEL": "ERROR", "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Photos)
process.start()
"""


class Site:
    """The table's listings as a dealer's site; /stock/10 lists each of them ten times."""

    def __init__(self, table):
        cars = defaultdict(list)
        with table.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                cars[row["listing"]].append(row)
        self.cars = list(cars.values())
        self.folder = table.parent
        self.socket = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}"
        threading.Thread(target=asyncio.run, args=[self.serve()], daemon=True).start()

    async def serve(self):
        app = web.Application()
        app.router.add_get("/stock/{copies}", self.stock)
        app.router.add_get("/car/{car}", self.advert)
        app.router.add_get("/photos/{car}/{photo}.jpg", self.photo)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.SockSite(runner, self.socket, backlog=1024).start()
        await asyncio.Event().wait()

    def rows(self, car):
        return self.cars[car % len(self.cars)]

    def photo_urls(self, car):
        return [f"{self.url}/photos/{car}/{index}.jpg" for index in range(len(self.rows(car)))]

    async def stock(self, request):
        total = len(self.cars) * int(request.match_info["copies"])
        page = int(request.query.get("page", 1))
        cars = range((page - 1) * CARS_A_PAGE, min(page * CARS_A_PAGE, total))
        html = "".join(
            f'<article><a href="/car/{car}"><img src="{self.photo_urls(car)[0]}">'
            f"<h2>{escape(self.rows(car)[0]['title'])}</h2></a><p>$12,500</p></article>"
            for car in cars
        )
        if cars.stop < total:
            html += f'<a rel="next" href="?page={page + 1}">Next</a>'
        return web.Response(text=f"<h1>Stock</h1><main>{html}</main>", content_type="text/html")

    async def advert(self, request):
        car = int(request.match_info["car"])
        row, photos = self.rows(car)[0], self.photo_urls(car)
        facts = {"@type": "Car", "name": row["title"], "brand": row["make"], "model": row["model"]}
        facts |= {"vehicleModelDate": row["year"], "image": photos[0]}
        gallery = "".join(f'<img src="{url}">' for url in photos)
        html = (
            f'<script type="application/ld+json">{json.dumps(facts)}</script>'
            f'<h1>{escape(row["title"])}</h1><div class="gallery">{gallery}</div>'
        )
        return web.Response(text=html, content_type="text/html")

    async def photo(self, request):
        row = self.rows(int(request.match_info["car"]))[int(request.match_info["photo"])]
        body = (self.folder / row["path"]).read_bytes()
        return web.Response(body=body, content_type="image/jpeg")


def run(command):
    """The cost of a command that takes its output folder last, and how many photos it wrote."""
    with tempfile.TemporaryDirectory() as folder:
        cost = measure([*command, folder])
        return cost, sum(path.suffix in (".jpg", ".png") for path in Path(folder).rglob("*"))


def peer_commands(site, urls):
    """Writes the photos' addresses into the file `urls`."""
    peers, cores = install_peers("crawl", PEERS), os.cpu_count()
    addresses = [url for car in range(len(site.cars)) for url in site.photo_urls(car)]
    urls.write_text("\n".join(addresses))
    scrapy = [peers / "python", "-c", SCRAPY_PEER]
    images, files = "scrapy.pipelines.images.ImagesPipeline", "scrapy.pipelines.files.FilesPipeline"
    peer = [peers / "img2dataset", "--url_list", urls, "--thread_count", "32"]
    peer += ["--processes_count", str(cores), "--resize_mode", "no"]
    # Its default shard would hold all the photos, and so leave the work to one process.
    peer += ["--number_sample_per_shard", str(math.ceil(len(addresses) / cores))]
    return {
        "Scrapy ImagesPipeline": [*scrapy, images, "image_urls", urls],
        "Scrapy FilesPipeline": [*scrapy, files, "file_urls", urls],
        "img2dataset, no resizing": [*peer, "--output_folder"],
        "img2dataset, original bytes": [*peer, "--disable_all_reencoding", "--output_folder"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=Path, default=DATA / "dealers" / "labels.csv")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if not arguments.photos.is_file():
        parser.error(f"no table at {arguments.photos}; name one with --photos")
    site, ours = Site(arguments.photos), [*VMMR_DATA, "crawl", "--delay", "0"]
    with tempfile.TemporaryDirectory() as scratch:
        commands = {
            "vmmr-data": [*ours, f"{site.url}/stock/1", "-w"],
            **peer_commands(site, Path(scratch, "urls.txt")),
            "vmmr-data, ten times the site": [*ours, f"{site.url}/stock/10", "-w"],
        }
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [[run(line) for line in commands.values()] for _ in range(arguments.runs)]
    rows, our_pace = [], None
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        costs, counts = zip(*runs, strict=True)
        cost, photos = median_cost(costs), min(counts)
        pace = cost.seconds / photos
        our_pace = our_pace or pace
        rows.append([name, f"{photos:,}", *cost.cells(), f"{pace / our_pace:.1f}"])
    print(f"Whole process, median of {arguments.runs} runs on {os.cpu_count()} cores.\n")
    heading = ["tool", "photos", "seconds", "CPU seconds", "peak MB", "time a photo, vmmr-data = 1"]
    print_table(heading, rows)


if __name__ == "__main__":
    main()
