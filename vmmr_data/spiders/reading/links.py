"""Lists the links of a page that might lead to an advert, or else to the stock."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from vmmr_data.core.addresses import same_site, without_tracking
from vmmr_data.core.names import Names
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.document import HEADINGS, Document, Node, Region
from vmmr_data.spiders.reading.pictures import is_gallery_link, shows_picture
from vmmr_data.spiders.reading.sizes import OTHER_FILE, PHOTO_FILE
from vmmr_data.spiders.reading.titles import read_vehicle
from vmmr_data.spiders.reading.words import split_words, topics

MOST_LEADS = 6

_ELSEWHERE = frozenset(("utility", "editorial", "seller"))


class Link(NamedTuple):
    node: Node
    address: str
    place: str
    """The identity of the address."""
    text: str
    is_numbered: bool
    pull: int
    """How plainly it is a card's main link: around the photo, in the heading, with the name."""


def links_away(document: Document, subject: Node | None, names: Names) -> Iterator[Link]:
    """The links outside the menus that could be those of a card."""
    own_folders = set(places.split(document.url).path.split("/"))
    for node, address in _site_links(document):
        is_in_menu = document.regions[node.index] == Region.CHROME
        is_above = document.url.startswith(address.rstrip("/") + "/")  # as a breadcrumb is
        if is_in_menu or is_above or _is_elsewhere(address, own_folders, names):
            continue
        text = (
            document.text(node)[:200] or node.attrs.get("aria-label") or node.attrs.get("title", "")
        )
        mentioned = topics(text) if len(text) < 30 else frozenset()
        turns_page = (
            text.isdecimal() and len(text) < 4 and places.is_same_list(document.url, address)
        )
        if subject and not text and is_gallery_link(document, node, address):
            continue
        # "Show more" opens an advert where the address numbers one.
        opens = "open" in mentioned and places.identifiers(address)
        steps = mentioned & {"next", "previous"} or "next" in node.attrs.get("rel", "")
        if turns_page or (steps and not opens):
            continue
        vehicle = read_vehicle(names, text)
        inside = document.nodes[node.index : min(node.end, node.index + 30)]
        # In /bmw/320 the number is the model.
        spelt = text.lower().split() if vehicle else []
        is_numbered = any(n not in spelt or len(n) > 4 for n in places.identifiers(address))
        pull = (
            2 * any(map(shows_picture, inside))
            + 2 * any(n.tag in HEADINGS for n in (*inside, *node.lineage(2)))
            + 2 * ("open" in mentioned)
            + (bool(vehicle) + bool(vehicle and vehicle.year))
        )
        if pull or is_numbered or not text:
            place = places.identity(address)
            yield Link(node, without_tracking(address), place, text, is_numbered, pull)


def find_leads(document: Document, names: Names, *, only_plain: bool = False) -> list[str]:
    """The links likeliest to lead to the stock, best first."""
    scores: dict[str, float] = {}
    for node, address in _site_links(document):
        parts = places.split(address)
        text = document.text(node)[:60] or node.attrs.get("title", "")
        said, named = topics(text), topics(unquote(parts.path + " " + parts.query))
        score = sum(3 * ("stock" in t) + 2 * ("vehicles" in t) for t in (said, named))
        if not only_plain and not score:
            score = bool(names.known_make(text.strip("0123456789() "))) or "advert" in said | named
        if score and not (said | named) & {"utility", "editorial"}:
            address = without_tracking(address)
            # The whole stock has a shorter address than a part of it.
            narrowing = (
                0.6 * parts.path.strip("/").count("/") + bool(parts.query) + len(address) / 500
            )
            scores[address] = max(scores.get(address, -99), score - narrowing)
    frames = [n for tag in ("iframe", "frame") for n in document.by_tag[tag]]
    for frame in filter(None, (document.address(n.attrs.get("src")) for n in frames)):
        if same_site(frame, document.url):
            scores.setdefault(frame, 1)
    return sorted(scores, key=lambda address: -scores[address])[:MOST_LEADS]


def _site_links(document: Document) -> Iterator[tuple[Node, str]]:
    """Each link to another page of the same site."""
    for node in document.nodes:
        if node.link is node and (address := document.target(node)):
            path = places.split(address).path
            is_file = PHOTO_FILE.search(path) or (OTHER_FILE.search(path) and ".htm" not in path)
            is_away = places.identity(address) not in document.identities
            if is_away and not is_file and same_site(address, document.url):
                yield node, address


def _is_elsewhere(address: str, own_folders: set[str], names: Names) -> bool:
    """Whether a part of the address says that it is no advert: /blog/..., /contact?car=17."""
    parts = places.split(address)
    if not parts.path.strip("/") and not parts.query:
        return True
    segments = parts.path.strip("/").split("/")[:8]
    for at, segment in enumerate(segments):
        mentioned = topics(segment) & _ELSEWHERE
        is_above = len(segments) > at + 2 or segment in own_folders
        if not mentioned or (mentioned == {"seller"} and is_above):
            continue  # an advert may lie under its dealer
        # An advert's slug may say "finance available".
        if len(split_words(segment)) <= 2 or not read_vehicle(names, segment.replace("-", " ")):
            return True
    query = places.parameters(address)[:3]
    return any("utility" in topics(f"{name} {value}") for name, value in query)
