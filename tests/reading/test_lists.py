import json

import pytest

from vmmr_data.spiders.reading import DetailPage, ListPage

SITE = "https://dealer.example"
TITLES = ["2016 Ford Focus", "2019 Kia Rio", "2012 Škoda Fabia"]
ADDRESSES = [
    "/car/{n}",
    "/listing.php?id={n}",
    "/car{n}.html",
    "/?p={n}",
    "/{slug}/",
    "/used/{slug}-9100{n}",
    "/{make}/{slug}/{n}",
    "/dealers/44/stock/{n}",
    "/showroom/{slug}",
    "/#/car/{n}",
]
CARDS = {
    "bare link": '<li><a href="{href}">{title}</a></li>',
    "linked card": '<a href="{href}"><img src="/t/{n}.jpg"><h3>{title}</h3><p>£4,995</p></a>',
    "busy card": """<article><header><h2><a href="{href}">{title}</a></h2></header>
        <a href="{href}#photos"><img src="/t/{n}.jpg"></a><p>Colour: Red</p><p>61,000 km</p>
        <a href="/dealer/7{n}"><img src="/d/{n}.png"></a><a href="/used?make={make}">{make}</a>
        <footer><a href="/enquire?car={n}">Enquire</a><a href="{href}">View</a>
        </footer></article>""",
    "button": '<div><img src="/t/{n}.jpg"><h2>{title}</h2>€900 <a href="{href}">Details</a></div>',
    "row": '<table><tr><td>{title}<td>$4,995<td><a href="{href}">View</a></table>',
    "onclick": """<div onclick="location.href='{href}'"><img src="/t/{n}.jpg">{title}</div>""",
    "microdata": """<div itemscope itemtype="https://schema.org/Car"><img itemprop="image"
        src="/t/{n}.jpg"><a itemprop="url" href="{href}">
        <b itemprop="name">{title}</b></a></div>""",
}
FILTERS = """<div><a href="/stock?make=Ford">Ford (3)</a> <a href="/stock?sort=price">Price</a>
    <a href="/stock?year=2016">2016</a></div>"""


def stock(card=CARDS["linked card"], address="/car/{n}", count=3):
    cars = [
        {"n": n, "title": t, "make": t.split()[1], "slug": t.lower().replace(" ", "-")}
        for n, t in enumerate(TITLES[:count], 1)
    ]
    links = [address.format(**car) for car in cars]
    html = "".join(card.format(href=href, **car) for href, car in zip(links, cars, strict=True))
    return f"<div>{html}</div>", [SITE + link for link in links]


def script(data, kind="application/ld+json"):
    return f'<script type="{kind}">{json.dumps(data)}</script>'


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("address", ADDRESSES)
@pytest.mark.parametrize("card", CARDS)
def test_the_listings_and_their_titles(read, card, address, count):
    html, links = stock(CARDS[card], address, count)
    page = read(f"<h1>Our stock</h1>{FILTERS}{html}", "/stock")
    assert page == ListPage(links, hints=dict(zip(links, TITLES, strict=False)))


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    "card", ['<a href="{href}"><img src="/t/{n}.jpg"></a>', '<p><a href="{href}">Lot {n}</a>']
)
def test_cards_that_name_no_vehicle(read, card, count):
    html, links = stock(card, count=count)
    assert read(html, "/stock").listings == links


@pytest.mark.parametrize("count", [1, 3])
def test_a_list_headed_like_an_advert(read, count):
    html, links = stock(count=count)
    body = f'<h1>Used 2016 Ford Focus for sale</h1><img src="/m/focus.jpg">{html}'
    assert read(body, "/used/ford/focus", title="2016 Ford Focus").listings == links


