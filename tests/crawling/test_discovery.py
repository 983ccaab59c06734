"""Finding the stock: leads, categories, sitemaps, and limits on endless links."""

import gzip
import itertools

import pytest
from crawling.dealer_site import Answer, redirect, stock_list

from vmmr_data.core.errors import VmmrError
from vmmr_data.spiders.sitemaps import read_sitemap

ARTICLE = "<html><body><h1>About us</h1><p>A family business.</p></body></html>"


def sitemap(urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>\n {url} </loc></{entry}>" for url in urls)
    space = "http://www.sitemaps.org/schemas/sitemap/0.9"
    text = f'<?xml version="1.0"?><{root} xmlns="{space}">{entries}</{root}>'
    return Answer(text, headers={"Content-Type": "application/xml"})


def test_a_home_page_leads_to_the_stock(site, crawl):
    site.fill().pages["/"] = (
        '<html><body><h1>Welcome</h1><nav><a href="/about">About us</a> '
        '<a href="/stock">Used cars</a></nav><input type="password"></body></html>'
    )
    assert crawl(site.url).listings == 6


def test_a_list_of_lists_is_followed_in_every_run(site, crawl):
    links = [site.add_car(number) for number in range(6)]
    makes = [f"/stock/group-{number}" for number in range(3)]
    site.pages["/stock"] = stock_list(makes)
    site.pages |= {make: stock_list(links[2 * n : 2 * n + 2]) for n, make in enumerate(makes)}
    assert crawl(site.stock).listings == 6
    site.pages[makes[2]] = stock_list([*links[4:], site.add_car(6)])
    site.asked.clear()
    assert crawl(site.stock).listings == 1
    assert site.paths("/car") == ["/car/6"]


def test_a_sold_car_does_not_widen_the_crawl_to_the_list_it_redirects_to(site, crawl):
    site.fill().pages |= {"/skoda": stock_list(["/car/0", "/car/9"]), "/car/9": redirect("/stock")}
    assert crawl(f"{site.url}/skoda").listings == 1


def test_sitemaps_from_robots_are_read_where_pages_lead_nowhere(site, crawl):
    cars = [site.url + site.add_car(number) for number in range(6)]
    news = [f"/news/story-{number}" for number in range(60)]
    site.pages |= dict.fromkeys(["/", *news], ARTICLE)
    site.pages["/robots.txt"] = f"Sitemap: {site.url}/index.xml"
    site.pages["/index.xml"] = sitemap(
        [f"{site.url}/{name}" for name in ("news.xml", "cars.xml.gz", "index.xml")],
        "sitemapindex",
        "sitemap",
    )
    site.pages["/news.xml"] = sitemap(site.url + path for path in news)
    site.pages["/cars.xml.gz"] = Answer(
        gzip.compress(sitemap(cars).body.encode()), headers={"Content-Type": "application/gzip"}
    )
    assert crawl(site.url).listings == 6
    assert len(site.paths("/news/")) < 20
    site.asked.clear()
    assert crawl(site.url).known_listings == 6
    assert site.paths("/news/") == site.paths("/car/") == []


def test_a_sitemap_of_list_pages_can_be_the_start(site, crawl):
    site.fill().pages["/map.xml"] = sitemap([site.stock])
    assert crawl(f"{site.url}/map.xml").listings == 6


def test_sitemaps_add_the_cars_that_no_list_shows_when_asked(site, crawl):
    site.fill().pages["/sitemap.xml"] = sitemap([site.url + site.add_car(n) for n in (1, 7)])
    assert crawl(site.stock).listings == 6
    assert crawl(site.stock, sitemap=True).listings == 1


def test_a_home_page_of_featured_cars_is_not_taken_for_the_stock(site, crawl):
    site.pages["/sitemap.xml"] = sitemap([site.url + site.add_car(n) for n in range(6)])
    site.pages["/"] = stock_list(["/car/0", "/car/1", "/car/2"])
    assert crawl(site.url).listings == 6


def test_a_sitemap_cannot_pull_in_a_file(tmp_path):
    (tmp_path / "own.txt").write_text("private")
    text = (
        f'<!DOCTYPE u [<!ENTITY own SYSTEM "{(tmp_path / "own.txt").as_uri()}">]>'
        "<urlset><url><loc>https://dealer.example/&own;</loc></url></urlset>"
    )
    assert read_sitemap(text.encode()) == (["https://dealer.example/"], [])


def test_pagination_that_repeats_its_last_page_for_ever_ends(site, crawl):
    links, numbers = [site.add_car(number) for number in range(3)], itertools.count(2)
    site.pages["/stock"] = lambda _: stock_list(links, f"/stock?page={next(numbers)}")
    assert crawl(site.stock).listings == 3
    assert len(site.paths("/stock")) <= 4


def test_endless_filter_links_end(site, crawl):
    site.pages["/stock"] = lambda asked: stock_list(
        [f"/stock?filter={asked.path.partition('=')[2]}{digit}" for digit in range(10)]
    )
    with pytest.raises(VmmrError, match="no cars found"):
        crawl(site.stock)
    assert len(site.asked) < 120


def test_max_pages_stops_a_long_list_and_says_so(site, crawl, caplog):
    assert crawl(site.fill(cars=9).stock, max_pages=2).listings == 6
    assert "--max-pages" in caplog.text


def test_a_start_address_is_read_past_the_cars_that_an_earlier_one_gave(site, crawl):
    links = [site.add_car(number, photos=1) for number in range(125)]
    site.list_cars(links, a_page=25)
    site.pages["/offers"] = stock_list(links[:120])
    assert crawl([f"{site.url}/offers", site.stock]).listings == 125


def test_a_sitemap_that_opens_with_sold_cars_still_gives_the_rest(site, crawl):
    sold = [f"/car/{number}" for number in range(20)]
    links = sold + [site.add_car(number, photos=1) for number in range(20, 100)]
    site.pages["/sitemap.xml"] = sitemap(site.url + link for link in links)
    assert crawl(f"{site.url}/sitemap.xml").listings == 80
