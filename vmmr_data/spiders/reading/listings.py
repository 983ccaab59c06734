"""Gathers a list page's adverts from its cards, its schema.org items and its state."""

from collections import Counter

from vmmr_data.core.addresses import same_site, without_tracking
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.advert import Sources
from vmmr_data.spiders.reading.cards import Card

_SHORTEST_TELLING_NUMBER = 5


def gather_listings(sources: Sources, cards: list[Card]) -> dict[str, str | None]:
    """Each advert's address, once, with its title where the page gives one."""
    document = sources.document
    shown = [card for card in cards if not card.is_recommended]
    # Recommendations beside a list are not part of it, but a home page may have nothing else.
    shown = shown if 2 * len(shown) > len(cards) else cards
    shapes = {places.shape(card.link.address) for card in cards}
    stated = [(item.address, item.name) for item in sources.schema.items if item.address]
    stated += sources.state.listings([card.link.address for card in cards]).items()
    known = {places.identity(address) for address, _ in stated}
    if any(card.is_convincing for card in cards):  # data may also list models or searches
        stated = [(address, title) for address, title in stated if places.shape(address) in shapes]
    elif len(stated) > len(cards):  # beside such data, a link that only names a vehicle is stray
        shown = [card for card in shown if card.link.is_numbered or card.link.place in known]

    listings = {card.link.address: card.title for card in shown}
    by_place = {card.link.place: card.link.address for card in cards}
    # A site may give one advert two addresses, which then share its number.
    numbers = Counter(n for c in cards for n in set(places.identifiers(c.link.address)))
    for address, title in stated:
        place = places.identity(address)
        if place in by_place:
            if by_place[place] in listings:
                listings[by_place[place]] = listings[by_place[place]] or title
        elif (
            place not in document.identities
            and same_site(address, document.url)
            and not any(
                len(number) >= _SHORTEST_TELLING_NUMBER and numbers[number] == 1
                for number in places.identifiers(address)
            )
        ):
            by_place[place] = without_tracking(address)
            listings[by_place[place]] = title
    return listings
