import csv
import json
from collections import defaultdict

import pytest
from crawling.dealer_site import Answer, advert, photo, redirect, stock_list

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.intake import Intake, PhotoFacts
from vmmr_data.core.statements import Statement
from vmmr_data.spiders.stage import fetch_photos


def test_stores_every_photo_byte_for_byte_under_its_labels(site, crawl, query, workspace):
    site.fill()
    site.pages["/photos/0-0.jpg"] = photo(1)[:200]
    site.pages["/photos/0-1.jpg"] = b""
    summary = crawl(site.stock)
    assert (summary.listings, summary.photos, summary.list_pages) == (6, 12, 2)
    assert query("SELECT id FROM listings ORDER BY 1") == [f"{site.url}/car/{n}" for n in range(6)]
    stored = dict(query("SELECT source, path FROM photos"))
    assert len(stored) == 12
    for source, path in stored.items():
        assert (workspace.root / path).read_bytes() == site.pages[source.removeprefix(site.url)]
    assert stored[f"{site.url}/photos/2-1.jpg"].startswith("raw/volkswagen/golf/2014/")
    assert len(site.paths()) == len(set(site.paths()))


def test_the_command_prints_its_summary_and_nothing_else(site, cli):
    first = cli("crawl", site.fill().stock.removeprefix("http://"), "--json")
    assert json.loads(first.stdout)["photos"] == 12
    assert first.stderr == ""
    assert cli("crawl", site.stock).stdout.startswith("Nothing new")


def test_a_second_run_fetches_list_pages_only(site, crawl):
    links = [site.add_car(number) for number in range(4)]
    site.pages |= {"/car/90": redirect("/stock"), "/car/91": redirect("/car/1")}
    site.add_car(92, photos=0)
    del site.pages["/photos/3-1.jpg"]
    site.list_cars([*links, "/car/90", "/car/91", "/car/92", "/car/93"], a_page=4)
    first = crawl(site.stock)
    assert (first.listings, first.photos, first.failed_photos, first.failed_pages) == (4, 7, 1, 1)
    site.asked.clear()
    second = crawl(site.stock)
    assert site.paths() == ["/robots.txt", "/stock", "/stock?page=2"]
    assert (second.listings, second.photos, second.known_listings) == (0, 0, 4)


def test_a_later_run_fetches_only_the_new_listing(site, crawl):
    crawl(site.fill().stock)
    site.fill(cars=7).asked.clear()
    assert crawl(site.stock).listings == 1
    assert site.paths("/car") == ["/car/6"]
    assert sorted(site.paths("/photos")) == ["/photos/6-0.jpg", "/photos/6-1.jpg"]


def test_refresh_picks_up_photos_added_to_a_known_advert(site, crawl):
    crawl(site.fill().stock)
    site.add_car(1, photos=3)
    site.asked.clear()
    summary = crawl(site.stock, refresh=True)
    assert (summary.listings, summary.known_listings, summary.photos) == (0, 6, 1)
    assert site.paths("/photos") == ["/photos/1-2.jpg"]


@pytest.mark.parametrize(
    "again", ["/car/1?utm_source=x&gclid=7", "/car/1?ref=home#top", "/car/1?slot=3", "/car/99"]
)
def test_a_car_listed_again_is_not_a_new_listing(site, crawl, query, again):
    site.fill().pages["/car/99"] = redirect("/car/1")
    site.pages["/stock?page=2"] = stock_list([again, "/car/3", "/car/4", "/car/5"])
    assert crawl(site.stock).listings == 6
    assert query("SELECT id FROM listings ORDER BY 1") == [f"{site.url}/car/{n}" for n in range(6)]
    assert len(site.paths("/photos")) == 12


def test_cars_told_apart_by_their_query_stay_apart(site, crawl):
    links = [f"/vehicle.php?ref={100 + number}" for number in range(3)]
    site.pages |= {link: site.pages[site.add_car(number)] for number, link in enumerate(links)}
    site.list_cars(links)
    assert crawl(site.stock).listings == 3


def test_a_car_whose_number_is_in_its_path_is_known_under_any_query(site, crawl, query):
    links = [site.add_car(number, sku=str(number)) for number in (70001, 70002, 70003)]
    site.list_cars([f"{link}?visit=1" for link in links])
    crawl(site.stock)
    site.list_cars([f"{link}?visit=2" for link in links])
    site.asked.clear()
    assert crawl(site.stock).known_listings == 3
    assert site.paths("/car") == []
    assert query("SELECT id FROM listings ORDER BY 1") == [site.url + link for link in links]


