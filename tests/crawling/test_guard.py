"""Pages are untrusted. Every name here is this machine, by the stub resolver of conftest.py."""

import asyncio
import gzip
import socket

import pytest
from crawling.dealer_site import Answer, advert, photo, redirect, stock_list

from vmmr_data.core.addresses import page_key, same_site, start_address
from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.names import Names
from vmmr_data.spiders.failures import Refused
from vmmr_data.spiders.guard import Guard, is_public
from vmmr_data.spiders.privacy import about_the_car


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "inside.test", "2130706433", "127.1"])
def test_no_link_photo_or_redirect_reaches_another_private_host(site, other_site, crawl, host):
    inside = f"http://{host}:{other_site.server_port}"
    other_site.fill()
    site.fill(cars=3).pages |= {
        "/robots.txt": f"Sitemap: {inside}/sitemap.xml",
        "/stock": stock_list([f"/car/{n}" for n in range(4)] + [f"{inside}/car/5"], inside),
        "/car/1": redirect(f"{inside}/car/1"),
        "/car/2": advert("Skoda", "Fabia", 2012, [f"{inside}/photos/2-0.jpg"]),
        "/car/3": f'<html><head><meta http-equiv="refresh" content="0;url={inside}/car/3">',
        "/photos/0-1.jpg": redirect(f"{inside}/photos/0-1.jpg"),
    }
    summary = crawl(f"http://dealer.test:{site.server_port}/stock", delay=0, sitemap=True)
    assert other_site.asked == []
    assert summary.photos == 1
    assert "a private address, and not a host that you named" in summary.failures


def test_the_start_address_cannot_redirect_to_another_private_host(site, other_site, crawl):
    site.pages["/stock"] = redirect(f"http://inside.test:{other_site.server_port}/stock")
    with pytest.raises(VmmrError, match="private address"):
        crawl(site.stock)
    assert other_site.asked == []


def test_the_guard_holds_behind_a_proxy(site, crawl, monkeypatch):
    """`site` plays the proxy, so it is asked for whole addresses."""
    photos = ["http://dealer.invalid/1.jpg", "http://inside.test/2.jpg"]
    site.pages = dict.fromkeys(photos, photo(1))
    site.pages["http://dealer.invalid/car/1"] = advert("Skoda", "Fabia", 2012, photos)
    monkeypatch.setenv("http_proxy", site.url)
    assert crawl("http://dealer.invalid/car/1", delay=0).photos == 1
    assert site.paths("http://inside") == []


def test_only_the_open_internet_is_public():
    private = (
        "10.0.0.5 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 0177.0.0.1 "
        "::1 :: fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.5 64:ff9b::a00:5 2002:a00:5:: ::10.0.0.5"
    )
    assert list(filter(is_public, private.split())) == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220::1", "64:ff9b::5db8:d822"]))


def test_a_public_start_host_cannot_turn_private(monkeypatch):
    """The resolver alone: nothing here opens a connection."""
    answers = [["93.184.216.34"], ["93.184.216.34", "10.0.0.5"]]
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda *_: [(socket.AF_INET, 1, 6, "", (address, 80)) for address in answers.pop(0)],
    )

    async def resolve_twice():
        guard = Guard(["dealer.test"])
        assert (await guard.resolve("dealer.test"))[0]["host"] == "93.184.216.34"
        with pytest.raises(Refused):
            await guard.resolve("dealer.test")

    asyncio.run(resolve_twice())


def test_files_are_never_read(site, crawl, tmp_path, query):
    (own := tmp_path / "own.jpg").write_bytes(photo(7))
    site.pages = {
        "/car/1": advert("Skoda", "Fabia", 2012, [own.as_uri(), "/1.jpg", "/2.jpg"]),
        "/1.jpg": redirect(own.as_uri()),
        "/2.jpg": photo(2),
    }
    crawl(f"{site.url}/car/1")
    assert query("SELECT source FROM photos") == [f"{site.url}/2.jpg"]


