"""Reads label and value pairs out of the visible page, whatever markup holds them."""

import re
from collections.abc import Iterator

from vmmr_data.spiders.reading.claims import Claim
from vmmr_data.spiders.reading.document import CONTROL, HEADINGS, Document, Node
from vmmr_data.spiders.reading.words import label, topics

_PAIR_BREAK = re.compile(r"[|•·;]|[,.] ")
_COLON = re.compile(r":| [-–] |(?<=#)")
_LONGEST_PIECE = 600
_LABELLING = ("title", "aria-label", "data-label", "data-title", "alt")
_BY_NAME = ("make", "model", "year", "color", "body", "vin", "listing_id", "seller")
_SECTION_HEADS = (*HEADINGS, "caption", "legend", "summary")
_WIDEST_TABLE = 30


def labelled_claims(document: Document) -> Iterator[Claim]:
    """From definition lists, tables, tiles, and lines such as "Colour: red"."""
    for at, piece in enumerate(document.texts):
        if len(piece) > _LONGEST_PIECE or not document.is_main(document.owners[at]):
            continue
        if field := label(piece):
            value = _value_across(document, at) or _value_beside(document, at)
            if value and not label(value) and not (field == "color" and _is_inside(document, at)):
                yield _claim(field, piece, value)
        elif not _COLON.search(piece):
            for part in _PAIR_BREAK.split(piece) if len(piece) < 100 else []:
                yield from _run_together(part, document.owners[at])
        else:
            for part in _PAIR_BREAK.split(piece):
                name, *rest = _COLON.split(part, maxsplit=1)
                if rest and (field := label(name)) and (value := rest[0].strip(" :.")):
                    yield _claim(field, name, value)


def _is_inside(document: Document, at: int) -> bool:
    """Whether the heading just above says that this part of the page is about the interior."""
    for near in reversed(range(max(at - 8, 0), at)):
        if any(node.tag in _SECTION_HEADS for node in document.owners[near].lineage(1)):
            text = document.texts[near]
            return len(text.split()) == 1 and "interior" in topics(text)
    return False


def _claim(field: str, name: str, value: str) -> Claim:
    if field == "paint" and "/" in name:  # "Exterior/Interior: Red / Black"
        value = value.partition("/")[0]
    return Claim(field, value.lstrip(":#-– ").strip(), f'label "{name.strip(": ")}"')


def _run_together(piece: str, owner: Node) -> Iterator[Claim]:
    """From a short item with no punctuation: "Year 2016", "Silver exterior color"."""
    words = piece.split() if len(piece) < 50 and not owner.link else []
    for at in range(1, len(words) if len(words) < 7 else 0):
        start, end = " ".join(words[:at]), " ".join(words[at:])
        for name, value in ((start, end), (end, start)):
            field = label(name)
            # "Silver exterior" is not the value of "color", nor "Black interior".
            if field == "color" and not label(value.rpartition(" ")[2]):
                yield Claim("paint", value, f'label "{name}"')
            elif field in ("year", "registration", "vin") and value == words[-1]:
                yield Claim(field, value, f'label "{name}"')


def marked_claims(document: Document) -> Iterator[Claim]:
    """From markup that names its content: class="make", data-make="Ford", an icon titled "Year"."""
    for node in document.nodes:
        if not node.attrs or not document.is_main(node) or node.tag in ("input", "select", "meta"):
            continue
        for name, value in node.attrs.items():
            if name.startswith("data-") and (field := label(name[5:])) in _BY_NAME:
                if field != "listing_id" or name != "data-ref":
                    yield Claim(str(field), value[:100].strip(), f"attribute {name}")
            elif name in _LABELLING and (field := label(value)):
                is_icon = node.first_text == node.end_text and node.parent
                holder = node.parent if is_icon and node.parent else node
                if text := _short_text(document, holder):
                    yield Claim(field, text, f'{name} "{value}"')
            elif name in ("class", "id"):
                for word in value.split()[:4]:
                    field = label(word)
                    if field in ("make", "model", "year", "color", "vin", "seller") and (
                        text := _short_text(document, node)
                    ):
                        yield Claim(str(field), text, f'{name} "{word}"')


