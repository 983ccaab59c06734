"""The page in real Chromium, driven as a person would."""

import shutil

import pytest
from samples import drawn_car

import vmmr_data

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")

ONE_CARD = 340, 520
MARKUP = "\"'><script>ran=1</script><img src=x.png onerror=ran=1>"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        expect.set_options(timeout=10_000)
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a client's page, and at the end checks that it raised nothing and stayed at home."""
    pages, errors, requests = [], [], []

    def start(client, place="", size=(1100, 600), **options):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.startswith(client.origin) or requests.append(r.url))
        page.goto(client.page.url + place)
        settle(page)
        return page

    yield start
    for page in pages:
        page.close()
    assert errors == requests == []


def settle(page):
    expect(page.locator(".tile.cursor")).to_be_in_viewport()
    expect(page.locator("body[aria-busy], .card:empty, #grid img:not([class])")).to_have_count(0)


def press(page, *keys, toast=None):
    for key in keys:
        page.keyboard.press(key)
    if toast:
        expect(page.locator("#toast")).to_contain_text(toast)


def test_fix_one_accept_the_rest_and_undo(client, visit):
    page = visit(client)
    expect(page.locator("h1")).to_have_text("Unsure colors")
    # With no pause: the screenful must not overwrite the fix that is still being saved.
    press(page, "ArrowRight", "c", "e", "a")
    expect(page.locator("#tally")).to_contain_text("All done")
    assert client.column("color", "Ceed0-0", "Rio0-1", "nameless") == ["red", "green", "tan"]
    press(page, "u", "Control+z", toast="Undone: set green")
    expect(page.locator("#tally")).to_have_text("3 left")
    expect(page.locator(".tile.cursor b")).to_have_text("Red")
    assert client.column("color", "Ceed0-0", "Rio0-1", "nameless") == ["blue", None, None]


def test_a_screenful_is_what_is_in_sight_and_no_more(client, visit):
    page = visit(client, size=ONE_CARD)
    press(page, "a")
    expect(page.locator("#tally")).to_have_text("2 left")
    expect(page.locator(".tile.cursor")).to_contain_text("50% sure")
    assert client.shown("colors") == ["Rio0-0", "nameless"]


def test_edit_a_photo_or_its_whole_listing(client, visit):
    page = visit(client, "#photos?listing=Rio1")
    press(page, "e")
    page.keyboard.type("ceed")
    press(page, "Enter", toast="Set Kia Ceed on 1 photo")
    press(page, "Shift+E")
    page.get_by_label("Year", exact=True).last.fill("2019")
    press(page, "Enter", toast="Set 2019 on 1 listing")
    expect(page.locator(".tile b")).to_have_text(["Kia Ceed 2019", "Kia Rio 2019"])
    press(page, "e")
    page.get_by_label("Year", exact=True).last.fill("soon")
    press(page, "Enter", toast="Not saved: year must be a year")


def test_editing_a_name_gives_its_cars_nothing_else_of_the_one_shown(client, visit):
    vmmr_data.correct(client.workspace, "Zephyra0", year=2001)
    vmmr_data.correct(client.workspace, "Zephyra1", year=2002)
    press(visit(client, "#names"), "e", "Enter", toast="Set Kia Zephyra on 2 listings")
    assert client.column("year", "Zephyra0-0", "Zephyra1-0") == [2001, 2002]


def test_filter_select_and_restore(client, visit):
    page = visit(client, "#photos")
    page.select_option("[name=status]", "rejected")
    expect(page.locator("#tally")).to_have_text("3 photos")
    settle(page)
    press(page, "Control+a", "r", toast="Kept 2 photos")
    assert client.column("reason", "cabin", "small", "broken") == [None, None, "corrupt"]
    press(page, "/")
    page.keyboard.type("no such car\n")
    expect(page.locator("#empty")).to_contain_text("No photo matches")
    page.go_back()
    expect(page.locator(".tile .badge")).to_have_text("Corrupt")


def test_zoom_compares_copies_and_reaches_the_rest_of_a_listing(client, visit):
    page = visit(client, "#duplicates")
    press(page, "Space")
    expect(page.locator("#stage img.loaded")).to_have_count(2)
    press(page, "ArrowRight", "x", toast="A copy is left out already")
    press(page, "Enter", toast="Chose the best copy")
    assert client.column("reason", "large", "small") == ["duplicate", None]
    press(page, "Escape")
    page.get_by_role("link", name="Unsure colors").click()
    expect(page.locator(".tile")).to_have_count(3)
    press(page, "Space")
    expect(page.locator("#strip img")).to_have_count(2)
    press(page, "ArrowDown", "x", toast="Rejected 1 photo")
    expect(page.locator("#facts .badge")).to_have_text("Rejected")
    assert client.column("reason", "Ceed0-0", "Ceed0-1") == [None, "manual"]


def test_a_stopped_server_is_told_and_nothing_looks_saved(client, visit):
    page = visit(client)
    client.page.close()
    press(page, "Enter", toast="Not saved: The server has stopped")
    expect(page.locator(".done")).to_have_count(0)


def test_the_last_of_many_photos_can_be_reached_with_few_on_the_page(client, visit):
    with client.workspace.catalog() as catalog:
        catalog.execute(
            """WITH RECURSIVE many (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM many LIMIT 1e5)
               INSERT INTO photos (id, listing, source, path, sha256, size, added_at, make)
               SELECT n, listing, '', path, '', 1, '', 'No. ' || n FROM photos, many
               WHERE listing = 'small'"""
        )
    page = visit(client, "#photos", size=ONE_CARD)  # some 25 million pixels of rows
    press(page, "End", "ArrowUp")
    expect(page.locator(".tile.cursor b")).to_have_text("No. 99999")
    expect(page.locator(".tile.cursor")).to_be_in_viewport(ratio=0.9)
    assert page.locator(".cell").count() < 10


def test_outside_text_stays_text(lot, serve, visit):
    said = {"title": MARKUP, "make": MARKUP, "model": MARKUP}
    lot.add("one", drawn_car(1), listing=MARKUP, **said)
    lot.add("copy", drawn_car(1).reduce(2), **said | {"model": "Rio"})
    lot.bring_in_drawings()
    lot.clean()
    with lot.workspace.catalog() as catalog:
        catalog.execute("UPDATE photos SET source = ?1 || id, make = ?1", [MARKUP])
        listing = catalog.value("SELECT listing FROM photos WHERE status = 'kept'")
    # The page's own policy is set aside, so that its handling of text alone is on trial.
    page = visit(serve(), bypass_csp=True)
    for place in ("duplicates", "conflicts", "names", "photos"):
        page.evaluate("place => location.hash = place", place)
        expect(page.locator("nav [aria-current]")).to_have_attribute("href", f"#{place}")
        expect(page.locator(".tile.cursor")).to_contain_text(MARKUP)
    expect(page.locator("[name=make]")).to_contain_text(MARKUP)
    press(page, "Space")
    expect(page.locator("#facts")).to_contain_text(MARKUP)
    press(page, "Escape", "l")
    expect(page.locator(".chip")).to_contain_text(listing)
    assert page.evaluate("typeof ran") == "undefined"
    assert page.locator("body script, [onerror], a:not([href^='#'])").count() == 0