def test_oversized_answers_are_dropped(site, crawl):
    huge = b" " * (17 * 2**20)
    html = {"Content-Type": "text/html"}
    site.fill().pages |= {
        "/car/0": Answer(huge, headers=html | {"Content-Length": None}),
        "/car/1": Answer(gzip.compress(huge, 1), headers=html | {"Content-Encoding": "gzip"}),
        "/photos/2-0.jpg": Answer(b"", headers={"Content-Length": 10**10}),
    }
    summary = crawl(site.stock)
    assert summary.photos == 7
    assert set(summary.failures) == {
        "larger than 16 MB",
        "too large when unpacked",
        "larger than 64 MB",
    }


def test_page_text_cannot_steer_a_file_out_of_raw(site, crawl, query, tmp_path, workspace):
    path = "/photos/..%2F..%2F..%2Fescape.jpg"
    site.pages = {"/car/1": advert("../../..", "/tmp/..\\x", 2012, [path]), path: photo(1)}
    crawl(f"{site.url}/car/1")
    (file,) = tmp_path.rglob("*.jpg")
    assert len(file.relative_to(workspace.root / "raw").parts) == 4


def test_nothing_of_the_seller_is_stored(site, crawl, workspace):
    seller = {"@type": "Person", "name": "Seller Name", "telephone": "+1 202 555 0143"}
    title = "2016 Skoda Octavia, call Seller Name on 202-555-0143"
    site.add_car(0, title=title, offers={"@type": "Offer", "seller": seller})
    crawl(f"{site.url}/car/0")
    stored = b"".join(file.read_bytes() for file in workspace.root.rglob("*") if file.is_file())
    assert b"2016 Skoda Octavia" in stored
    assert b"Seller Name" not in stored and b"0143" not in stored


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Škoda Fabia 1.2 +420 777 123 456", "Škoda Fabia 1.2"),
        ("VW Golf (202) 555-0143", "VW Golf"),
        ("Audi A4 0171 1234567", "Audi A4"),
        ("Ford Focus - sales@dealer.example", "Ford Focus"),
        ("2016 Toyota Camry | Example Motors", "2016 Toyota Camry"),
        ("2016 Toyota Camry for sale by A. Person", "2016 Toyota Camry"),
        ("Example Motors | 2016 Toyota Camry", "2016 Toyota Camry"),
        ("Call now! 2016 Toyota Camry at Example Motors", "2016 Toyota Camry"),
        ("Mazda - 3 - A. Person", "Mazda 3"),
        ("Renault Clio 06.12.34.56.78", "Renault Clio"),
        *(
            (same, same)
            for same in (
                "Peugeot 308 2016 120 000 km",
                "Peugeot 308 2016",
                "Fiat 500-2016",
                "Porsche 911 991 2016",
                "Peugeot 208 110 2019",
                "BMW 320 184 000 km",
                "2016 Ram 1500 4x4",
                "06 2016 Honda Civic",
                "Kia Telluride",
                "Skoda Fabia 05/2016 1.2 TSI",
            )
        ),
    ],
)
def test_titles_lose_the_seller_and_keep_the_car(text, kept):
    assert about_the_car(text, Names()) == kept


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" dealer.example/stock ", "https://dealer.example/stock"),
        ("localhost:8000", "http://localhost:8000/"),
        ("HTTP://dealer.example/a?utm_source=x&make=vw#top", "http://dealer.example/a?make=vw"),
    ],
)
def test_start_addresses(typed, meant):
    assert start_address(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "stock",
        "ftp://a.example",
        "file:///a",
        "http://",
        "http://a:b",
        "http://me:pw@a.example",
    ],
)
def test_what_is_no_start_address(typed):
    with pytest.raises(UsageError):
        start_address(typed)


def test_which_addresses_are_one_page_or_one_site():
    assert page_key("http://www.A.example:80/š/?b=1&a=2") == page_key(
        "https://a.example/%C5%A1?a=2&b=1"
    )
    assert page_key("https://a.example/#/car/1") != page_key("https://a.example/#/car/2")
    assert same_site("https://stock.dealer.co.uk/", "https://www.dealer.co.uk/")
    assert not same_site("https://other.co.uk/", "https://dealer.co.uk/")
