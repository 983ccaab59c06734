"""Finds the cards by which a page links to adverts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.document import HEADINGS, Document, Node, Region
from vmmr_data.spiders.reading.links import Link, links_away
from vmmr_data.spiders.reading.pictures import shows_picture
from vmmr_data.spiders.reading.titles import is_known, read_vehicle
from vmmr_data.spiders.reading.words import PRICE_OR_MILEAGE, YEAR, topics

_PLAUSIBLE, _CONVINCING = 3, 5
_MOST_NODES = 800
_MIXED_TOKEN = re.compile(r"\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{5,}\b", re.IGNORECASE)
_MOST_TEXT, _MOST_TEXT_ALONE, _MOST_TEXT_ON_ADVERT = 10_000, 2500, 300


@dataclass(frozen=True)
class Card:
    link: Link
    node: Node
    title: str | None
    score: int
    """Points for what an advert's card shows: a name, a price, a year, a photo, a number."""
    is_recommended: bool

    @property
    def is_convincing(self) -> bool:
        return self.score >= _CONVINCING


def find_cards(document: Document, subject: Node | None, names: Names) -> list[Card]:
    """One card an advert, in page order. None of them holds `subject`, the page's own heading."""
    groups = _grouped(links_away(document, subject, names))
    reader = _CardReader(document, subject, names)
    rated = [(cards, links) for links in groups if (cards := reader.cards(links))]
    rated.sort(key=lambda pair: _strength(pair[0]), reverse=True)
    chosen: dict[str, Card] = {}
    needed = 0
    for cards, links in rated:
        if chosen:  # what the better cards hold is no evidence for these
            cards = [card for card in reader.cards(links) if card.title]
        best = max((card.score for card in cards), default=0)
        if best >= needed:  # beside real cards, bare names are links to models or searches
            needed = max(needed, min(best, _CONVINCING))
            for card in cards:
                chosen.setdefault(card.link.place, card)
                reader.take(card.node)
    return sorted(chosen.values(), key=lambda card: card.node.index)


def _grouped(links: Iterable[Link]) -> list[list[Link]]:
    """By the shape of their addresses. Shapes that fill one grid, as /ford/1 and /kia/2, join."""
    by_shape = defaultdict(list)
    for link in links:
        by_shape[places.shape(link.address)].append(link)
    groups: defaultdict[object, list[Link]] = defaultdict(list)
    for shape, members in by_shape.items():
        members = _numbered_alike(members)
        main = max(members, key=lambda link: link.pull)
        groups[main.node.path, main.pull, main.is_numbered, shape[:2]] += members
    return [sorted(group, key=lambda link: link.node.index) for group in groups.values()]


def _numbered_alike(links: list[Link]) -> list[Link]:
    """A random id such as c8bb80ca may have too few digits to tell; its neighbours have enough."""
    votes = Counter[object]()
    for link in links:
        votes[link.node.path] += 1 if link.is_numbered else -1
    return [
        link._replace(is_numbered=True)
        if votes[link.node.path] > 0 and _MIXED_TOKEN.search(places.slug(link.address))
        else link
        for link in links
    ]


def _strength(cards: list[Card]) -> tuple[bool, int]:
    return any(c.is_convincing for c in cards), sum(c.score**2 + c.link.pull for c in cards)


