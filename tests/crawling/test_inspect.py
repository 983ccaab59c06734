import json

import pytest
from crawling.dealer_site import advert, photo, stock_list

from vmmr_data.core.errors import VmmrError
from vmmr_data.spiders.inspection import inspect

GOLF = advert("VW", "Golf Plus", 2011, ["/1.jpg", "/2.jpg"], color="Schwarz")


def test_a_saved_advert(cli, tmp_path, workspace):
    (file := tmp_path / "golf.html").write_text(GOLF)
    process = cli("inspect", file, "--url", "https://dealer.invalid/car/1", "--json")
    expected = {
        "kind": "detail",
        "make": "Volkswagen",
        "model": "Golf",
        "year": 2011,
        "color": "black",
        "photos": ["https://dealer.invalid/1.jpg", "https://dealer.invalid/2.jpg"],
        "stated": {"make": "VW", "model": "Golf Plus", "color": "Schwarz"},
    }
    assert json.loads(process.stdout).items() >= expected.items()
    assert not workspace.root.exists()


def test_a_saved_page_gives_its_own_address_and_nothing_is_fetched(tmp_path, lookups):
    own = '<head><link rel="canonical" href="https://dealer.invalid/car/1">'
    (file := tmp_path / "golf.html").write_text(GOLF.replace("<head>", own))
    page = inspect(file)
    assert page.photos[0] == "https://dealer.invalid/1.jpg"
    assert f'Golf (stated as "Golf Plus")  [{page.origins["model"]}]' in str(page)
    assert lookups == []


def test_a_live_list(site):
    site.pages["/stock"] = stock_list(["/car/1", "/car/2", "/car/3"], "/stock?page=2")
    page = inspect(site.stock)
    assert (page.kind, page.next_page) == ("list", f"{site.stock}?page=2")
    assert page.listings == [f"{site.url}/car/{number}" for number in (1, 2, 3)]
    assert site.paths() == ["/robots.txt", "/stock"]


def test_a_saved_sitemap(real_data):
    assert len(inspect(real_data / "pages" / "mobile.de-sitemap.xml").listings) == 5


@pytest.mark.parametrize("name", ["gone.html", "pages/gone.htm", "./dealer.com-1.html", "a/b", "."])
def test_a_missing_file_is_not_taken_for_a_host(name, lookups):
    with pytest.raises(VmmrError, match="no such file"):
        inspect(name)
    assert lookups == []


@pytest.mark.parametrize(("content", "words"), [(b"\n", "is empty"), (photo(1), "is a photo")])
def test_a_file_that_is_no_page_is_named(tmp_path, content, words):
    (file := tmp_path / "page.html").write_bytes(content)
    with pytest.raises(VmmrError, match=words):
        inspect(file)


def test_a_missing_page_is_named(site):
    with pytest.raises(VmmrError, match="/stock: HTTP 404"):
        inspect(site.stock)
