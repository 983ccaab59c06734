import json
from html import escape

import pytest

VIN = "WF0AXXGCBA1234567"
PHOTOS = '<img src="/p/17/1.jpg"><img src="/p/17/2.jpg">'
CAR = {"make": "Ford", "model": "Focus", "year": 2016, "exteriorColor": "Red"}
OTHER = {"make": "Kia", "model": "Rio", "year": 2019, "exteriorColor": "Blue"}
SCHEMA = {
    "@type": "Car",
    "brand": {"@type": "Brand", "name": "Ford"},
    "model": "Focus",
    "vehicleModelDate": "2016",
    "color": "Red",
}


def ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def flight(*chunks):
    return "".join(f"<script>self.__next_f.push({json.dumps([1, c])})</script>" for c in chunks)


ROW = "5:" + json.dumps(["$", "div", None, {"ad": CAR}]) + "\n"
MARKUPS = {
    "json-ld": ld(SCHEMA),
    "json-ld graph": ld(
        {"@graph": [SCHEMA | {"brand": {"@id": "#b"}}, {"@id": "#b", "name": "Ford"}]}
    ),
    "json-ld offer": ld({"@type": "Offer", "itemOffered": SCHEMA | {"@type": ["Product", "Car"]}}),
    "json-ld broken": ld(SCHEMA).replace('"Red"}', '"Red",}'),
    "json-ld with related": ld(SCHEMA | {"isSimilarTo": [{"@type": "Car", "name": "Kia Rio"}]}),
    "json-ld of another host": ld(SCHEMA | {"url": "https://www.other.example/a/99"}),
    "json-ld properties": ld(
        {
            "@type": "Product",
            "name": "Ford Focus",
            "brand": "Hillside Motors",
            "additionalProperty": [
                {"name": "Year", "value": "2016"},
                {"name": "Colour", "value": "Red"},
            ],
        }
    ),
    "microdata": """<div itemscope itemtype="https://schema.org/Car">
        <p itemprop="brand" itemscope><span itemprop="name">Ford</span></p>
        <i itemprop="model">Focus</i><meta itemprop="vehicleModelDate" content="2016">
        <i itemprop="color">Red</i></div>""",
    "opengraph": """<meta property="og:title" content="2016 Ford Focus | Hillside Motors">
        <meta property="product:color" content="Red">""",
    "next data": f"""<script id="__NEXT_DATA__" type="application/json">
        {json.dumps({"props": {"similarCars": [OTHER], "ad": {"vehicle": CAR}}})}</script>""",
    "state of many cars": f"""<script>window.cars =
        {json.dumps([OTHER | {"id": 16}, CAR | {"id": 17}])};</script>""",
    "flight data": flight("4:T3,éa" + ROW[:20], ROW[20:]),
    "attribute": f'<div data-props="{escape(json.dumps({"car": CAR}))}"></div>',
    "script literal": """<script>if (a < 3) { go() } // it's here
        window.car = {make: 'Ford', model: "Focus", year: 2016, colour: 'Red',
        f: x => 1};</script>""",
    "json in a string": f"<script>window.s = JSON.parse({json.dumps(json.dumps(CAR))})</script>",
    "nuxt": """<script id="__NUXT_DATA__" type="application/json">[["Reactive", 1], {"car": 2},
        {"make": 3, "model": 4, "year": 5, "color": 6, "self": 2}, "Ford", "Focus", 2016, "Red"]
        </script>""",
    "state pairs": """<script type="application/json">{"ad": {"details": [
        {"key": "make", "value": "Ford"}, {"key": "model", "value": "Focus"},
        {"label": "Rok produkcji", "value": "2016"},
        {"label": "Kolor", "value": "Red"}]}}</script>""",
    "definitions": """<dl><dt>Marke<dd>Ford<dt>Modell<dd>Focus<dt>Innenfarbe<dd>Black
        <dt>Baujahr<dd>05/2016<dt>Außenfarbe<dd>Red</dl>""",
    "rows": """<table><tr><td>Značka:<td>Ford<td>Model:<td>Focus
        <tr><td><b>Rok výroby</b><td>:<td>2016
        <tr><th>Barva<td><a href="/f?c=red">Red</a></table>""",
    "columns": """<table><thead><tr><th>Make<th>Model<th>Year<th>Colour</thead>
        <tbody><tr><td>Ford<td>Focus<td>2016<td>Red</table>""",
    "lines": "<p>Marque : Ford<br>Modèle : Focus<br>Année : 2016<br>Couleur : Red</p>",
    "one line": "<p>Make: Ford | Model: Focus | Year: 2016, Colour: Red.</p>",
    "bold labels": """<p><b>Marca:</b> Ford <b>Modelo</b>: Focus <b>Año:</b> 2016
        <b>Color:</b> Red</p>""",
    "unpunctuated": """<ul><li>Merk <span>Ford</span><li>Model <span>Focus</span>
        <li><span>Bouwjaar</span> 2016<li><i></i><span>Kleur</span><span>Red</span></ul>""",
    "values above labels": """<h1>Ford Focus</h1><div><div><b>2016</b><p>Year</p></div>
        <div><b>Red</b><p>Colour</p></div><div><b>Petrol</b><p>Fuel</p></div></div>""",
    "class names": """<h1><span class="make">Ford</span> <span class="model">Focus</span></h1>
        <span class="year">2016</span><span class="colour">Red</span>""",
    "run together": """<h1>Ford Focus</h1><li>Year 2016<li>Black interior color
        <li>Red exterior color""",
    "state in two parts": f"""<script>a = {json.dumps(CAR | {"exteriorColor": None, "id": 17})};
        b = {json.dumps(CAR)}</script>""",
    "lower-case state": f"""<h1>Ford Focus</h1>
        <script>a = {json.dumps(CAR | {"make": "ford"})}</script>""",
    "icons": """<h1>Ford Focus</h1><p><img src="/i/a.svg" alt="Year">2016</p>
        <p title="Colour">Red</p>""",
    "search form first": """<form><label>Make</label><select><option>Audi</select>
        <label>Colour</label><ul><li>Black<li>Blue</ul></form>
        <h1>2016 Ford Focus Titanium</h1><p>Colour: Red</p>""",
    "site name as h1": """<h1>Hillside Ford Centre</h1><h2>2016 Ford Focus</h2>
        <p>Interior colour: Black</p><p>Colour: Red</p>""",
    "font tags": "<font size=5><b>2016 Ford Focus</b></font><br>Colour - Red<br>£4,995",
    "other cars first": """<div><a href="/car/18"><img src="/p/18/1.jpg">2019 Kia Rio</a>
        <p>Colour: Blue</p></div><h1>2016 Ford Focus</h1><p>Colour: Red</p>""",
}


