"""Limits, filters, the quota, and the options that set them."""

import pytest
from crawling.dealer_site import CARS, stock_list

from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.spiders.options import CrawlOptions


@pytest.fixture
def taken(query):
    return lambda: sorted(int(url.rpartition("/")[2]) for url in query("SELECT id FROM listings"))


def test_max_listings_takes_the_first_and_fetches_no_more(site, crawl, taken):
    assert crawl(site.fill().stock, max_listings=2).photos == 4
    assert taken() == [0, 1]
    assert sorted(site.paths("/car") + site.paths("/stock")) == ["/car/0", "/car/1", "/stock"]
    assert crawl(site.stock, max_listings=2).listings == 0
    assert crawl(site.stock, max_listings=5).listings == 3


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ({"make": "škoda"}, [0, 3, 4]),
        ({"make": ("VW", "toyota")}, [1, 2, 5]),
        ({"model": "golf plus, FABIA"}, [2, 4]),
        ({"year": 2016}, [0]),
        ({"year": "2018-"}, [1, 3, 5]),
        ({"make": "Skoda", "year": "2012-2016"}, [0, 4]),
        ({"per_class": 1}, [0, 1, 2, 4]),
        ({"per_class": 1, "by": "make"}, [0, 1, 2]),
    ],
)
def test_filters_and_quota(site, crawl, taken, options, numbers):
    summary = crawl(site.fill().stock, **options)
    assert taken() == numbers
    assert summary.left_out == 6 - len(numbers)
    assert len(site.paths("/photos")) == 2 * len(numbers)
    site.asked.clear()
    assert crawl(site.stock, **options).listings == 0
    assert site.paths("/car") == []
    assert crawl(site.stock).listings == 6 - len(numbers)


def test_the_quota_counts_what_other_sources_gave(site, other_site, crawl):
    crawl(other_site.fill(cars=2).stock)
    assert crawl(site.fill().stock, per_class=2).listings == 4


def test_a_card_that_names_another_make_spares_the_request(site, crawl):
    cards = {site.add_car(n): "{2} {0} {1}".format(*CARS[n]) for n in range(6)}
    site.pages["/stock"] = stock_list(cards)
    assert crawl(site.stock, make="Toyota").listings == 2
    assert sorted(site.paths("/car")) == ["/car/1", "/car/5"]


def test_a_filter_that_leaves_nothing_fails(site, crawl):
    with pytest.raises(VmmrError, match="left out all 6 cars"):
        crawl(site.fill().stock, make="Ferrari")


def test_settings_apply_and_flags_override_them(site, cli, workspace, taken):
    workspace.root.mkdir()
    (workspace.root / "vmmr.toml").write_text('[crawl]\nmake = ["Skoda"]\nyear = 2016\ndelay = 0\n')
    cli("crawl", site.fill().stock, "--year", "2019")
    assert taken() == [3]


@pytest.mark.parametrize(
    "wrong",
    [
        {"delay": -1},
        {"delay": float("nan")},
        {"max_listings": 0},
        {"year": "2018-2014"},
        {"year": "new"},
        {"by": "color"},
        {"make": ("",)},
        {"model": "Golf,,Polo"},
        {"contact": "a\r\nX-Header: 1"},
    ],
)
def test_a_wrong_option_is_named(wrong):
    with pytest.raises(UsageError, match="--" + next(iter(wrong)).replace("_", "-")):
        CrawlOptions(**wrong)