@pytest.mark.parametrize("with_address", [True, False])
def test_a_list_with_the_data_of_its_single_car(read, with_address):
    html, links = stock(count=1)
    car = {"@type": "Car", "name": TITLES[0], "image": "/t/1.jpg", "vehicleModelDate": "2016"}
    assert (
        read(script(car | {"url": links[0]} if with_address else car) + html, "/stock").listings
        == links
    )


def test_a_paged_list_with_the_data_of_its_first_car(read):
    html, links = stock()
    car = {"@type": "Car", "name": "2015 Ford Focus", "image": "/t/1.jpg", "color": "Red"}
    body = f'{script(car)}<h1>Ford Focus</h1><p>Make: Ford</p>{html}<a href="?page=2">Next</a>'
    assert read(body, "/results").listings == links


def test_listings_only_in_data(read):
    links = [f"{SITE}/car/{n}" for n in (1, 2, 3)]
    cars = [
        {"@type": "Car", "name": title, "url": f"{link}?utm_source=a"}
        for title, link in zip(TITLES, links, strict=True)
    ]
    lists = [
        script(cars),
        script({"@type": "ItemList", "itemListElement": [{"item": car} for car in cars]}),
        script(
            {
                "@type": "ItemList",
                "itemListElement": [{"@type": "ListItem", "url": a} for a in links],
            }
        ),
        script({"hits": [{"title": c["name"], "price": 9, "link": c["url"]} for c in cars]}, ""),
    ]
    assert [read(html, "/stock").listings for html in lists] == [links] * 4


def test_articles_and_model_links_are_not_listings(read):
    html, links = stock()
    other = """<div><a href="/blog/2016-ford-focus-review"><img src="/b.jpg">2016 Ford Focus</a>
        </div><ul><li><a href="/cars/bmw/320">BMW 320</a>
        <li><a href="/cars/kia/rio/2019">2019 Kia Rio</a></ul>
        <a href="https://other.example/car/9"><img src="/t/9.jpg">2016 Ford Focus £900</a>"""
    assert read(html + other, "/stock").listings == links


