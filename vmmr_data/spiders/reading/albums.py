"""Reads lists of photos out of JSON, however each photo's sizes are nested."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from vmmr_data.spiders.reading.document import Document
from vmmr_data.spiders.reading.pictures import may_be_photo
from vmmr_data.spiders.reading.sizes import ORIGINAL, PHOTO_FILE, Variant, largest, traits, variant
from vmmr_data.spiders.reading.words import split_words, topics

Photo = list[Variant]

_ADDRESS_WORDS = {"url", "uri", "src", "href", "path", "source", "location"}
_BLANK = re.compile(r"\{\w{1,12}\}(?:x\{\w{1,12}\})?")
_WITHOUT_SIZE = 700
"""A service that takes its size from the address may serve anything when asked for none."""
_MOST_VALUES = 80


@dataclass(frozen=True)
class Album:
    photos: list[Photo]
    origin: str
    is_named: bool = False
    """Whether its key says that it holds photos."""


def read_album(document: Document, value: Any, key: str, origin: str) -> Album:
    """`key` names `value`. Under one such as "images", an address needs no extension."""
    is_named = "photo" in topics(key)
    members = value if isinstance(value, list) else [value]
    members = _with_sizes_filled(document, members)
    photos = (_photo(document, member, key, is_named) for member in members)
    return Album([photo for photo in photos if photo], origin, is_named)


def _with_sizes_filled(document: Document, members: list[Any]) -> list[Any]:
    """Completes addresses such as /{size}/1.jpg in the way that the page shows the first."""
    first = _template(members[0]) if members else None
    if not first or not (blank := _BLANK.search(first)):
        return members
    before, after = first[: blank.start()], first[blank.end() :]
    shown = [node.attrs.get("src", "") for node in document.by_tag["img"][:_MOST_VALUES]]
    fitting = [variant(a) for a in map(document.address, shown) if a and before in a]
    fitting = [size for size in fitting if size.address.endswith(after)]
    if not (before and fitting):
        return members
    filling = largest(fitting).address.partition(before)[2].removesuffix(after)
    return [(_template(member) or "").replace(blank[0], filling) for member in members]


def _template(member: Any) -> str | None:
    values = islice(member.values(), _MOST_VALUES) if isinstance(member, dict) else [member]
    return next((v for v in values if isinstance(v, str) and "/" in v and _BLANK.search(v)), None)


def _photo(document: Document, member: Any, key: str, is_named: bool) -> Photo:
    photo: Photo = []
    pending: list[tuple[Any, str, Any]] = [(member, key, None)]
    for value, name, stated in pending:
        room = _MOST_VALUES - len(pending)
        if isinstance(value, str):
            if address := _address(document, value, name, is_named, value is member):
                photo.append(_sized(address, name, stated))
        elif isinstance(value, list):
            pending += [(inner, name, None) for inner in value[:room]]
        elif isinstance(value, dict) and "video" not in str(value.get("type"))[:20].lower():
            members = zip(range(room), value.items(), strict=False)
            pending += [(v, f"{name[-40:]} {k}", value.get("width")) for _, (k, v) in members]
    return photo


def _address(document: Document, text: str, name: str, is_named: bool, alone: bool) -> str | None:
    if len(text) > 2048 or ("/" not in text and (not alone or not is_named)) or "<" in text:
        return None
    host, slash, _ = text.partition("/")
    if slash and host.count(".") >= 2 and host.strip(".") == host and ":" not in host:
        text = f"//{text}"  # a host with no scheme
    if not PHOTO_FILE.search(text):
        last = name.rpartition(" ")[2]
        is_address = alone or _ADDRESS_WORDS.intersection(split_words(last)) or _key_width(last)
        if not (is_named and is_address and text.startswith(("http", "/"))):
            return None
    address = document.address(text)
    return address if address and "{" not in address and may_be_photo(document, address) else None


def _sized(address: str, name: str, stated: Any) -> Variant:
    hinted = _key_width(name)
    if isinstance(stated, int) and stated > 0 and not traits(address).width:
        is_own = _ADDRESS_WORDS.intersection(split_words(name.rpartition(" ")[2]))
        if is_own and not _key_width(name.rpartition(" ")[2]):
            return Variant(address, stated)
    return variant(address, hinted or (ORIGINAL if PHOTO_FILE.search(address) else _WITHOUT_SIZE))


def _key_width(name: str) -> int | None:
    """The width that a key such as "thumbnailUrl" or "large" suggests."""
    return traits("//key/" + "-".join(split_words(name[-80:]))).width
