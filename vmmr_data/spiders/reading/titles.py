"""Finds the heading that names a page's vehicle, and keeps people out of titles."""

import re
from collections.abc import Callable, Iterable

from vmmr_data.core.names import Names, Vehicle
from vmmr_data.spiders.reading.document import HEADINGS, Document, Node
from vmmr_data.spiders.reading.places import identifiers, identity, slug
from vmmr_data.spiders.reading.words import YEAR, topics

_LONGEST_TITLE = 200
_MOST_HEADINGS = 40
_CONTACT = re.compile(
    r"(?:(?:\+|(?<![\w.,/])\(?0|\((?=\d{3}\)))\d(?:[ ()./-]{0,2}\d){7,14}"
    r"|(?<![\d.,])(?:(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}|\d{3}[ -]\d{3}[ -]\d{3}(?! \d{3}\b)"
    r"|\d{3}(?: \d\d){3}|\d{3}-\d{4}|\b\d{9,15}\b))(?!\d| ?(?:km|mi|kč|ft|zł|kr|€))"
    r"|(?<!\S)(?:[^\s@]+@\S+\.\w+|(?:https?://|www\.)\S+)",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"\||\s[-–—·•»/:]+\s|[!;]|['’]s\s|(?-i:\s(?:at|in|bei|von|chez|bij|en|w|v)\s)|"
    r"\b(?:for sale|(?:sold |offered |listed )?by|from|call|text|contact|ask for|tel|phone|mob|"
    r"whatsapp|seller|dealer|owner|kontakt|verkäufer|volejte|llamar?|appelez)\b",
    re.IGNORECASE,
)
_EDGE = " ,.:;-–—|(/"


def read_vehicle(names: Names, text: str) -> Vehicle | None:
    """The vehicle that a text names; a bare make or a business such as "Ford Centre" is none."""
    vehicle = names.read_title(text[:_LONGEST_TITLE])
    if vehicle.year and (vehicle.make or vehicle.model):
        return vehicle
    if not vehicle.model or "range" in topics(text):  # "Our models" is no Model S
        return None
    return None if "business" in topics(vehicle.model) else vehicle


def is_known(names: Names, vehicle: Vehicle | None) -> bool:
    """Whether it is a listed model, and not just any word after a make."""
    make, model = (vehicle.make, vehicle.model) if vehicle else (None, None)
    return bool(make and model and names.known_model(make, model))


def vehicle_headings(document: Document, names: Names) -> list[tuple[Node, Vehicle]]:
    """The main region's headings that name a vehicle and link nowhere else, by rank."""
    headings = [n for tag in HEADINGS[:4] for n in document.by_tag[tag] if document.is_main(n)]
    return [
        (node, vehicle)
        for node in headings[:_MOST_HEADINGS]
        if not _leads_away(document, node) and (vehicle := read_vehicle(names, document.text(node)))
    ]


def find_subject(document: Document, names: Names) -> Node | None:
    """The heading of the vehicle that the whole page is about, where there is no doubt of it."""
    headings = vehicle_headings(document, names)
    titled = read_vehicle(names, document.title) or read_vehicle(names, slug(document.url))
    is_numbered = bool(identifiers(document.url))
    fitting = []
    for node, vehicle in headings:
        is_repeated = any(n.path == node.path and v != vehicle for n, v in headings)
        is_titled = titled is not None and titled.model == vehicle.model
        if (node.tag == "h1" or is_titled or is_numbered) and (is_numbered or not is_repeated):
            fitting.append((not is_titled, node))
    return min(fitting, key=lambda pair: pair[0])[1] if fitting else None


def clean_title(text: str, names: Names, sellers: Iterable[str] = ()) -> str | None:
    """The part of a title that names the vehicle, without the seller or a way to reach them."""
    text = without_sellers(text[:_LONGEST_TITLE], sellers)
    unreachable = _CONTACT.sub(_keep_year, text)
    parts = [part for piece in _BREAK.split(unreachable) if (part := piece.strip(_EDGE))]
    if len(parts) < 2 and unreachable == text:
        return parts[0] if parts else None
    whole = names.read_title(" ".join(parts))
    if not (whole.make or whole.model):
        return parts[0] if parts and unreachable == text else None

    def names_it(run: str) -> bool:
        vehicle = names.read_title(run)
        return (vehicle.make, vehicle.model) == (whole.make, whole.model)

    is_split = any(names.known_make(part) == whole.make for part in parts[:16]) and whole.make
    if unreachable == text and not is_split and (part := _shortest_run(parts, names_it, 1)):
        if whole.year is None or str(whole.year) in part or str(whole.year) not in parts:
            return part
        return f"{part} {whole.year}"
    # The words beside a phone number are often a name, so only the vehicle's own are kept.
    named = [whole.year, *own_words(" ".join(parts), whole, names)]
    return " ".join(str(word) for word in named if word)


def without_sellers(text: str, sellers: Iterable[str]) -> str:
    for seller in sellers:
        if seller.casefold() in text.casefold():
            text = re.sub(rf"(?i)(?<!\w){re.escape(seller)}(?!\w)", "|", text)
    return text


def has_contact(text: str) -> bool:
    return bool(_CONTACT.search(text))


def own_words(title: str, vehicle: Vehicle, names: Names) -> tuple[str | None, str | None]:
    """The make and model as a title spells them: "VW" for Volkswagen, "320d" for 3 Series."""
    words = [word.strip(",()") for word in title.split()[:16]]
    make = vehicle.make and _shortest_run(
        words, lambda run: names.known_make(run) == vehicle.make, 3
    )
    model = vehicle.model and (
        _shortest_run(words, lambda run: run.casefold() == str(vehicle.model).casefold(), 4)
        or _shortest_run(
            words, lambda run: names.resolve(make=vehicle.make, model=run).model == vehicle.model, 3
        )
    )
    return make or vehicle.make, model or vehicle.model


def _keep_year(contact: re.Match[str]) -> str:
    """A year right after a phone number looks like more of it."""
    last = contact[0].rpartition(" ")[2]
    return f"| {last}" if YEAR.fullmatch(last) and len(contact[0]) > 14 else "|"


def _shortest_run(parts: list[str], fits: Callable[[str], bool], longest: int) -> str | None:
    parts = parts[:16]
    runs = (
        " ".join(parts[start : start + length])
        for length in range(1, longest + 1)
        for start in range(len(parts) - length + 1)
    )
    return next(filter(fits, runs), None)


def _leads_away(document: Document, heading: Node) -> bool:
    inside = document.nodes[heading.index : min(heading.end, heading.index + 4)]
    return any(
        node.link
        and node.link.end_text - node.link.first_text >= heading.end_text - heading.first_text
        and (target := document.target(node.link))
        and identity(target) not in document.identities
        for node in inside
    )
