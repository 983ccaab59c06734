"""Whole pages, written in the styles of common site builders and marketplaces.

In sites/*.toml, <each>...</each> repeats for photos 1 to 5 as {n}, and <cars>...</cars> for four
other vehicles. With a comma in the opening tag, the repeats are joined by commas.
"""

import re
import tomllib
from pathlib import Path
from urllib.parse import urljoin

import pytest

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading import DetailPage, ListPage

PAGES = {
    name: page
    for path in sorted(Path(__file__).with_name("sites").glob("*.toml"))
    for name, page in tomllib.loads(path.read_text("utf-8")).items()
}
CARS = [("Kia", "Rio", 2019), ("Seat", "Leon", 2014), ("Fiat", "500", 2011), ("Audi", "A4", 2018)]
REPEATS = {
    "each": [{"n": n} for n in range(1, 6)],
    "cars": [
        {"n": n, "make": make, "model": model, "year": year, "slug": f"{make}-{model}".lower()}
        for n, (make, model, year) in enumerate(CARS, 1)
    ],
}


def filled(template, kind):
    return [
        re.sub(
            r"\{(\w+)\}", lambda name, values=values: str(values.get(name[1], name[0])), template
        )
        for values in REPEATS[kind]
    ]


@pytest.fixture
def read_site(read):
    def read_site(page):
        html = re.sub(
            r"(?s)<(each|cars)(,?)>(.*?)</\1>",
            lambda found: found[2].join(filled(found[3], found[1])),
            page["html"],
        )
        url = urljoin("https://dealer.example", page["url"])
        return read(html, url, title=page.get("title", "Hillside Motors")), url

    return read_site


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if "facts" in page])
def test_an_advert(read_site, name):
    page, url = read_site(expected := PAGES[name])
    assert isinstance(page, DetailPage)
    names = Names()
    vehicle = names.resolve(make=page.make, model=page.model)
    facts = [vehicle.make, vehicle.model, page.year, names.color(page.color)]
    photos = filled(expected["photos"], "each") if "photos" in expected else []
    assert (", ".join(str(fact or "-") for fact in facts), page.photos) == (
        expected["facts"],
        [urljoin(url, photo) for photo in dict.fromkeys(photos)],
    )


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if "facts" not in page])
def test_a_list(read_site, name):
    page, url = read_site(expected := PAGES[name])
    assert isinstance(page, ListPage)
    listings = filled(expected["listings"], "cars") if "listings" in expected else []
    assert (page.listings, page.next_page) == (
        [urljoin(url, listing) for listing in listings],
        urljoin(url, expected["next"]) if "next" in expected else None,
    )
