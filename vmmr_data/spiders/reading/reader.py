"""Reads a page both as an advert and as a list, and returns the one that it is."""

from dataclasses import replace

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading.advert import Sources, read_advert
from vmmr_data.spiders.reading.cards import Card, find_cards
from vmmr_data.spiders.reading.claims import FROM_PROFILE
from vmmr_data.spiders.reading.document import Document, Region
from vmmr_data.spiders.reading.facts import seller_names
from vmmr_data.spiders.reading.kind import is_advert, is_home
from vmmr_data.spiders.reading.links import find_leads
from vmmr_data.spiders.reading.listings import gather_listings
from vmmr_data.spiders.reading.pages import DetailPage, ListPage
from vmmr_data.spiders.reading.pagination import next_page
from vmmr_data.spiders.reading.places import absolute, identity
from vmmr_data.spiders.reading.profile import Profile, shipped_profile
from vmmr_data.spiders.reading.records import State
from vmmr_data.spiders.reading.regions import mark_regions
from vmmr_data.spiders.reading.schema import Schema
from vmmr_data.spiders.reading.selection import Selection, apply_profile
from vmmr_data.spiders.reading.state import embedded_state
from vmmr_data.spiders.reading.titles import clean_title, find_subject, vehicle_headings
from vmmr_data.spiders.reading.unlabelled import unlinked_cards

_UNKNOWN_ADDRESS = "http://unknown.invalid/page"


def read_page(
    html: str, url: str, names: Names, profile: Profile | None = None
) -> DetailPage | ListPage:
    """Reads the page that was served at `url`. One that is neither kind is an empty ListPage.

    With no profile given, a shipped one applies if the host matches.
    """
    document = Document(html, absolute(url, url) or _UNKNOWN_ADDRESS)
    profile = profile or shipped_profile(document.url)
    selected = apply_profile(profile, document) if profile else Selection()
    sources, cards = _survey(document, names)

    advert, signs = read_advert(sources, selected.claims)
    if selected.photos:
        origins = advert.origins | {"photos": FROM_PROFILE}
        advert = replace(advert, photos=selected.photos, origins=origins)
    if selected.is_advert:
        return advert
    titles = dict.fromkeys(selected.listings) or gather_listings(sources, cards)
    following = selected.next_page or next_page(document, sources.state.entries) if titles else None
    listed = ListPage(list(titles), following)
    if not selected.listings and is_advert(sources, cards, advert, signs, listed):
        return advert
    # The few cars on a home page are rarely all the stock.
    needs_leads = not titles or (is_home(document.url) and not following)
    leads = find_leads(document, names, only_plain=bool(titles)) if needs_leads else []
    leads = [lead for lead in leads if lead not in titles]
    return replace(listed, leads=leads, hints=_hints(sources, cards, titles))


def _survey(document: Document, names: Names) -> tuple[Sources, list[Card]]:
    """Sets menus and other vehicles apart first, so that what is read afterwards is the page's."""
    subject = find_subject(document, names)
    mark_regions(document, subject)
    cards = find_cards(document, subject, names)
    for card in cards:
        document.set_region(card.node.index, card.node.end, Region.CARD)
    for block in unlinked_cards(document, subject, names):
        document.set_region(block.index, block.end, Region.CARD)
    headings = [subject] if subject else [node for node, _ in vehicle_headings(document, names)]
    linked = {card.link.place for card in cards}
    state = State(document, embedded_state(document), names)
    return Sources(
        document, subject, headings, linked, Schema(document, names), state, names
    ), cards


def _hints(sources: Sources, cards: list[Card], titles: dict[str, str | None]) -> dict[str, str]:
    stated = [*sources.schema.sellers, *sources.document.meta("og:site_name")]
    sellers = seller_names(stated, sources.names)
    on_cards = {card.link.place: card.title for card in cards}
    return {
        address: hint
        for address, title in titles.items()
        if (text := title or on_cards.get(identity(address)))
        and (hint := clean_title(text, sources.names, sellers))
    }
