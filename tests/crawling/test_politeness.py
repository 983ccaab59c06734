import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from crawling.dealer_site import Answer, photo, redirect

from vmmr_data.core.errors import VmmrError
from vmmr_data.spiders.hosts import Hosts

CAPTCHA = "<html><title>Just a moment...</title><body>Verify you are human.</body></html>"
LOGIN = "<html><body><form><input name=user><input type=password></form></body></html>"
SHELL = '<html><body><div id="app"></div><script src="/app.js"></script></body></html>'


def mean_gap(asked):
    return (asked[-1].at - asked[0].at) / (len(asked) - 1)


def test_robots_rules_cover_pages_photos_and_redirects(site, crawl):
    site.fill().pages["/robots.txt"] = (
        "\ufeffUser-agent: vmmr-data\nDisallow: /car/1\nDisallow: /photos/2-\nDisallow: /hidden"
    )
    site.pages["/car/3"] = redirect("/hidden")
    summary = crawl(site.stock)
    assert (summary.listings, summary.photos) == (4, 6)
    assert site.paths("/car/1") == site.paths("/photos/2-") == site.paths("/hidden") == []
    assert list(summary.failures) == ["forbidden by robots.txt"]


def test_the_user_agent_says_who_is_asking(site, crawl):
    crawl(site.fill(cars=3).stock, contact="me@example.org")
    (agent,) = {asked.headers["User-Agent"] for asked in site.asked}
    assert agent.startswith("vmmr-data") and "me@example.org" in agent


def test_the_delay_spaces_all_requests(site, crawl):
    crawl(site.fill(cars=3).stock, delay=0.1)
    assert mean_gap(site.asked) > 0.09


def test_the_crawl_delay_of_robots_holds_even_without_throttling(site, crawl):
    site.fill(cars=3).pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.1"
    crawl(site.stock, delay=0)
    assert mean_gap(site.asked) > 0.09


def test_only_loopback_has_no_delay_by_default():
    hosts = Hosts([], None)
    assert hosts["https://dealer.example/stock"].delay == 0.5
    assert hosts["http://localhost:8000/"].delay == hosts["http://[::1]/"].delay == 0


@pytest.mark.parametrize("delay", [None, 0.01])
def test_a_slow_server_is_asked_less_often(site, crawl, delay):
    site.add_car(0, photos=6)
    for path, page in site.pages.items():
        site.pages[path] = lambda _, page=page: time.sleep(0.2) or page
    crawl(f"{site.url}/car/0", delay=delay)
    assert mean_gap(site.asked[2:]) > 0.09


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_rests_the_whole_host(site, crawl, as_date):
    def busy(_):
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return Answer(status=429, headers={"Retry-After": wait})

    site.fill(cars=3)
    site.pages["/car/0"] = [busy, site.pages["/car/0"]]
    assert crawl(site.stock, delay=0.15).photos == 6
    at = site.paths().index("/car/0")
    assert site.asked[at + 1].at - site.asked[at].at >= 1


def test_a_rate_limit_slows_even_an_unthrottled_crawl_and_costs_no_photo(site, crawl):
    served = []

    def limited(page):
        if sum(time.monotonic() - at < 0.25 for at in served) >= 5:
            return Answer(status=429)
        served.append(time.monotonic())
        return page

    site.add_car(0, photos=40)
    site.pages = {path: lambda _, page=page: limited(page) for path, page in site.pages.items()}
    assert crawl(f"{site.url}/car/0", delay=0).photos == 40


def test_a_very_long_retry_after_ends_the_crawl(site, crawl):
    site.pages["/stock"] = Answer(status=429, headers={"Retry-After": "7200"})
    with pytest.raises(VmmrError, match=r"429.*wait 120 minutes"):
        crawl(site.stock)
    assert site.paths("/stock") == ["/stock"]


