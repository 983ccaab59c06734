import itertools
import resource
import shutil
from unittest.mock import patch

import pytest
from crawling.dealer_site import Answer, Site, advert, stock_list
from limits.serving import crawl, inspect, site_with
from limits.table import stated

from vmmr_data import CrawlOptions


def listed_after(site, links):
    """Whether a crawl reaches a car that its list shows after `links`."""
    site.pages["/stock"] = stock_list([*links, site.add_car(1, photos=1)])
    crawl(site.stock, sitemap=False)
    return bool(site.paths("/photos/1-"))


def test_photos_of_one_advert():
    site, most = Site(), stated("photos of one advert")
    assert crawl(site.url + site.add_car(0, photos=most + 1)).photos == most
    assert f"/photos/0-{most}.jpg" not in site.paths()


def test_list_pages():
    assert CrawlOptions().max_pages == stated("list pages from one address")
    assert crawl(Site().fill(cars=7, photos=1).stock, max_pages=2).listings == 6


def test_failures_in_a_row():
    most = stated("pages, or listings' photos, that fail in a row")
    for failures, is_reached in ((most - 1, True), (most, False)):
        blocked = {f"/car/{100 + n}": Answer(status=403) for n in range(failures)}
        assert listed_after(site_with(blocked), blocked) == is_reached


def test_links_without_a_new_car():
    most = stated("links in a row without a new car")
    for misses, is_reached in ((most - 1, True), (most, False)):
        site = Site()  # some cars first, which show that the pattern is worth trying
        links = [site.add_car(number, photos=1) for number in range(2, 6)]
        links += [f"/car/{1000 + n}" for n in range(misses)]
        assert listed_after(site, links) == is_reached


def test_links_of_one_pattern():
    most = stated("links of one pattern that never gave a car")
    for misses, is_reached in ((most - 1, True), (most, False)):
        assert listed_after(Site(), [f"/car/{100 + n}" for n in range(misses)]) == is_reached


def test_list_pages_without_a_new_link():
    site, numbers = Site(), itertools.count(2)
    links = [site.add_car(number, photos=1) for number in range(3)]
    site.pages["/stock"] = lambda _: stock_list(links, f"/stock?page={next(numbers)}")
    assert crawl(site.stock).listings == 3
    assert len(site.paths("/stock")) == 1 + stated("list pages in a row without a new link")


def test_steps_to_a_list():
    most = stated("steps from an address to a list")
    for steps, is_reached in ((most, True), (most + 1, False)):
        site = Site().fill(cars=3, photos=1)
        paths = [*(f"/{letter}" for letter in "abcdefg"[:steps]), "/stock"]
        site.pages |= {at: f'<a href="{to}">Used cars</a>' for at, to in itertools.pairwise(paths)}
        crawl(f"{site.url}/a", sitemap=False)
        assert bool(site.paths("/car/")) == is_reached


def test_sitemaps():
    site, most = Site(), stated("sitemaps of one address")
    maps = "".join(f"<sitemap><loc>{site.url}/map.xml?n={n}</loc></sitemap>" for n in range(most))
    site.pages |= {"/index.xml": f"<sitemapindex>{maps}</sitemapindex>", "/map.xml": "<urlset/>"}
    crawl(f"{site.url}/index.xml")
    assert 1 + len(site.paths("/map.xml")) == most


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
def test_rendering():
    from vmmr_data.spiders import rendering

    # Chromium would inherit the cap, and reserves far more than it uses.
    resource.setrlimit(resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)
    assert stated("time to render a page") == rendering._LONGEST_RENDER
    assert stated("scrolls of a rendered page") == rendering._MOST_SCROLLS
    most = stated("requests of a rendered page")
    endless = f"""<script>
        const grow = () => document.body.style.height = document.body.offsetHeight + 9999 + "px";
        grow();
        onscroll = () => {{ grow(); fetch("/scrolled") }};
        if (location.search) for (let n = 0; n <= {most}; n++) fetch("/data?" + n).catch(e => e);
        </script>"""
    page = advert("Kia", "Rio", 2016, ["/1.jpg"]) + endless
    site = site_with({"/stock": page, "/stuck": "<script>for (;;);</script>"})
    with patch.object(rendering, "_MOST_SCROLLS", 1):
        assert inspect(f"{site.stock}?busy", render=True) == "Rio"
    assert len(site.paths("/data")) == most
    with patch.object(rendering, "_LONGEST_RENDER", 2):
        assert "did not finish in time" in inspect(f"{site.url}/stuck", render=True)
