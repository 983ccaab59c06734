"""Finds the data that a page embeds for its own scripts, and lists every object in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import islice
from typing import Any
from urllib.parse import unquote

from vmmr_data.spiders.reading.document import Document
from vmmr_data.spiders.reading.literals import flight_rows, parse_json, parse_script, unflatten
from vmmr_data.spiders.reading.sizes import PHOTO_FILE
from vmmr_data.spiders.reading.words import topics

_FLIGHT_CALL = "self.__next_f.push("
_WORTH_PARSING = re.compile(
    r"[mM](?:ake|odel|ar[ckq])|[bB]rand|[iI]mage|[pP]hoto|[pP]age|[pP]rice|\.(?:jpe?g|JPE?G|webp|png)"
)
_ADDRESS_BREAK = re.compile(r"[|;\s]|,(?=https?:|/|\s|$)|(?<=\.jpg),")
_TEXT_KEYS = (
    "title", "name", "label", "localized", "formatted", "displayName", "text", "value", "@value",
    "nombre", "nome", "nom", "naam", "nazev", "nazwa",
)  # fmt: skip
_FOREIGN_TOPICS = frozenset(("others", "seller", "editorial", "not_a_photo"))
_ISLAND = "attribute props"
"""Where Astro writes each value as [its type, the value]."""
_DEEPEST = 100
_MOST_ENTRIES = 200_000


@dataclass(slots=True, eq=False, repr=False)
class Entry:
    """An object or an array in embedded data."""

    value: Any
    key: str
    """The name that it, or the array that it lies in, has."""
    parent: "Entry | None"
    origin: str
    is_foreign: bool = False
    """Whether it lies under a key such as "similarCars" or "dealer"."""
    depth: int = 0

    def lineage(self, steps: int) -> Iterator["Entry"]:
        entry: Entry | None = self
        while entry and steps >= 0:
            yield entry
            entry, steps = entry.parent, steps - 1


def embedded_state(document: Document) -> list[Entry]:
    found = (entry for origin, data in _sources(document) for entry in entries(data, origin))
    return list(islice(found, _MOST_ENTRIES))


def entries(data: Any, origin: str) -> Iterator[Entry]:
    """Each object and array once, parents first. Packed values are unpacked in place."""
    stack = [Entry(data, "", None, origin)] if isinstance(data, dict | list) else []
    seen: dict[int, Entry] = {}
    while stack:
        entry = stack.pop()
        if seen.setdefault(id(entry.value), entry) is not entry or entry.depth > _DEEPEST:
            continue
        yield entry
        is_object = isinstance(entry.value, dict)
        children = []
        for place, value in entry.value.items() if is_object else enumerate(entry.value):
            key = str(place) if is_object else entry.key
            value = entry.value[place] = _unwrapped(value, entry)
            if value and isinstance(value, dict | list):
                is_foreign = entry.is_foreign or _is_foreign(key)
                children.append(Entry(value, key, entry, origin, is_foreign, entry.depth + 1))
        stack += reversed(children)


def plain_text(value: Any) -> str | None:
    """The words of a value, which may be wrapped as {"name": ...} or in an array."""
    for _ in range(4):
        if isinstance(value, list):
            value = value[0] if value else None
        elif isinstance(value, dict):
            value = next((value[key] for key in _TEXT_KEYS if value.get(key)), None)
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    return " ".join(unescape(str(value)[:300]).split()) or None


def _unwrapped(value: Any, holder: Entry) -> Any:
    if isinstance(value, str):
        is_json = value.startswith(('{"', '[{"', '["'))
        return (parse_json(value) if is_json else _joined_photos(value)) or value
    if isinstance(value, dict) and isinstance(name := value.get("__ref"), str):  # a GraphQL cache
        stores = (outer.value for outer in holder.lineage(8) if isinstance(outer.value, dict))
        return next((store[name] for store in stores if name in store), None)
    is_typed = holder.origin == _ISLAND and isinstance(value, list) and value[:1] in ([0], [1])
    return value[-1] if is_typed else value


def _joined_photos(text: str) -> list[str] | None:
    """The addresses in a string such as "/1.jpg|/2.jpg"."""
    if text.count(".") < 2 or not PHOTO_FILE.search(text):
        return None
    parts = [part for part in _ADDRESS_BREAK.split(text) if part]
    return parts if len(parts) > 1 and all(map(PHOTO_FILE.search, parts)) else None


def _is_foreign(key: str) -> bool:
    mentioned = topics(key)
    return not mentioned.isdisjoint(_FOREIGN_TOPICS) and (
        "others" in mentioned or "advert" not in mentioned  # "dealerVehicle" is the vehicle
    )


def _sources(document: Document) -> Iterator[tuple[str, Any]]:
    flight = []
    for script in document.by_tag["script"]:
        text, name = script.source.strip(), script.attrs.get("id")
        if text.startswith(_FLIGHT_CALL):
            match parse_json(text.removeprefix(_FLIGHT_CALL).rstrip(");")):
                case [1, str(chunk)]:
                    flight.append(chunk)
        elif "ld+json" not in script.attrs.get("type", "") and _WORTH_PARSING.search(text):
            if text.startswith("{&q;"):  # as Angular before version 16 escapes it
                text = text.replace("&q;", '"').replace("&s;", "'").replace("&a;", "&")
            data = parse_script(unquote(text) if text.startswith("%7B") else text)
            if name == "__NUXT_DATA__" and isinstance(data, list):
                data = unflatten(data)
            yield f"script#{name[:40]}" if name else "script", data
    yield "flight data", list(flight_rows("".join(flight)))
    for node in document.nodes:
        if node.attrs and document.is_main(node):
            for name, value in node.attrs.items():
                is_data = value.startswith(("{", "[")) or name in ("x-data", "ng-init")
                if is_data and _WORTH_PARSING.search(name + value):
                    yield f"attribute {name[:40]}", {name: parse_script(value)}
                elif node.tag != "img" and (photos := _joined_photos(value)):
                    yield f"attribute {name[:40]}", {name: photos}
