"""Picks the gallery out of the pictures that a page shows."""

import re
from collections import Counter, defaultdict
from urllib.parse import urlsplit

from vmmr_data.spiders.reading.albums import Album, Photo
from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.gallery import Gallery
from vmmr_data.spiders.reading.pictures import Picture, names_model, shown_pictures
from vmmr_data.spiders.reading.places import identifiers
from vmmr_data.spiders.reading.sizes import SMALL, largest, traits
from vmmr_data.spiders.reading.words import topics

_SHORTEST_UNNAMED_GALLERY = 4
_OVERLAY_REPEATS = 4
"""A picture that so many slides have lies over them, as a dealer's frame does."""


def shown_album(
    document: Document, covers: list[Photo], model: str | None, heading: Node | None
) -> Album:
    """`covers` are photos known to be this vehicle's, such as the one it is shared with."""
    pictures = list(shown_pictures(document, model))
    known = Gallery(covers)
    sure = {p.node for p in pictures if known.find(p.variants)}
    captioned = {p.node for p in pictures if names_model(p.node, model)}
    numbers = identifiers(document.url)[-2:]
    cover_families = {traits(size.address).family for photo in covers for size in photo}
    families = defaultdict(list)
    for picture in pictures:
        families[_family(picture)].append(picture)

    def weight(family: str) -> float:
        total = sum(
            1
            + bool(p.gallery)
            + 2 * (p.node in captioned)
            + 2 * any(number in re.split(r"[\W_]", _address(p).lower()) for number in numbers)
            + 0.2 * bool(heading and p.node.index > heading.index)
            - 0.5 * ("furniture" in topics(urlsplit(_address(p)).path))
            for p in families[family][:12]
        )
        return total * (4 if family in cover_families and "furniture" not in topics(family) else 1)

    chosen = _filed_under(numbers, families[max(families, key=weight, default="")])
    chosen = _in_gallery(chosen, sure | captioned)
    nodes = {p.node for p in chosen} | (sure & captioned)
    slots = {_slot(p) for p in chosen if p.gallery}
    times = Counter(map(_address, pictures))
    chosen = [
        p
        for p in pictures
        if p.node in nodes
        or (_slot(p) in slots and times[_address(p)] < _OVERLAY_REPEATS)
        or (p.gallery and p.node in sure)
    ]
    return Album(_merged(chosen), "pictures on the page")


def _filed_under(numbers: list[str], pictures: list[Picture]) -> list[Picture]:
    """Where photos are filed under the advert's number, those under another are another's."""
    for number in numbers:
        filed = [p for p in pictures if number in _folder(p).lower().split("/")]
        # A short number may be a photo's own, or a month's, by chance.
        if len(filed) > 1 and (
            len(number) > 2 or (filed[0] is pictures[0] and 2 * len(filed) >= len(pictures))
        ):
            pictures = filed
    return pictures


def _in_gallery(pictures: list[Picture], vouched: set[Node]) -> list[Picture]:
    """Leaves out the site's other pictures from the same store as the gallery's."""
    inside = [p for p in pictures if p.gallery]
    is_named = len(inside) > 1
    if not is_named:
        inside = max(_runs(pictures), key=len, default=[])
        if len(inside) < _SHORTEST_UNNAMED_GALLERY:
            return pictures
    kept = vouched | {p.node for p in inside}
    folders = {_folder(p) for p in inside}
    has_png = any(map(_is_png, inside))
    start, end = inside[0].node.index, inside[-1].node.index
    cover = next((p for p in reversed(pictures) if p.node.index < start), None)

    def belongs(picture: Picture) -> bool:
        folder = _folder(picture)
        if _is_png(picture) and not has_png:
            return False
        if is_named:
            return folder in folders and (picture is cover or bool(identifiers(folder)))
        return folder in folders or picture is cover or start < picture.node.index < end

    gallery = Gallery([p.variants for p in inside])
    return [p for p in pictures if p.node in kept or belongs(p) or gallery.find(p.variants)]


def _merged(pictures: list[Picture]) -> list[Photo]:
    runs = _runs(pictures)
    slides = max((len(run) for run in runs if not _is_strip(run)), default=0)
    gallery = Gallery()
    for run in runs:
        gallery.add([p.variants for p in run], only_sizes=_is_strip(run) and len(run) <= slides)
    # Runs may interleave, as when only some slides have a caption's wrapper.
    slides_first = sorted(pictures, key=lambda picture: largest(picture.variants).width <= SMALL)
    found = (gallery.find(picture.variants, loosely=False) for picture in slides_first)
    return list({id(photo): photo for photo in found if photo}.values())


def _runs(pictures: list[Picture]) -> list[list[Picture]]:
    """The pictures that one loop of the page's template made."""
    runs = defaultdict(list)
    for picture in pictures:
        runs[picture.node.path, _family(picture)].append(picture)
    return list(runs.values())


def _is_strip(run: list[Picture]) -> bool:
    """Whether these are thumbnails with no larger size, which may repeat the slides."""
    return len(run) > 1 and all(
        largest(p.variants).width <= SMALL or (p.is_thumbnail and len(p.variants) == 1) for p in run
    )


def _address(picture: Picture) -> str:
    return largest(picture.variants).address


def _is_png(picture: Picture) -> bool:
    return ".png" in _address(picture).lower()


def _family(picture: Picture) -> str:
    return traits(_address(picture)).family


def _slot(picture: Picture) -> tuple[object, ...]:
    """Equal for the slides of one gallery that come from one host."""
    return picture.gallery, picture.node.path, _family(picture).partition("/")[0]


def _folder(picture: Picture) -> str:
    return urlsplit(_address(picture)).path.rpartition("/")[0]