def _short_text(document: Document, node: Node) -> str | None:
    if node.end_text - node.first_text != 1:
        return None
    text = document.texts[node.first_text]
    return None if text == CONTROL or len(text) > 60 or ":" in text or label(text) else text


def _value_across(document: Document, at: int) -> str | None:
    """Where one block holds all the labels and the next one their values, in the same order."""
    block = next((n for n in document.owners[at].lineage(6) if n.end_text - n.first_text > 1), None)
    if not (block and block.parent) or block.end_text - block.first_text > _WIDEST_TABLE:
        return None
    labels = document.texts[block.first_text : block.end_text]
    end = block.end_text + len(labels)
    if 3 * sum(bool(label(text)) or text.endswith(":") for text in labels) < 2 * len(labels):
        return None
    if end > len(document.texts) or any(map(label, document.texts[block.end_text : end])):
        return None
    around = document.owners[block.end_text].lineage(6)
    is_twin = any((n.first_text, n.end_text) == (block.end_text, end) for n in around)
    return document.texts[at + len(labels)] if is_twin else None


def _value_beside(document: Document, at: int) -> str | None:
    owner = document.owners[at]
    cell = _label_cell(owner, at)
    if cell and (below := _cell_below(document, cell)):
        return _value_in(document, below)
    holder = cell.parent if cell else owner
    if holder is None:
        return None
    if cell and cell.end < holder.end and cell.tag in ("dt", "th", "td"):
        beside = document.nodes[cell.end]
        if document.text(beside) != ":":
            return _value_in(document, beside)
    if at > holder.first_text and _has_values_first(document, holder):
        return document.texts[at - 1]
    following = at + 1
    while following < min(holder.end_text, at + 3) and not document.texts[following].strip(":#*"):
        following += 1
    if following >= holder.end_text:
        return None
    block = next((n for n in document.owners[following].lineage(6) if n.parent is holder), None)
    if block and document.owners[following] is not holder:
        return _value_in(document, block)
    text = document.texts[following]
    return None if text == CONTROL else _PAIR_BREAK.split(text[:200], maxsplit=1)[0].strip()


def _has_values_first(document: Document, holder: Node) -> bool:
    """Whether it is a tile, or a row of them, with each value above its label."""
    first, end = holder.first_text, holder.end_text
    if (end - first) % 2 or end - first > _WIDEST_TABLE or label(document.texts[first]):
        return False
    is_regular = len({owner.tag for owner in document.owners[first:end:2]}) == 1
    return is_regular and all(
        label(text) and not text.endswith(":") for text in document.texts[first + 1 : end : 2]
    )


def _label_cell(owner: Node, at: int) -> Node | None:
    """The outermost element that holds the label and no other text."""
    cell = None
    for node in owner.lineage(6):
        if (node.first_text, node.end_text) != (at, at + 1):
            break
        cell = node
        if node.tag in ("dt", "th", "td"):
            break
    return cell


def _value_in(document: Document, node: Node) -> str | None:
    """None for a form's field or a list of choices, as a search filter has."""
    pieces = document.texts[node.first_text : min(node.end_text, node.first_text + 5)]
    inside = document.nodes[node.index : min(node.end, node.index + 30)]
    choices = max(sum(n.tag == tag for n in inside) for tag in ("a", "li", "label"))
    if not pieces or CONTROL in pieces or choices > 1 or (len(pieces) > 1 and label(pieces[0])):
        return None
    return pieces[0] if len(pieces) > 3 else " ".join(pieces)


def _cell_below(document: Document, cell: Node) -> Node | None:
    """The value's cell where the labels head the columns of a table with one row of values."""
    row = cell.parent
    if cell.tag not in ("th", "td") or row is None:
        return None
    heads = _cells(document, row)
    if cell not in heads or len(heads) < 2:
        return None
    if not all(n.tag == "th" for n in heads) and not all(label(document.text(n)) for n in heads):
        return None
    below = next((n for n in document.nodes[row.end : row.end + 3] if n.tag == "tr"), None)
    values = _cells(document, below) if below else []
    return values[heads.index(cell)] if len(values) == len(heads) else None


def _cells(document: Document, row: Node) -> list[Node]:
    cells: list[Node] = []
    index = row.index + 1
    while index < row.end and len(cells) < _WIDEST_TABLE:
        cells.append(document.nodes[index])
        index = cells[-1].end
    return cells
