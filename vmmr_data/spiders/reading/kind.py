"""Decides whether a page's signs of being an advert outweigh its look of being something else."""

from itertools import pairwise

from vmmr_data.core.addresses import without_tracking
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.advert import Sources
from vmmr_data.spiders.reading.cards import Card
from vmmr_data.spiders.reading.document import Document
from vmmr_data.spiders.reading.pages import DetailPage, ListPage
from vmmr_data.spiders.reading.titles import is_known
from vmmr_data.spiders.reading.words import YEAR, topics

# The signs that a page needs: when nothing speaks against it, when it links to other adverts, and
# when it looks like a home page, an article or a page of results.
_ALONE, _BESIDE_CARDS, _AGAINST_APPEARANCES = 3, 5, 7
_LONG_LIST = 13


def is_advert(
    sources: Sources, cards: list[Card], advert: DetailPage, signs: int, listed: ListPage
) -> bool:
    """`advert` and `listed` are the page read as each kind."""
    document, names = sources.document, sources.names
    folders = places.split(document.url).path.split("/")[1:3]
    is_article = any("editorial" in topics(name) for name in folders if len(name) < 12)
    others = len(listed.listings) - sum(card.is_recommended for card in cards)
    numbers, shape = places.identifiers(document.url), places.shape(document.url)
    if sources.state.has_results() and not (numbers or sources.subject or advert.year):
        return False  # a search that a script has yet to draw
    if others <= 0:
        return signs >= (_AGAINST_APPEARANCES if is_article or is_home(document.url) else _ALONE)
    if is_home(document.url) or _counts_results(document, advert.model):
        return False

    own = names.resolve(make=advert.make, model=advert.model, year=advert.year)
    vehicles = [names.read_title(card.title or "") for card in cards]
    if own in vehicles and not sources.subject and not numbers:
        return False  # its data describes one of its cards
    is_one_of_them = numbers and any(places.shape(other) == shape for other in listed.listings)
    # A list that is headed by a model shows that model; a strip of other cars does not.
    differ = sum(vehicle.model not in (None, own.model) for vehicle in vehicles)
    is_strip = is_known(names, own) and len(advert.photos) > 1 and 2 * differ > len(listed.listings)
    if (is_one_of_them or is_strip) and sources.subject and not is_article:
        return signs >= _ALONE
    is_paged = listed.next_page and places.page_number(listed.next_page) is not None
    if is_paged or others >= _LONG_LIST:
        # Filters and data about the first result give a page of results signs, but no gallery.
        is_particular = any(len(n) > 3 for n in numbers) or (advert.year and len(advert.photos) > 2)
        return bool(is_particular) and signs >= _AGAINST_APPEARANCES
    return signs >= (_AGAINST_APPEARANCES if is_article else _BESIDE_CARDS)


def is_home(url: str) -> bool:
    """Whether the address is the site's root, or a language's as in /en/."""
    parts = places.split(without_tracking(url))
    name = parts.path.strip("/").partition(".")[0].lower()
    is_short = len(name) <= 2 and not any(map(str.isdigit, name))
    return not parts.query and (is_short or name in ("index", "home", "default"))


def _counts_results(document: Document, model: str | None) -> bool:
    """Whether the page is headed as in "214 used Ford Focus"."""
    headings = (document.text(node).split()[:12] for node in document.by_tag["h1"][:2])
    return any(
        number[-1].isdecimal() and not YEAR.fullmatch(number) and "results" in topics(word)
        for words in headings
        for number, word in pairwise(words[:3] if model else words)
        if number not in (model or "").split()
    )
