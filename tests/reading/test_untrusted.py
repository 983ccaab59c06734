import cProfile
import json
import random

import pytest

from vmmr_data.spiders.reading import DetailPage, ListPage

ADVERT = '<h1>2016 Ford Focus</h1><p>Colour: Red</p><img src="/p/1.jpg"><img src="/p/2.jpg">'
CAR = '{"@type": "Car", "name": "Kia Rio", "make": "Kia", "model": "Rio", "url": "/c/N", "id": N},'
KEYS = """@type @id @graph name make model brand year color vin url image images offers item
    itemListElement itemOffered value label id width title price seller totalPages __ref slug"""


def numbered(template, count):
    return "".join(template.replace("N", str(n)) for n in range(count))


HOSTILE = {
    "nested elements": lambda n: "<div class=gallery><a href=/c/1><b>Year" * n,
    "nested headings": lambda n: "<div><h2>Similar cars</h2>" * n,
    "headings": lambda n: "<main>" + "<h6>Similar</h6><p>" * n,
    "nested microdata": lambda n: "<i itemscope itemprop=model itemtype=Car>a" * n,
    "nested json": lambda n: "<script type=application/ld+json>" + '{"make":[' * n * 5,
    "broken json": lambda n: "<script>" + 'a = {"make": 1,, ' * n * 3,
    "open strings": lambda n: "<script>make = " + '"\\' * n * 20,
    "long number": lambda n: '<script>{"make": "Kia", "year": ' + "9" * n * 20 + "}",
    "schema cars": lambda n: f"<script type=application/ld+json>[{numbered(CAR, n)}0]",
    "one reference": lambda n: (
        '<script type=application/ld+json>[{"@id": "a", "x": ['
        + "1," * n
        + "1]},"
        + '{"@type": "Product", "brand": {"@id": "a"}, "offers": {"@id": "a"}},' * n
    ),
    "state cars": lambda n: f"<script>[{numbered(CAR, n)}0]",
    "state albums": lambda n: "<script>[" + numbered('{"images": ["/p/1.jpg", "/N.jpg"]},', n),
    "wide state": lambda n: "<script>{" + numbered('"kN": {"make": "Kia", "model": "Rio"},', n),
    "flight": lambda n: '<script>self.__next_f.push([1,"a:T0,b:[["])</script>' * n,
    "links": lambda n: numbered("<a href=/cN/N><img src=/N.jpg>Kia Rio £N</a>", n),
    "one link": lambda n: "<a href=/c/1>Kia Rio</a>" * n,
    "pager": lambda n: (
        "<p class=pager>" + numbered("<a href=?page=N>N</a><button>Next</button>", n)
    ),
    "pictures": lambda n: numbered("<img src=/same.jpg data-src=/N/N.jpg>", n),
    "one picture": lambda n: numbered("<p><img src=/p/1.jpg?w=N></p>", n),
    "families": lambda n: "".join(f"<img src=/{chr(0x4E00 + i) * 3}/a.jpg>" for i in range(n)),
    "srcset": lambda n: '<img srcset="' + ", " * n * 20 + 'a 1w" style="' + "url( " * n + '">',
    "quotes": lambda n: '<img src=a onclick="' + "'a" * n * 20 + '">',
    "joined photos": lambda n: '<input value="' + numbered("/N.jpg,", n) + '">',
    "references": lambda n: "<script>{" + numbered('"pageN": {"a": {"__ref": "page0"}},', n),
    "templates": lambda n: "<script>[" + numbered('{"images": ["/p/{w}/N.jpg"]},', n),
    "forms": lambda n: numbered("<form action=/c><input type=hidden name=id value=N></form>", n),
    "unlinked cards": lambda n: "<div><img src=/a.jpg>Kia Rio</div><div><img>Fiat 500</div>" * n,
    "labels": lambda n: "<table><tr>" + "<th>Make" * n,
    "long text": lambda n: "<h1>" + "1 " * n * 20 + "</h1><title>" + "a@" * n * 20,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_work_grows_with_the_page(read, kind):
    def calls(count):
        profile = cProfile.Profile()
        profile.runcall(read, ADVERT + HOSTILE[kind](count))
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(2400) < 20 * calls(300)  # a quadratic step would make 64 times as many


@pytest.mark.parametrize("html", ["", " ", "\0", "<", "<!-- -->", "\ud800", "<?xml encoding='x'?>"])
@pytest.mark.parametrize("url", ["https://a.example/", "http://[", "file:///page.html"])
def test_a_page_with_nothing_in_it(read, html, url):
    assert read(html, url, bare=True) == ListPage()


def test_unclosed_and_stray_tags(read):
    assert read("<font>" * 500 + ADVERT).color == "Red"
    assert read(f"</body></html>{ADVERT}").color == "Red"


def test_values_of_any_type_in_any_place(read):
    keys = KEYS.split()
    leaves = [None, True, 0, -1, 17, 1e99, "", "Car", "ListItem", "ItemList", "Product", "Ford"]
    leaves += ["Focus", "²", "\ud800", "/a.jpg", "//[", "http://a:b/", "/?page=²", "#", "/²/İ.jpg"]
    chance = random.Random(0)

    def value(depth):
        kind = chance.randrange(4) if depth else 0
        if kind < 2:
            return chance.choice(leaves)
        if kind == 2:
            return [value(depth - 1) for _ in range(chance.randrange(4))]
        return {key: value(depth - 1) for key in chance.sample(keys, 9)}

    for _ in range(150):
        data = json.dumps([{"@type": "Car", "make": "Ford", "model": "Focus"} | {
            key: value(3) for key in chance.sample(keys, 9)
        }])  # fmt: skip
        scripts = ("type=application/ld+json", "id=__NUXT_DATA__", "")
        text = chance.choice(leaves)
        page = read(
            "".join(f"<script {kind}>{data}</script>" for kind in scripts)
            + f'<a href="{text}"><img src="{text}" width="{text}">{text}</a><dt>Year<dd>{text}'
        )
        addresses = page.photos if isinstance(page, DetailPage) else page.listings
        assert all(address.startswith("http") for address in addresses)
        json.dumps(vars(page), ensure_ascii=False).encode()
