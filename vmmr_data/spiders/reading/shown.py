"""Picks the gallery out of the pictures that a page shows."""

import re
from collections import Counter, defaultdict
from urllib.parse import urlsplit

from vmmr_data.spiders.reading.albums import Album, Photo
from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.gallery import Gallery
from vmmr_data.spiders.reading.pictures import Picture, shown_pictures
from vmmr_data.spiders.reading.places import identifiers
from vmmr_data.spiders.reading.sizes import SMALL, largest, traits
from vmmr_data.spiders.reading.words import topics


def shown_album(
    document: Document, covers: list[Photo], model: str | None, heading: Node | None
) -> Album:
    """`covers` are photos known to be this vehicle's, such as the one it is shared with."""
    pictures = list(shown_pictures(document))
    known = Gallery(covers)
    sure = {p.node for p in pictures if known.find(p.variants)}
    captioned = {
        p.node for p in pictures if model and model.lower() in p.node.attrs.get("alt", "").lower()
    }
    families = defaultdict(list)
    for picture in pictures:
        families[_family(picture)].append(picture)
    cover_families = {traits(size.address).family for photo in covers for size in photo}

    numbers = set(identifiers(document.url))

    def weight(family: str) -> float:
        members = families[family]
        each = sum(
            1
            + bool(p.gallery)
            + 2 * (p.node in captioned)
            + 2 * bool(numbers.intersection(re.split(r"[\W_]", _address(p).lower())))
            + 0.2 * bool(heading and p.node.index > heading.index)
            - 0.5 * ("furniture" in topics(urlsplit(_address(p)).path))
            for p in members[:12]
        )
        return each * (4 if family in cover_families and "furniture" not in topics(family) else 1)

    if not families:
        return Album([], "pictures on the page")
    chosen = _of_this_advert(document, families[max(families, key=weight)])
    boxes = Counter(p.gallery for p in chosen if p.gallery)
    if boxes and boxes.total() > 1:
        # Beside a gallery, only the open photo counts: the last one before it.
        first = next(at for at, p in enumerate(chosen) if p.gallery)
        folders = Counter(_folder(p) for p in chosen if p.gallery)
        chosen = [
            p
            for at, p in enumerate(chosen)
            if p.gallery
            or p.node in sure | captioned
            or (_folder(p) in folders and (at == first - 1 or identifiers(_folder(p))))
        ]
    nodes = {p.node for p in chosen}
    slots = {_slot(p) for p in chosen if p.gallery}
    chosen = [
        p
        for p in pictures
        if p.node in nodes
        or _slot(p) in slots
        or (p.node in sure and (p.gallery or p.node in captioned))
    ]
    return Album(_merged(chosen), "pictures on the page")


def _merged(pictures: list[Picture]) -> list[Photo]:
    runs: defaultdict[tuple[int, str], list[Picture]] = defaultdict(list)
    for picture in pictures:
        runs[picture.node.path, _family(picture)].append(picture)
    longest_large = max((len(run) for run in runs.values() if not _is_strip(run)), default=0)
    gallery = Gallery()
    for run in runs.values():
        gallery.add(
            [p.variants for p in run], only_sizes=_is_strip(run) and len(run) <= longest_large
        )
    # Runs may interleave, as when every other slide has a caption's wrapper.
    order = {
        id(found): None for p in pictures if (found := gallery.find(p.variants, loosely=False))
    }
    photos = {id(photo): photo for photo in gallery.photos}
    return [photos[key] for key in order]


def _is_strip(run: list[Picture]) -> bool:
    """Whether these are thumbnails with no larger size, which may repeat the slides."""
    return len(run) > 1 and all(
        largest(p.variants).width <= SMALL or (p.is_thumbnail and len(p.variants) == 1) for p in run
    )


def _of_this_advert(document: Document, pictures: list[Picture]) -> list[Picture]:
    """Where photos are filed under the advert's number, those under another are another's."""
    for number in identifiers(document.url)[-2:]:
        filed = [p for p in pictures if number in _folder(p).lower().split("/")]
        if len(filed) > 1 and (len(number) > 2 or 2 * len(filed) >= len(pictures)):
            if len(number) > 2 or filed[0] is pictures[0]:
                return filed
    return pictures


def _address(picture: Picture) -> str:
    return largest(picture.variants).address


def _family(picture: Picture) -> str:
    return traits(_address(picture)).family


def _slot(picture: Picture) -> tuple[object, ...]:
    """Equal for the slides of one gallery that come from one host."""
    return picture.gallery, picture.node.path, _family(picture).partition("/")[0]


def _folder(picture: Picture) -> str:
    return urlsplit(_address(picture)).path.rpartition("/")[0]
