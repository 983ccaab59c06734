import gzip
import json
import resource

import pytest
from limits.table import stated

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading import read_page
from vmmr_data.spiders.sitemaps import read_sitemap

ADVERT = '<h1>2016 Kia Rio</h1><img src="/p/1.jpg"><img src="/p/2.jpg">'
CAR = '{"make": "Kia", "model": "Rio", "year": 2016, "color": "Red"}'

RED_AT = {
    # The color's own element lies in <html> and <body> too.
    "nesting of elements": lambda depth: "<font>" * (depth - 3) + "<b>Colour: Red</b>",
    "nesting of embedded data": lambda depth: "<script>" + '{"a":' * depth + CAR + "}" * depth,
    # The page has an array of its own, which the car ends.
    "objects and arrays in embedded data": lambda count: f"<script>[{'[0],' * (count - 2)}{CAR}]",
}


def read(html):
    return read_page(html, "https://dealer.example/stock/", Names())


@pytest.mark.parametrize("limit", RED_AT)
def test_what_lies_too_far_is_not_read(limit):
    colors = [read(ADVERT + RED_AT[limit](stated(limit) + more)).color for more in (0, 1)]
    assert colors == ["Red", None], colors


def test_vehicles_in_embedded_data():
    most = stated("vehicles in embedded data")
    cars = [json.loads(CAR) | {"url": f"/car/{10_000 + n}"} for n in range(most + 1)]
    listings = read(f"<script>{json.dumps({'results': cars})}</script>").listings
    assert listings == [f"https://dealer.example{car['url']}" for car in cars[:most]]


def test_a_sitemap_of_tiny_elements_takes_little_memory():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert read_sitemap(b"<urlset>" + b"<a/>" * 500_000 + b"<url><loc>/1</loc></url>")[0] == ["/1"]
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak < 25_000  # kB


def test_a_packed_sitemap_is_read_up_to_the_limit():
    first, last, past = (b"<url><loc>/%d</loc></url>" % number for number in range(3))
    room = stated("a fetched photo or sitemap") - len(b"<urlset>" + first + last)
    filler = (b"<a>" + b" " * 1017 + b"</a>") * (room // 1024) + b" " * (room % 1024)
    packed = gzip.compress(b"<urlset>" + first + filler + last + past, 1)
    assert read_sitemap(packed) == (["/0", "/1"], [])
