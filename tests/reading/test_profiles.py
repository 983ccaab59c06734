import json

import pytest

from vmmr_data.core.errors import UsageError
from vmmr_data.spiders.reading import load_profile

PROFILE = """
hosts = ["dealer.example"]

[detail]
make = ".a"
model = { xpath = "//i[@class='b']" }
registration = { css = "#data", json = "car.since" }
photos = ".shots span::attr(title)"

[list]
listings = "b.go"
next_page = "u::attr(title)"
"""
ADVERT = """<i class="a">Quillon</i><i class="b">Arrow</i><p>Colour: Red</p><img src="/wrong.jpg">
    <script id="data">{"car": {"since": "1961-05"}}</script>
    <p class="shots"><span title="/x/1"></span><span title="/x/2"></span>
    <span title="/x/1"></span>"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "site.toml"
        path.write_bytes(text.encode(encoding))
        return load_profile(path)

    return load


def test_selectors_outrank_the_generic_reader_which_fills_the_rest(read, load):
    page = read(ADVERT, profile=load(PROFILE))
    assert (page.make, page.model, page.color) == ("Quillon", "Arrow", "Red")
    assert (page.year, page.year_kind) == (1961, "registration")
    assert page.photos == ["https://dealer.example/x/1", "https://dealer.example/x/2"]
    assert page.origins["make"] == page.origins["photos"] == "profile"


def test_a_selected_make_outranks_a_better_known_one(read, load):
    page = read(f"<h1>Ford Focus</h1><p>Make: Ford</p>{ADVERT}", profile=load(PROFILE))
    assert (page.make, page.model) == ("Quillon", "Arrow")


def test_a_list_by_selectors(read, load):
    page = read('<b class="go" data-href="/q">?</b><u title="/more">', "/s", profile=load(PROFILE))
    assert page.listings == ["https://dealer.example/q"]
    assert page.next_page == "https://dealer.example/more"


def test_a_profile_is_only_for_its_hosts(read, load):
    profile = load(PROFILE)
    assert read(ADVERT, "https://www.dealer.example/car/1", profile=profile).make == "Quillon"
    assert read(ADVERT, "https://otherdealer.example/", profile=profile).listings == []


def test_a_profile_as_people_save_it(load):
    typed = PROFILE.replace('["dealer.example"]', '"https://www.Dealer.example/"')
    typed = typed.replace("[detail]", "[Detail]").replace("\n", "\r\n").replace(" ", "\xa0")
    assert load(typed, "utf-8-sig") == load(PROFILE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[detail\n", "line 1"),
        ("", "has no selectors"),
        ('make = "h1"', "make is not a setting; use hosts, detail, list"),
        ('[detail]\ncolour = "b"', "detail.colour is not a setting; did you mean color"),
        ('[detail]\nmake = "b["', "detail.make is not a valid selector"),
        ('[detail]\nmake = "b::words"', "detail.make is not a valid selector"),
        ('[detail]\nmake = { xpath = "//[" }', "detail.make is not a valid selector"),
        ('[detail]\nmake = { css = "b", json = "a..b" }', "detail.make is not a valid selector"),
        ('[detail]\nmake = { json = "a" }', "detail.make needs either css or xpath"),
        ("[detail]\nmake = 3", "detail.make must be a CSS selector"),
        ("[list]\npage_parameter = 1", "page_parameter must be a name"),
        ('hosts = [1]\n[list]\nlistings = "a"', "hosts must be a list of names"),
    ],
)
def test_a_wrong_profile_gets_one_line(load, text, message):
    with pytest.raises(UsageError, match=message) as error:
        load(text)
    assert "site.toml" in str(error.value)
    assert "\n" not in str(error.value)


def test_a_profile_that_cannot_be_read(load, tmp_path):
    with pytest.raises(UsageError, match="cannot read the profile"):
        load_profile(tmp_path / "missing.toml")
    with pytest.raises(UsageError, match="save it as UTF-8"):
        load(PROFILE, "utf-16")


@pytest.mark.parametrize("ending", ["cz", "sk", "pl", "hu"])
def test_the_shipped_profile_applies_by_host(read, ending):
    site = f"https://www.aaaauto.{ending}"
    car = {
        "make": {"title": "BMW"},
        "model": {"title": "3"},
        "productionYear": 2018,
        "body": {"externalColor": {"title": "modrá"}},
        "photos": {"cool": ["/c.jpg"], "default": ["/1.jpg", "/2.jpg"]},
    }
    state = json.dumps({"menu": {}, "detail-7-0-0": {"car": car}})
    page = read(f'<script id="ng-state">{state}</script>', f"{site}/detail/bmw/3/7")
    assert (page.make, page.model, page.year, page.color) == ("BMW", "3", 2018, "modrá")
    assert (page.photos, page.origins["make"]) == ([f"{site}/1.jpg", f"{site}/2.jpg"], "profile")

    cars = {"@type": "ItemList", "itemListElement": [{"@type": "Car", "url": "/detail/bmw/3/7"}]}
    listed = read(
        f'<script type="application/ld+json">{json.dumps(cars)}</script>', f"{site}/a?page=2"
    )
    assert (listed.listings, listed.next_page) == ([f"{site}/detail/bmw/3/7"], f"{site}/a?page=3")
    assert read("", f"{site}/a?page=3").next_page is None
