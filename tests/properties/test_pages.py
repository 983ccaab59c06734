import json
from html import escape
from urllib.parse import urljoin

from crawling.dealer_site import advert, stock_list
from hypothesis import given
from hypothesis import strategies as st
from properties.vehicles import NAMES, families, years

from vmmr_data.core.addresses import is_web_address, page_key, without_tracking
from vmmr_data.spiders.reading import DetailPage, read_page
from vmmr_data.spiders.reading.literals import parse_script
from vmmr_data.spiders.sitemaps import read_sitemap

URL = "https://dealer.example/car/48213"
numbers = st.lists(st.integers(100_001, 999_999), min_size=2, max_size=8, unique=True)
data = st.recursive(
    st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab_$", min_size=1), inner),
    max_leaves=8,
)
AROUND = (
    "<!-- <h1>1999 Fiat Panda</h1><img src='/photos/old.jpg'> -->",
    "<nav><a href='/stock'>Used cars</a><img src='/logo.png'></nav>",
    "<footer>© 2024 <img src='/cards.jpg'></footer>",
    "<script>var broken = {make: [, '</script>",
    "<style>.car { background: url(/wall.jpg) }</style>",
    "<select><option>Audi<option>BMW</select>",
    "</div></p></span>",
)


@given(families, years, numbers, st.lists(st.sampled_from(AROUND), max_size=4), st.booleans())
def test_an_advert_is_read_whatever_stands_around_it(family, year, numbers, around, has_schema):
    photos = [f"/photos/{number}.jpg" for number in numbers]
    html = advert(*family, year, photos).replace("<body>", "<body>" + "".join(around))
    if not has_schema:
        html = html.partition("</script>")[2]
        html = f"{html}<dl><dt>Mileage<dd>45,000 km<dt>Price<dd>$9,900</dl>"
    page = read_page(html, URL, NAMES)
    assert isinstance(page, DetailPage)
    read = NAMES.resolve(title=page.title, make=page.make, model=page.model, year=page.year)
    assert (read.make, read.model, read.year) == (*family, year)
    assert page.photos == [urljoin(URL, photo) for photo in photos]


@given(numbers, st.lists(st.integers(100, 4000), min_size=1, max_size=6, unique=True))
def test_the_widest_of_a_srcset_is_taken(numbers, widths):
    offers = (", ".join(f"/p/{n}.jpg?w={width} {width}w" for width in widths) for n in numbers)
    gallery = "".join(f'<img srcset="{offer}">' for offer in offers)
    page = read_page(f"<h1>2016 Kia Rio</h1><div class=gallery>{gallery}</div>", URL, NAMES)
    assert page.photos == [urljoin(URL, f"/p/{n}.jpg?w={max(widths)}") for n in numbers]


@given(numbers, st.sampled_from(["", "?utm_source=list", "#photos"]), st.text(max_size=12))
def test_a_list_gives_each_car_once_and_only_web_addresses(numbers, ending, stray):
    links = [f"/car/{number}" for number in numbers]
    html = stock_list([link + ending for link in links]) + f'<a rel=next href="{escape(stray)}">'
    page = read_page(html, "https://dealer.example/stock", NAMES)
    assert page.listings == [urljoin(URL, link) for link in links]
    assert all(map(is_web_address, filter(None, [page.next_page, *page.leads])))


@given(st.dictionaries(st.text("ab_$", min_size=1), data, max_size=3))
def test_a_script_literal_reads_as_its_json_does(value):
    def literal(part):
        if isinstance(part, dict):
            return "{" + "".join(f"{key}: {literal(inner)}," for key, inner in part.items()) + "}"
        if isinstance(part, list):
            return "[" + "".join(f"{literal(inner)}, // more\n" for inner in part) + "]"
        return json.dumps(part)

    assert parse_script(f"window.state = {literal(value)};") == {"state": value}


@given(st.lists(st.text(st.characters(categories=["L", "N", "P"]), min_size=1), max_size=4))
def test_a_sitemap_gives_back_its_addresses(addresses):
    entries = "".join(
        f"<url><i:image><i:loc>/1.jpg</i:loc></i:image><loc> {escape(address)} </loc></url>"
        for address in addresses
    )
    sitemap = f'<urlset xmlns="sitemaps" xmlns:i="images">{entries}</urlset>'
    assert read_sitemap(sitemap.encode()) == (addresses, [])


@given(st.from_regex(r"(/[a-zé0-9]{1,5}){1,3}", fullmatch=True), st.integers(0, 99))
def test_one_page_has_one_key(path, car):
    plain = f"https://dealer.example{path}?id={car}"
    tracked = f"http://www.Dealer.example:80{path}/?utm_source=a&id={car}&gclid=1#top"
    assert page_key(tracked) == page_key(plain) != page_key(f"{plain}0")
    assert without_tracking(without_tracking(tracked)) == without_tracking(tracked)
