"""Reads what a page states with no label and under no heading."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice

from vmmr_data.core.names import Names, Vehicle
from vmmr_data.spiders.reading.claims import Claim
from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.pictures import shows_picture
from vmmr_data.spiders.reading.titles import is_known, read_vehicle
from vmmr_data.spiders.reading.words import MILEAGE, YEAR, label

_ITEM_BREAK = re.compile(r"[|•·;]|, | [-–/] ")
_DATE = re.compile(rf"(?:\d\d?[./-])?{YEAR.pattern}(?: ?\(.{{1,12}}\))?")
_MOST_ITEMS = 12
_MOST_TITLES = 3


def summary_claims(document: Document, names: Names) -> Iterator[Claim]:
    """From the first row of bare facts with a mileage, as in "2018 | 34,000 miles | Red"."""
    rows: defaultdict[Node | None, list[str]] = defaultdict(list)
    for at, piece in _short_texts(document):
        items = [item.strip() for item in _ITEM_BREAK.split(piece)]
        around = document.owners[at].lineage(4)
        row = next((n for n in around if len(items) > 1 or n.end_text - n.first_text > 1), None)
        rows[row] += items
    for row, items in rows.items():
        if row and len(items) <= _MOST_ITEMS and any(map(MILEAGE.fullmatch, items)):
            if any(label(item) or item.endswith(":") for item in items):
                continue  # where values have labels, a date may be that of the next inspection
            dates = [item for item in items if _DATE.fullmatch(item)]
            if len(dates) == 1:
                yield Claim("bare_year", dates[0], "summary line")
            colors = (item for item in items if item.isalpha() and names.color(item))
            yield from (Claim("paint", color, "summary line") for color in colors)
            return


def split_title(document: Document, names: Names) -> Iterator[Claim]:
    """From a heading that is only the make, with the model right after it."""
    for node in (*document.by_tag["h1"][:2], *document.by_tag["h2"][:4]):
        if document.is_main(node) and not node.link and names.known_make(document.text(node)):
            text = " ".join(
                [document.text(node), *document.texts[node.end_text : node.end_text + 1]]
            )
            if is_known(names, read_vehicle(names, text)):
                yield Claim("title", text[:200], node.tag)


def bold_titles(document: Document) -> Iterator[Claim]:
    """Hand-written pages may head an advert with any large or bold text."""
    for tag in ("h1", "h2", "caption", "big", "font", "b", "strong"):
        nodes = [n for n in document.by_tag[tag][:20] if document.is_main(n) and not n.link]
        for node in nodes[:_MOST_TITLES]:
            if len(text := document.text(node)) < 100:
                yield Claim("title", text, tag)


def text_title(document: Document, names: Names) -> Iterator[Claim]:
    """The first line that names a known vehicle, where only a style sheet makes it a heading."""
    for at, _ in islice(_vehicle_lines(document, names), 1):
        yield Claim("title", document.texts[at], "text")


def unlinked_cards(document: Document, subject: Node | None, names: Names) -> list[Node]:
    """Like blocks that each picture and name another vehicle, though they lead nowhere."""
    pictures = [0, *accumulate(map(shows_picture, document.nodes))]
    grids: defaultdict[int, dict[Node, Vehicle]] = defaultdict(dict)
    for at, vehicle in _vehicle_lines(document, names):
        around = document.owners[at].lineage(5)
        block = next((n for n in around if pictures[n.end] > pictures[n.index]), None)
        if block and not block.holds(subject):
            grids[block.path].setdefault(block, vehicle)
    return [
        block
        for grid in grids.values()
        if len({v.model for v in grid.values()}) > 1 or len({v.year for v in grid.values()}) > 2
        for block in grid
    ]


def _vehicle_lines(document: Document, names: Names) -> Iterator[tuple[int, Vehicle]]:
    for at, piece in _short_texts(document):
        first = piece.lstrip("0123456789 ").split()[:2]
        has_make = any(names.known_make(" ".join(first[:length])) for length in (1, 2))
        if has_make and is_known(names, vehicle := names.read_title(piece)):
            yield at, vehicle


def _short_texts(document: Document) -> Iterator[tuple[int, str]]:
    for at, (piece, owner) in enumerate(zip(document.texts, document.owners, strict=True)):
        if len(piece) < 100 and document.is_main(owner) and not owner.link:
            yield at, piece
