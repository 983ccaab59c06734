import gzip
import socket
import time
from itertools import pairwise
from unittest.mock import patch

import aiohttp
import pytest
from crawling.dealer_site import Answer, Site, advert, photo, redirect
from limits.serving import crawl, inspect, site_with
from limits.table import stated

from vmmr_data.spiders import download, hosts, politeness

CAR = advert("Kia", "Rio", 2016, ["/1.jpg"])
PACKED = {"Content-Encoding": "gzip", "Content-Type": "text/html"}


def padded(text, size):
    """In lines, with which no parser has much to do."""
    lines, rest = divmod(size - len(text), 2**16)
    return text + ("#" * (2**16 - 1) + "\n") * lines + "#" * rest


def packed(text):
    return Answer(gzip.compress(text.encode(), 1), headers=PACKED)


def test_a_page():
    site, most = Site().fill(cars=4, photos=1), stated("a page")
    for number, (size, send) in enumerate((most + n, s) for n in (0, 1) for s in (str, packed)):
        site.pages[f"/car/{number}"] = send(padded(site.pages[f"/car/{number}"] + "<style>", size))
    summary = crawl(site.stock)
    assert summary.listings == 2
    assert set(summary.failures) == {"larger than 16 MB", "too large when unpacked"}


def test_a_photo():
    site, most = Site().fill(cars=2, photos=1), stated("a fetched photo or sitemap")
    site.pages |= {f"/photos/{more}-0.jpg": photo(0).ljust(most + more) for more in (0, 1)}
    summary = crawl(site.stock)
    assert (summary.size, list(summary.failures)) == (most, ["larger than 64 MB"])


def test_robots():
    most = stated("robots.txt")
    for size, send, answer in (
        (most, packed, "forbidden by robots.txt"),
        (most + 1, str, "robots.txt cannot be read: larger than 16 MB"),
        (most + 1, packed, "robots.txt cannot be read: too large when unpacked"),
    ):
        site = site_with({"/robots.txt": send(padded("User-agent: *\nDisallow: /\n", size))})
        assert answer in inspect(site.stock)
        assert site.paths() == ["/robots.txt"]


def test_a_page_packed_twice_is_named():
    twice = gzip.compress(packed(CAR).body)
    site = site_with({"/stock": Answer(twice, headers={"Content-Encoding": "gzip, gzip"})})
    assert "compressed more than once" in inspect(site.stock)


def chain_of_redirects(count):
    steps = ["/stock", *(f"/to/{number}" for number in range(count))]
    return {path: redirect(to) for path, to in pairwise(steps)} | {steps[-1]: CAR}


ANSWERS = {
    "tags in a page": (lambda n: {"/stock": CAR + "<!>" * (n - CAR.count("<"))}, "500,000 tags"),
    "redirects of one request": (chain_of_redirects, "too many redirects"),
    "a response header": (
        lambda size: {"/stock": Answer(CAR, headers={"X": "x" * (size - len("X: "))})},
        "a header is longer",
    ),
}


@pytest.mark.parametrize("limit", ANSWERS)
def test_answers(limit):
    pages, cause = ANSWERS[limit]
    assert inspect(site_with(pages(stated(limit))).stock) == "Rio"
    assert cause in (
        said := inspect(site_with(pages(stated(limit) + 4 ** ("header" in limit))).stock)
    ), said


def test_an_address():
    url = site_with({"/stock": CAR}).stock + "?a="
    assert inspect(url.ljust(stated("an address"), "x")) == "Rio"
    assert "longer than 4,096" in inspect(url.ljust(stated("an address") + 1, "x"))


def test_retries():
    plain, told = stated("retries of one request")
    for retries, headers in ((plain, None), (told, {"Retry-After": "0.01"})):
        for failures, answer in ((retries, "Rio"), (retries + 1, "HTTP 500")):
            site = site_with({"/stock": [*[Answer(status=500, headers=headers)] * failures, CAR]})
            with (
                patch.object(politeness.BackOff, "_wait", lambda *_: 0.0),
                patch.object(hosts, "_LONGEST_GAP", 0),
            ):
                assert answer in inspect(site.stock)


def test_waits_that_a_host_asks_for():
    most = stated("`Retry-After` and `Crawl-delay`")
    for seconds, answer in ((most, "forbidden"), (most + 1, f"asks for {most + 1} s")):
        rules = f"User-agent: *\nCrawl-delay: {seconds}\nDisallow: /"
        assert answer in inspect(site_with({"/robots.txt": rules}).stock)
    busy = Answer(status=429, headers={"Retry-After": most + 1})
    assert "asks to wait 15 minutes" in inspect(site_with({"/stock": busy}).stock)


def test_the_pace():
    site, started = site_with({"/stock": CAR}), time.monotonic()
    assert hosts.Hosts((), None)["https://dealer.example"].delay == stated("requests to one host")
    with patch.object(hosts, "is_loopback", lambda _: False):
        assert inspect(site.stock) == "Rio"
    assert site.asked[1].at - started >= stated("requests to one host")


def trickle(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
    while True:  # until the crawler hangs up
        handler.wfile.write(b"x")
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("limit", "phase"),
    [
        ("time to connect", "connect"),
        ("silence in a request", "sock_read"),
        ("a whole request", "total"),
    ],
)
def test_timeouts(limit, phase):
    assert getattr(download._TIMEOUT, phase) == stated(limit)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = {
            "connect": f"https://127.0.0.1:{silent.getsockname()[1]}",  # the handshake never ends
            "sock_read": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "total": site_with({"/robots.txt": trickle}).url,
        }[phase]
        with patch.object(download, "_TIMEOUT", aiohttp.ClientTimeout(**{phase: 0.2})):
            assert "no answer in time" in inspect(url)
