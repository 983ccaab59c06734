"""Finds the address of a list's next page."""

import re
from collections.abc import Iterator

from vmmr_data.core.addresses import same_site, without_tracking
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.document import Document, Node, Region
from vmmr_data.spiders.reading.state import Entry
from vmmr_data.spiders.reading.words import split_words, topics

_ARROWS = (">", "›", "→", "❯", "»", ">>")
_PAGE_COUNTS = {"totalpages", "numberofpages", "pagecount", "lastpage", "numpages", "maxpages"}
_OFF = re.compile(r"(?<![\w:-])(?:[\w-]*[-_])?disabled(?![\w:-])")
_PAGE_OF = re.compile(r"(\d{1,5}) ?(?:/|of|von|van|de|di|sur|z|ze) ?(\d{1,5})$")


def next_page(document: Document, state: list[Entry]) -> str | None:
    controls = [node for node in document.nodes if _is_control(document, node)]
    current = _marked_number(document) or places.page_number(document.url) or 1
    ranked = [
        (rank, address)
        for node in controls
        if (address := _target(document, node))
        and (rank := _rank(document, node, address, current))
    ]
    if ranked:
        return max(ranked, key=lambda pair: pair[0])[1]
    buttons = [node for node in controls if node.tag != "link" and not node.link]
    for button in buttons:
        name, value = button.attrs.get("name", ""), button.attrs.get("value")
        if places.is_page_parameter(name) and value == str(current + 1):
            return with_page(document.url, current + 1, name)
    last = max(_counts(document, state), default=0)
    if current < last or any(_turns_page(document, button, current) for button in buttons):
        return with_page(document.url, current + 1)
    return None


def with_page(address: str, number: int, name: str | None = None) -> str:
    """The address with its page parameter, which is `page` unless it has another, set."""
    pairs = places.parameters(address)
    name = name or next(
        (n for n, v in pairs if places.is_page_parameter(n) and v.isdecimal()), "page"
    )
    kept = [f"{other}={value}" for other, value in pairs if other != name]
    return f"{address.partition('#')[0].partition('?')[0]}?{'&'.join([*kept, f'{name}={number}'])}"


def _is_control(document: Document, node: Node) -> bool:
    if not (node.link is node or node.tag in ("a", "button", "link")):
        return False
    if document.regions[node.index] in (Region.CARD, Region.OTHERS) and not _in_pager(node):
        return False
    return not any(
        "disabled" in n.attrs
        or n.attrs.get("aria-disabled") == "true"
        or _OFF.search(n.attrs.get("class", "")[:300])
        for n in node.lineage(1)
    )


def _target(document: Document, node: Node) -> str | None:
    written = node.attrs.get("href") if node.tag == "link" else node.attrs.get("hx-get")
    address = document.target(node) or document.address(written)
    is_here = address and without_tracking(address) == without_tracking(document.url)
    if not address or is_here or not same_site(address, document.url):
        return None
    return address


def _rank(document: Document, node: Node, address: str, current: int) -> int:
    """How sure it is that a link leads to the next page; 0 where it does not."""
    number = places.page_number(address)
    here = places.page_number(document.url)
    if number is not None and here is not None and number <= here:
        return 0
    follows = number == (current if here is None else here) + 1
    text = document.text(node)
    if "next" in node.attrs.get("rel", "").lower().split():
        return 8 + follows
    if node.tag == "link":
        return 0
    is_paging = number is not None or _in_pager(node)
    is_same_list = is_paging or places.is_same_list(document.url, address)
    if _says_next(node, text) and (is_same_list or len(text.split()) <= 1):
        return 4 + 2 * is_paging + follows
    if text == str(current + 1) and is_same_list:
        return 3
    if text in _ARROWS and (follows or number is None):
        return 2 if text in _ARROWS[:4] else 1
    return int(follows)


def _says_next(node: Node, text: str) -> bool:
    described = " ".join(node.attrs.get(name, "") for name in ("aria-label", "title", "alt"))
    said = topics(text if len(text) < 40 else "") | topics(described)
    said = said.union(*(n.marks for n in node.lineage(1)))
    return "next" in said and ("previous" not in said or "next" in topics(f"{text} {described}"))


def _in_pager(node: Node) -> bool:
    return any("pager" in n.marks | topics(n.attrs.get("aria-label", "")) for n in node.lineage(4))


def _turns_page(document: Document, button: Node, current: int) -> bool:
    """Whether a control that only a script can work would show the next page."""
    if any("gallery" in node.marks for node in button.lineage(3)):
        return False
    text = document.text(button)
    if button.attrs.get("data-page") == str(current + 1):
        return True
    if _in_pager(button):
        return text == str(current + 1) or _says_next(button, text)
    words = f"{text[:40]} {button.attrs.get('aria-label', '')}"
    if "next" in topics(text) and len(split_words(text[:40])) == 1:
        return True
    return "next" in topics(words) and (
        "page" in topics(words) or "load" in split_words(words[:80])
    )


def _marked_number(document: Document) -> int | None:
    """The page that the pager shows as open: marked as such, or the one number that is no link."""
    for at, text in enumerate(document.texts):
        owner = document.owners[at]
        if len(text) > 24 or not text.strip("[]| ")[-1:].isdecimal():
            continue
        if (found := _PAGE_OF.search(text)) and "page" in topics(text):
            return int(found[1])
        number = text.strip("[]| ")
        if number.isdecimal() and len(number) < 6:
            if _in_pager(owner) and any(_is_open(node) for node in owner.lineage(2)):
                return int(number)
            before = range(max(at - 2, 0), at)
            if not owner.link and any(
                document.owners[near].link and document.texts[near] == str(int(number) - 1)
                for near in before
            ):
                return int(number)
    return None


def _is_open(node: Node) -> bool:
    is_single = node.end_text - node.first_text <= 2
    return is_single and (
        "current" in node.marks or node.attrs.get("aria-current") in ("page", "true")
    )


def _counts(document: Document, state: list[Entry]) -> Iterator[int]:
    """How many pages the list says that it has."""
    for text in document.texts:
        if len(text) <= 24 and (found := _PAGE_OF.search(text)) and "page" in topics(text):
            yield int(found[2])
    for entry in state:
        if isinstance(entry.value, dict) and not entry.is_foreign:
            for key, value in entry.value.items():
                if isinstance(value, int) and key.lower().replace("_", "") in _PAGE_COUNTS:
                    yield value
