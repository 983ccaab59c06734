"""Decides whether a page is an advert or a list, and reads it."""

from dataclasses import replace
from itertools import pairwise
from urllib.parse import urlsplit

from vmmr_data.core.names import Names
from vmmr_data.spiders.addresses import without_tracking
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.advert import Sources, read_advert
from vmmr_data.spiders.reading.cards import Card, find_cards
from vmmr_data.spiders.reading.document import Document, Region
from vmmr_data.spiders.reading.facts import seller_names
from vmmr_data.spiders.reading.links import find_leads
from vmmr_data.spiders.reading.listings import gather_listings
from vmmr_data.spiders.reading.pages import DetailPage, ListPage
from vmmr_data.spiders.reading.pagination import next_page
from vmmr_data.spiders.reading.profile import Profile, shipped_profile
from vmmr_data.spiders.reading.records import State
from vmmr_data.spiders.reading.regions import mark_regions
from vmmr_data.spiders.reading.schema import Schema
from vmmr_data.spiders.reading.selection import Selection, apply_profile
from vmmr_data.spiders.reading.state import embedded_state
from vmmr_data.spiders.reading.titles import clean_title, find_subject
from vmmr_data.spiders.reading.words import YEAR, topics

# The signs of an advert that a page needs: when it links to no others, when it does, and when
# it also looks like a list, a home page or an article.
_SIGNS_ALONE, _SIGNS_BESIDE_CARDS, _SIGNS_AGAINST_APPEARANCES = 3, 5, 7
_LONG_LIST = 13
_UNKNOWN_ADDRESS = "http://unknown.invalid/page"


def read_page(
    html: str, url: str, names: Names, profile: Profile | None = None
) -> DetailPage | ListPage:
    """Reads the page that was served at `url`. One that is neither kind is an empty ListPage.

    With no profile given, a shipped one applies if the host matches.
    """
    document = Document(html, places.absolute(url, url) or _UNKNOWN_ADDRESS)
    profile = profile or shipped_profile(document.url)
    selected = apply_profile(profile, document) if profile else Selection()
    subject = find_subject(document, names)
    mark_regions(document, subject)
    cards = find_cards(document, subject, names)
    for card in cards:
        document.set_region(card.node.index, card.node.end, Region.CARD)
    entries = embedded_state(document)
    linked = {card.link.place for card in cards}
    schema, state = Schema(document, names), State(document, entries, names)
    sources = Sources(document, subject, linked, schema, state, names)

    advert, signs = read_advert(sources, selected.claims)
    if selected.photos:
        advert = replace(
            advert, photos=selected.photos, origins=advert.origins | {"photos": "profile"}
        )
    if selected.is_advert:
        return advert
    listings = dict.fromkeys(selected.listings) or gather_listings(sources, cards)
    following = (selected.next_page or next_page(document, entries)) if listings else None
    if not selected.listings and signs >= _signs_needed(
        sources, advert, cards, ListPage(list(listings), following)
    ):
        return advert
    sellers = seller_names([*schema.sellers, *document.meta("og:site_name")], names)
    titles = {card.link.place: card.title for card in cards}
    hints = {
        address: hint
        for address, title in listings.items()
        if (text := title or titles.get(places.identity(address)))
        and (hint := clean_title(text, names, sellers))
    }
    is_front = not following and _is_home(document.url)  # its few cars are rarely all the stock
    leads = (
        find_leads(document, names, only_plain=bool(listings)) if is_front or not listings else []
    )
    return ListPage(list(listings), following, [a for a in leads if a not in listings], hints)


def _signs_needed(sources: Sources, advert: DetailPage, cards: list[Card], page: ListPage) -> int:
    url, names = sources.document.url, sources.names
    others = len(page.listings) - sum(card.is_recommended for card in cards)
    numbers = places.identifiers(url)
    is_paged = page.next_page and places.page_number(page.next_page) is not None
    if (
        others > 0 and (is_paged or _counts_results(sources.document, advert.model))
    ) or others >= _LONG_LIST:
        return _SIGNS_AGAINST_APPEARANCES + 3 * all(len(number) < 4 for number in numbers)
    folders = urlsplit(url).path.split("/")[1:3]
    if _is_home(url) or any("editorial" in topics(name) for name in folders if len(name) < 12):
        return _SIGNS_AGAINST_APPEARANCES
    if others <= 0 or (
        numbers and any(places.shape(a) == places.shape(url) for a in page.listings)
    ):
        return _SIGNS_ALONE
    own = names.resolve(make=advert.make, model=advert.model, year=advert.year)
    listed = [names.read_title(card.title or "") for card in cards]
    if own in listed and not sources.subject:
        return _SIGNS_AGAINST_APPEARANCES  # its data describes one of its cards
    # A list that is headed by a model shows that model.
    is_known = own.make and own.model and names.known_model(own.make, own.model)
    differ = sum(bool(vehicle.model) and vehicle.model != own.model for vehicle in listed)
    is_strip = is_known and len(advert.photos) > 1 and 2 * differ > len(listed)
    return _SIGNS_ALONE if is_strip else _SIGNS_BESIDE_CARDS


def _counts_results(document: Document, model: str | None) -> bool:
    """Whether the page is headed as in "214 used Ford Focus"."""
    headings = (document.text(node) for node in document.by_tag["h1"][:2])
    counted = (pair for text in headings for pair in pairwise(text.split()[:12]))
    return any(
        number[-1].isdecimal() and not YEAR.fullmatch(number) and "results" in topics(word)
        for number, word in counted
        if number != model
    )


def _is_home(url: str) -> bool:
    parts = places.split(without_tracking(url))
    name = parts.path.strip("/").partition(".")[0].lower()
    return not parts.query and (
        (len(name) <= 2 and not name.isdecimal()) or name in ("index", "home", "default")
    )