class _CardReader:
    def __init__(self, document: Document, subject: Node | None, names: Names) -> None:
        self._document, self._subject, self._names = document, subject, names
        self._characters = [0, *accumulate(map(len, document.texts))]
        self._pictures = [0, *accumulate(map(shows_picture, document.nodes))]
        self._taken = bytearray(len(document.nodes))

    def take(self, card: Node) -> None:
        self._taken[card.index : card.end] = b"\1" * (card.end - card.index)

    def cards(self, links: list[Link]) -> list[Card]:
        """The cards of links with addresses of one shape, which bound each other."""
        places_by_path = defaultdict(set)
        runs: list[list[Link]] = []
        for link in links:
            if self._taken[link.node.index]:
                continue
            places_by_path[link.node.path].add(link.place)
            if not runs or runs[-1][0].place != link.place:
                runs.append([])
            runs[-1].append(link)
        cards = []
        for at, run in enumerate(runs):
            after = runs[at - 1][-1].node.index if at else -1
            before = runs[at + 1][0].node.index if at + 1 < len(runs) else len(self._document.nodes)
            is_repeated = any(len(places_by_path[link.node.path]) > 1 for link in run)
            link = max(run, key=lambda link: link.pull)
            node = self._extent(link, after, before, is_repeated)
            cards.append(self._card(run, link, node))
        # A sold car's card may lack a price and a name that we know; its neighbours vouch for it.
        good = [card for card in cards if card.score >= _PLAUSIBLE]
        if 2 * len(good) < len(cards):
            return good
        paths = {card.link.node.path for card in good if card.link.is_numbered}
        return [
            card
            for card in cards
            if card.score >= _PLAUSIBLE or (card.link.is_numbered and card.link.node.path in paths)
        ]

    def _extent(self, link: Link, after: int, before: int, is_repeated: bool) -> Node:
        """The largest element around a link that holds no other advert's."""
        card = link.node
        # A link with no twin on an advert's page must not claim the gallery or the facts.
        is_wary = self._subject is not None and not is_repeated
        most = _MOST_TEXT if is_repeated else _MOST_TEXT_ON_ADVERT if is_wary else _MOST_TEXT_ALONE
        for node in link.node.lineage(10):
            text = self._characters[node.end_text] - self._characters[node.first_text]
            if node.index <= after or node.end > before or node.holds(self._subject):
                break
            if node.end - node.index > _MOST_NODES or text > most or node.tag == "main":
                break
            if 1 in self._taken[node.index : node.end] or (
                is_wary and self._picture_count(node) > 1
            ):
                break
            card = node
        return card if link.pull > 1 or link.is_numbered or self._picture_count(card) else link.node

    def _card(self, run: list[Link], link: Link, node: Node) -> Card:
        text = self._document.text(node)
        title = self._title(run, node)
        parts = places.split(link.address)
        vehicle = read_vehicle(self._names, title or places.slug(link.address))
        is_named = vehicle is not None
        is_pictured = self._picture_count(node) > 0
        is_offered = "advert" in topics(f"{parts.path} {parts.query}") or any(
            "open" in topics(other.text) for other in run
        )
        score = (
            is_named
            + bool(vehicle and (vehicle.year or is_known(self._names, vehicle)))
            + 2 * bool(PRICE_OR_MILEAGE.search(text))
            + bool(YEAR.search(text))
            + is_pictured
            + link.is_numbered
            + 2 * (link.is_numbered and not is_named and (is_offered or is_pictured))
        )
        if not (is_named or link.is_numbered):
            score = min(score, _PLAUSIBLE if score >= 4 else 0)
        shortest = min(run, key=lambda other: len(other.address))
        is_recommended = self._document.regions[link.node.index] == Region.OTHERS
        return Card(link._replace(address=shortest.address), node, title, score, is_recommended)

    def _title(self, run: list[Link], card: Node) -> str | None:
        document = self._document
        inside = document.nodes[card.index : min(card.end, card.index + _MOST_NODES)]
        texts = list(map(document.text, [node for node in inside if node.tag in HEADINGS][:2]))
        texts += [link.text for link in run[:4] if link.node.end_text - link.node.first_text < 4]
        texts += document.texts[card.first_text : min(card.end_text, card.first_text + 6)]
        texts += [node.attrs["alt"] for node in inside if node.attrs.get("alt")][:2]
        texts.append(document.text(card)[:80])
        return next((text for text in texts if text and read_vehicle(self._names, text)), None)

    def _picture_count(self, node: Node) -> int:
        return self._pictures[node.end] - self._pictures[node.index]