@pytest.mark.parametrize("markup", MARKUPS)
def test_facts_from_each_markup(read, markup):
    page = read(MARKUPS[markup] + PHOTOS)
    assert (page.make, page.model, page.year, page.color) == ("Ford", "Focus", 2016, "Red")
    assert page.year_kind == "model"
    assert {"make", "model", "year", "color", "photos"} <= page.origins.keys()
    assert len(page.photos) == 2


def test_body_vin_and_number(read):
    page = read(
        f"<h1>Ford Focus</h1><p>Body style: Estate</p><p>VIN: {VIN.lower()}</p>"
        f"<p>Stock #A1234</p>{PHOTOS}"
    )
    assert (page.body, page.vin, page.listing_id) == ("Estate", VIN, "A1234")
    assert page.origins["body"] == 'label "Body style"'


def test_what_is_not_stated_stays_none(read):
    page = read(
        "<h1>Peugeot 2008</h1><dl><dt>Colour<dd><dt>Doors<dd>5<dt>VIN<dd>900573164"
        f"<dt>Body<dd>n/a<dt>Year<dd>-</dl><p>Trading since 1998</p>{PHOTOS}"
    )
    assert (page.make, page.model) == ("Peugeot", "2008")
    assert [page.year, page.year_kind, page.color, page.body, page.vin] == [None] * 5


@pytest.mark.parametrize(
    ("body", "year", "kind"),
    [
        ("<h1>Opel Corsa TÜV 10/2022</h1><p>Erstzulassung: 03/2009</p>", 2009, "registration"),
        ("<h1>Opel Corsa TÜV 10/2022</h1>", None, None),
        ("<h1>Opel Corsa</h1><p>EZ: 03/09</p>", 2009, "registration"),
        ("<h1>Opel Corsa</h1><p>Erstzulassung: 11/2008</p><p>Modelljahr: 2009</p>", 2009, "model"),
        ("<h1>Opel Corsa</h1><p>Model: 2009</p>", None, None),
        ("<h1>Opel Corsa - 2009</h1>", 2009, "model"),
    ],
)
def test_year_and_its_kind(read, body, year, kind):
    page = read(body + PHOTOS)
    assert (page.model, page.year, page.year_kind) == ("Corsa", year, kind)


def test_a_title_keeps_its_own_words(read):
    assert read(f"<h1>2014 BMW 320d Touring</h1>{PHOTOS}").model == "320d"
    assert read(f"<h1>VW Golf 1.6 TDI</h1>{PHOTOS}").make == "VW"


def test_an_unknown_make_is_kept(read):
    page = read(f"<p>Make: Quillon</p><p>Model: Arrow</p><p>Year: 1961</p>{PHOTOS}")
    assert (page.make, page.model, page.year) == ("Quillon", "Arrow", 1961)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("2016 Ford Focus Titanium | Hillside Motors", "2016 Ford Focus Titanium"),
        ("Hillside Ford - 2016 Kia Rio", "2016 Kia Rio"),
        ("2016 Ford Focus for sale by Pat Example", "2016 Ford Focus"),
        ("2016 Ford Focus Pat Example 07700 900123", "2016 Ford Focus"),
        ("Pat Example (555) 010-0199 2016 Ford Focus", "2016 Ford Focus"),
        ("Škoda Octavia 2016 +420 777 000 111", "2016 Škoda Octavia"),
        ("2016 Ford Focus, call Pat", "2016 Ford Focus"),
        ("2016 Ford Focus pat@mail.example", "2016 Ford Focus"),
        ("Pat's 2016 Ford Focus", "2016 Ford Focus"),
        ("2016 Ford Focus Sam Sample", "2016 Ford Focus"),
        ("Ford - Focus", "Ford Focus"),
        ("Peugeot 308 130 000 km", "Peugeot 308 130 000 km"),
        ("Audi A6 2020 50 TDI 122676 km", "Audi A6 2020 50 TDI 122676 km"),
    ],
)
def test_no_seller_in_the_title(read, written, kept):
    assert read(f"<h1>{written}</h1><p>Seller: Sam Sample</p>{PHOTOS}").title == kept


def test_no_phone_number_in_a_fact(read):
    page = read(f"<h1>2016 Ford Focus</h1><p>Colour: ring 07700 900123</p>{PHOTOS}")
    assert page.color is None