@pytest.mark.parametrize(
    ("path", "pager", "following"),
    [
        ("/stock", '<link rel="next" href="?page=2">', "/stock?page=2"),
        (
            "/stock",
            '<a rel=next href="?page=3">3</a><a rel=next href="?page=2">2</a>',
            "/stock?page=2",
        ),
        ("/stock", '<a href="/stock?start=20">Next »</a>', "/stock?start=20"),
        ("/stock", '<a href="/stock/2">Další</a>', "/stock/2"),
        ("/stock", '<a class="next" href="/stock/page/2/"><svg/></a>', "/stock/page/2/"),
        ("/stock", '<a href="?o=20">›</a><a href="?o=900">»</a>', "/stock?o=20"),
        ("/stock", '<a href="?cursor=ab12">Load more</a>', "/stock?cursor=ab12"),
        (
            "/stock.html",
            '1 <a href="stock2.html">2</a> <a href="stock3.html">3</a>',
            "/stock2.html",
        ),
        (
            "/stock2.html",
            '<a href="stock.html">1</a> 2 <a href="stock3.html">3</a>',
            "/stock3.html",
        ),
        ("/stock/3", '<a href="/stock/1">1</a> <a href="/stock/2">2</a> 3', None),
        ("/s?p=2", '<a href="?p=1">1</a><a href="?p=3">3</a><a href="?p=9">»</a>', "/s?p=3"),
        ("/?p=2", '<a href="?p=1">1</a><a href="?p=3">3</a>', "/?p=3"),
        (
            "/s?o=20",
            '<p class="pager"><a href="?o=0">1</a><b class="active">2</b><a href="?o=40">3</a>',
            "/s?o=40",
        ),
        ("/stock", '<span data-href="?pg=2" title="Go to next page"></span>', "/stock?pg=2"),
        ("/s?q=a", '<nav class="pagination"><button>1</button><button>2</button>', "/s?q=a&page=2"),
        ("/s?page=4", '<button aria-label="Next page">›</button>', "/s?page=5"),
        ("/stock", "<button>Next</button>", "/stock?page=2"),
        ("/stock", "<button>Load more</button>", "/stock?page=2"),
        ("/stock", '<form><button name="seite" value="2">2</button></form>', "/stock?seite=2"),
        ("/stock", script({"search": {"totalPages": 2}}, ""), "/stock?page=2"),
        ("/s?page=2", script({"search": {"totalPages": 2}}, ""), None),
        ("/s?page=2", '<a href="?page=1">Previous</a><a href="?page=2">Next</a>', None),
        ("/s?page=2", '<p class="pager"><button>1</button><button disabled>Next</button>', None),
        ("/s?page=2", '<ul><li class="page-item disabled"><a href="?page=3">Next</a></ul>', None),
        ("/stock", '<div class="carousel"><button class="next">Next</button></div>', None),
        ("/stock", '<a href="/finance">Next steps</a>', None),
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_the_next_page(read, path, pager, following, count):
    html, links = stock(count=count)
    page = read(html + pager, path)
    assert (page.listings, page.next_page) == (links, following and SITE + following)


def test_a_home_page_leads_to_the_stock(read):
    body = """<h1>Hillside Ford</h1><div class="slider"><img src="/s/1.jpg"><img src="/s/2.jpg">
        <img src="/s/3.jpg"></div><p>Cars from £999, since 1998</p><a href="/sell-your-car">Sell</a>
        <a href="/stock/vans">Vans</a><a href="/blog/used-cars">News</a>"""
    assert read(body, "/") == ListPage(leads=[f"{SITE}/stock", f"{SITE}/stock/vans"])


def test_a_home_page_with_featured_cars_also_has_leads(read):
    html, links = stock()
    page = read(f"<h2>Recommended</h2>{html}", "/")
    assert (page.listings, page.leads) == (links, [f"{SITE}/stock"])


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/about", '<h1>About us</h1><img src="/a/1.jpg"><img src="/a/2.jpg"><p>Since 1998</p>'),
        ("/used/ford/focus", "<h1>Used Ford Focus</h1><p>No cars match.</p>"),
        ("/range", '<h1>Our Models</h1><img src="/1.jpg"><img src="/2.jpg"><img src="/3.jpg">'),
        ("/cars", '<b>Ford Search</b><img src="/1.jpg"><img src="/2.jpg"><img src="/3.jpg">'),
        ("/car/17", "<h1>Not found</h1>"),
        ("/blog/17", '<h1>2016 Ford Focus review</h1><img src="/a/1.jpg"><img src="/a/2.jpg">'),
        ("/shop/17", script({"@type": "Product", "name": "Floor mats", "image": "/a/1.jpg"})),
    ],
)
def test_other_pages_are_empty_lists(read, path, body):
    page = read(body, path)
    assert isinstance(page, ListPage)
    assert (page.listings, page.next_page) == ([], None)


@pytest.mark.parametrize("address", ADDRESSES)
@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_a_plain_advert_beside_unlabelled_cards(read, address, heading):
    html, _ = stock(address=address)
    path = address.format(n=9, slug="opel-corsa", make="Opel")
    body = f'<{heading}>Opel Corsa</{heading}><p>£900</p><img src="/p/1.jpg"><img src="/p/2.jpg">'
    page = read(body + html, path)
    assert isinstance(page, DetailPage)
    assert (page.model, page.year, len(page.photos)) == ("Corsa", None, 2)


def test_a_random_id_with_few_digits_is_an_id_among_its_neighbours(read):
    links = [f"/cars/zorg-q-{key}" for key in ("f33968cd", "c8bb80ca", "294ea976", "86a9af02")]
    cards = "".join(f'<li><a href="{link}"><img src="/t.jpg">Zorg Q</a></li>' for link in links)
    assert read(f"<ul>{cards}</ul>", "/stock").listings == [SITE + link for link in links]