def test_errors_and_broken_transfers_are_retried_after_growing_waits(site, crawl, query):
    cut_short = Answer(photo(0)[:99], headers={"Content-Length": len(photo(0))})
    site.add_car(0, photos=1)
    site.pages["/photos/0-0.jpg"] = [Answer(status=500), cut_short, Answer(status=502), photo(0)]
    crawl(f"{site.url}/car/0")
    assert query("SELECT size FROM photos") == [len(photo(0))]
    waits = [later.at - earlier.at for earlier, later in pairwise(site.asked[2:])]
    assert all(wait >= least for wait, least in zip(waits, (0.25, 0.5, 1), strict=True))


@pytest.mark.parametrize(
    ("pages", "reason"),
    [
        ({}, "HTTP 404 Not Found"),
        ({"/stock": Answer("no", 403)}, r"blocked by the site \(HTTP 403"),
        ({"/stock": CAPTCHA}, "blocked by the site .a captcha"),
        ({"/stock": Answer(CAPTCHA, 503)}, "blocked by the site .a captcha"),
        ({"/robots.txt": "User-agent: *\nCrawl-delay: 86400"}, "asks for 86400 s"),
        ({"/stock": SHELL.replace("/app.js", "/recaptcha/api.js")}, "try --render"),
        ({"/stock": redirect("/login"), "/login": LOGIN}, "blocked by the site .*login"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbidden by robots.txt"),
        ({"/robots.txt": Answer(status=500)}, "robots.txt cannot be read"),
        ({"/stock": "<html><body>Closed for the winter</body></html>"}, "no cars found"),
        ({"/stock": ""}, "no cars found"),
        ({"/stock": SHELL}, "try --render"),
        ({"/stock": photo(1)}, "not a web page"),
        ({"/stock": redirect("/stock")}, "too many redirects"),
        ({"/stock": redirect("http://[broken")}, "not an address"),
    ],
)
def test_a_crawl_that_yields_nothing_says_why(site, crawl, query, pages, reason):
    site.pages = pages
    with pytest.raises(VmmrError, match=reason):
        crawl(site.stock)
    assert query("SELECT address FROM sources") == []


def test_an_unknown_host_is_named(crawl):
    with pytest.raises(VmmrError, match=r"^https://dealer.invalid/: unknown host$"):
        crawl("dealer.invalid")


def test_bad_addresses_get_one_line(site, other_site, cli):
    other_site.shutdown()
    other_site.socket.shutdown(2)  # still ours, but no longer listening
    for address, status, words in [
        ("used cars", 2, "not a web address"),
        (other_site.stock, 1, "connection refused"),
        (site.stock.replace("http", "https"), 1, "no secure connection"),
    ]:
        process = cli("crawl", address, status=status)
        assert process.stdout == ""
        assert process.stderr.count("\n") == 1 and words in process.stderr


@pytest.mark.parametrize("block", [Answer("no", 403), CAPTCHA])
def test_a_block_stops_the_crawl_and_a_later_run_goes_on(site, crawl, query, block):
    site.fill(cars=30, photos=1).pages |= {f"/car/{number}": block for number in range(3, 30)}
    with pytest.raises(VmmrError, match="blocked by the site"):
        crawl(site.stock)
    assert len(site.paths("/car")) < 20
    crawl(site.fill(cars=30, photos=1).stock)
    assert query("SELECT count(*) FROM photos") == [30]


def test_a_block_that_answers_200_loses_no_car(site, crawl, caplog):
    site.fill().pages |= {f"/car/{number}": "<html></html>" for number in (3, 4, 5)}
    assert crawl(site.stock).listings == 3
    assert "blocked" in caplog.text
    assert crawl(site.fill().stock).listings == 3


def test_a_list_that_breaks_off_is_a_failure(site, crawl):
    site.fill().pages["/stock?page=2"] = Answer("no", 403)
    with pytest.raises(VmmrError, match=r"page=2: blocked.*Stored 3 new listings and 6 photos"):
        crawl(site.stock)


def test_photos_that_are_all_refused_fail_the_crawl(site, crawl):
    site.fill(cars=3).pages["/robots.txt"] = "User-agent: *\nDisallow: /photos"
    with pytest.raises(VmmrError, match=r"no photo could be fetched.*robots.txt"):
        crawl(site.stock)