def test_labels_never_come_from_the_address_asked_for(site, crawl, query):
    site.add_car(1)
    site.pages["/detail/ferrari/f40/1990"] = redirect("/car/1")
    crawl(f"{site.url}/detail/ferrari/f40/1990")
    assert query("SELECT DISTINCT listing, make, model, year FROM photos") == [
        (f"{site.url}/car/1", "Toyota", "Camry", 2018)
    ]


def test_a_web_page_in_place_of_a_photo_is_not_stored(site, crawl):
    site.fill().pages["/photos/0-0.jpg"] = "<html><body>Picture not found</body></html>"
    site.pages["/photos/0-1.jpg"] = Answer(photo(1), headers={"Content-Type": "text/html"})
    summary = crawl(site.stock)
    assert (summary.photos, list(summary.failures)) == (11, ["a web page, not a photo"])


def test_a_signed_address_is_sent_as_written(site, crawl):
    signed = "/img/a%2Fb%7E.jpg?sig=x%2By%3D&b=1&a=2"
    site.pages = {"/car/1": advert("Skoda", "Fabia", 2012, [signed]), signed: photo(1)}
    assert crawl(f"{site.url}/car/1").photos == 1


def test_cookies_are_returned_without_any_other_lookup(site, crawl, lookups):
    stock = site.fill().pages["/stock"]
    cookie = {"Set-Cookie": "visit=1; Domain=dealer.test", "Location": "/stock"}
    site.pages["/stock"] = lambda asked: (
        stock if asked.headers["Cookie"] == "visit=1" else Answer(status=302, headers=cookie)
    )
    assert crawl(f"http://dealer.test:{site.server_port}/stock", delay=0).listings == 6
    assert set(lookups) == {"dealer.test"}


def test_one_bad_address_does_not_cost_the_others(site, crawl, query):
    with pytest.raises(VmmrError, match=r"/nope: HTTP 404.*Stored 6 new listings and 12 photos"):
        crawl([f"{site.url}/nope", site.fill().stock])
    assert query("SELECT count(*) FROM photos") == [12]


def test_forgotten_listings_and_sites_are_skipped(site, other_site, crawl, workspace, query):
    with workspace.catalog(create=True) as catalog:
        for address in (f"{site.url}/car/1", other_site.url):
            catalog.execute("INSERT INTO forgotten VALUES (?, '')", [address])
    site.fill().pages["/car/5"] = redirect("/car/1")
    summary = crawl([site.stock, other_site.fill().stock])
    assert (summary.listings, summary.left_out) == (4, 1)
    assert site.paths("/photos/1-") == other_site.paths() == []


def test_fetch_photos_downloads_the_addresses_of_a_table(site, workspace, query):
    site.fill()
    with workspace.catalog(create=True) as catalog:
        intake = Intake(workspace, catalog)
        intake.add_source("cars.csv", "table")
        listing = intake.add_listing("cars.csv", "row 1", "row 1", Statement(title="Škoda Fabia"))
        urls = [f"{site.url}/photos/0-0.jpg", f"{site.url}/missing.jpg", "http://[broken"]
        intake.add_downloads(listing, [(url, PhotoFacts(split="test")) for url in urls])
    summary = fetch_photos(workspace, "cars.csv")
    assert (summary.photos, summary.failed_photos) == (1, 2)
    assert query("SELECT model, split FROM photos") == [("Fabia", "test")]
    site.asked.clear()
    assert str(fetch_photos(workspace, "cars.csv")) == "Nothing new."
    assert site.asked == []


def test_a_site_is_one_source_with_or_without_www(site, crawl, query):
    address = f"dealer.test:{site.fill().server_port}"
    crawl(f"http://{address}/stock", delay=0, max_listings=3)
    assert crawl(f"http://www.{address}/stock", delay=0).listings == 3
    assert query("SELECT address FROM sources") == [f"http://{address}"]


def test_real_dealer_photos_arrive_unchanged(site, crawl, query, workspace, real_data):
    cars = defaultdict(list)
    with (real_data / "dealers" / "labels.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            cars[row["listing"]].append(row)
    for number, rows in enumerate(cars.values()):
        photos = {f"/photos/{number}/{n}.jpg": row["path"] for n, row in enumerate(rows)}
        site.pages |= {url: (real_data / "dealers" / p).read_bytes() for url, p in photos.items()}
        facts = (rows[0][name] for name in ("make", "model", "year"))
        site.pages[f"/car/{number}"] = advert(*facts, list(photos), title=rows[0]["title"])
    site.list_cars([f"/car/{number}" for number in range(len(cars))], a_page=24)
    assert crawl(site.stock).listings == len(cars)
    stored = query("SELECT source, path FROM photos")
    assert len(stored) == sum(map(len, cars.values()))
    for source, path in stored:
        assert (workspace.root / path).read_bytes() == site.pages[source.removeprefix(site.url)]
