"""Collects the pictures that a page shows, each with every size that its markup offers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.places import identifiers, identity, shape, split
from vmmr_data.spiders.reading.sizes import (
    ORIGINAL,
    OTHER_FILE,
    PHOTO_FILE,
    SMALL,
    Variant,
    traits,
    variant,
)
from vmmr_data.spiders.reading.words import split_words, topics

_ZOOMED = 3000
_LARGE_ATTRIBUTE = re.compile(r"full|large|zoom|big|hi-?res|hd|max")
_PICTURE_ATTRIBUTE = re.compile(r"src|lazy|original|im(?:age|g)|photo|bg|background|thumb")
_SRCSET_ENTRY = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(?:(\d{1,5})(?:\.\d+)?([wx]))?)")
_CSS_URL = re.compile(r"""url\(\s*+["']?([^"'()]++)""")
_QUOTED = re.compile(r"""["']([^"'\s]++)["']""")
_UNSEEN = ("meta", "link", "script", "source", "video", "iframe")
_SMALLEST_PHOTO = 40
_MOST_SIZES = 24
_LARGEST_WRAPPER = 16


@dataclass(frozen=True)
class Picture:
    node: Node
    variants: list[Variant]
    gallery: Node | None
    """The outermost nearby element whose name says that it is a gallery."""
    is_thumbnail: bool


def shows_picture(node: Node) -> bool:
    return node.tag in ("img", "picture") or "url(" in node.attrs.get("style", "")


def may_be_photo(document: Document, address: str) -> bool:
    path = urlsplit(address).path
    mentioned = document.topics_beyond_title(path)
    is_filler = "filler" in mentioned and "filler" in topics(path.rpartition("/")[2])
    is_beacon = address.count("&") > 8 and not PHOTO_FILE.search(address)
    return not (OTHER_FILE.search(path) or "not_a_photo" in mentioned or is_filler or is_beacon)


def shown_pictures(document: Document, model: str | None) -> Iterator[Picture]:
    """Those of the main region that are not logos and do not lead to another page."""
    for node in document.nodes:
        if not node.attrs or node.tag in _UNSEEN or not document.is_main(node):
            continue
        if node.tag != "img" and _only_image(document, node):
            continue  # its sizes are counted with the image's
        variants = _variants(document, node, _offered_around(document, node))
        if not variants and node.link is not node:
            continue
        if node.link and (target := document.target(node.link)):
            if _opens_photo(node.link, target, variants):
                variants.append(variant(target, _ZOOMED))
            elif not _stays(document, target):
                continue
        variants = [found for found in variants if may_be_photo(document, found.address)]
        if variants and not _is_decoration(document, node, model):
            around = list(node.lineage(8))
            galleries = [n for n in around if "gallery" in n.marks and n is not node]
            is_thumbnail = any("thumbnail" in n.marks for n in around[:5])
            yield Picture(node, variants, galleries[-1] if galleries else None, is_thumbnail)


def is_gallery_link(document: Document, link: Node, target: str) -> bool:
    """Whether a link around a picture opens that picture, and not another advert."""
    image = _only_image(document, link)
    return bool(image) and (
        _stays(document, target)
        or _opens_photo(link, target, _variants(document, image or link, []))
    )


def _only_image(document: Document, wrapper: Node) -> Node | None:
    if wrapper.end - wrapper.index > _LARGEST_WRAPPER:
        return None
    images = [node for node in document.nodes[wrapper.index : wrapper.end] if node.tag == "img"]
    return images[0] if len(images) == 1 else None


def _offered_around(document: Document, image: Node) -> list[Variant]:
    """The sizes that the wrappers of an image offer, and the sources of its <picture>."""
    if image.tag != "img":
        return []
    # libxml2 does not know that <source> has no end tag, so the image may lie inside them.
    wrappers = [n for n in image.lineage(8) if n is not image and _only_image(document, n)]
    picture = next((n for n in wrappers if n.tag == "picture"), None)
    inside = document.nodes[picture.index : picture.end] if picture else []
    offering = [n for n in inside if n.tag == "source"] + [n for n in wrappers if n.tag != "source"]
    return [size for node in offering if node.attrs for size in _variants(document, node, [])]


def _variants(document: Document, node: Node, offered: list[Variant]) -> list[Variant]:
    written: list[tuple[str, int, bool]] = []  # address, width, whether the width is stated
    is_image = node.tag in ("img", "amp-img")
    for name, value in node.attrs.items():
        if name.endswith("srcset"):
            written += _srcset(value)
        elif name == "style" and "url(" in value:
            written += [(address, ORIGINAL, False) for address in _CSS_URL.findall(value)[:1]]
        elif name in ("onclick", "onmouseover"):
            quoted = _QUOTED.findall(value)
            written += [(text, _ZOOMED, False) for text in quoted if PHOTO_FILE.search(text)]
        elif "data-" in name and _holds_address(name, value, is_image):
            width = _ZOOMED if _LARGE_ATTRIBUTE.search(name) else ORIGINAL
            written.append((value, SMALL if "thumb" in name else width, False))
    if is_image and "src" in node.attrs:
        is_fallback = (
            written or offered or (node.link and PHOTO_FILE.search(node.link.attrs.get("href", "")))
        )
        is_small = is_fallback or 0 < max(_declared_sides(node), default=0) <= SMALL
        written.append((node.attrs["src"], SMALL if is_small else ORIGINAL, False))
    stated = {text for text, _, is_stated in written if is_stated}
    return [
        Variant(address, width) if is_stated else variant(address, width)
        for text, width, is_stated in written[-_MOST_SIZES:]
        if (is_stated or text not in stated) and (address := document.address(text))
    ] + offered


def _holds_address(name: str, value: str, is_image: bool) -> bool:
    if value.startswith(("{", "[", "<")) or len(value) > 2048 or "srcset" in name:
        return False
    if PHOTO_FILE.search(value):
        is_only_a_name = "/" not in value and not _PICTURE_ATTRIBUTE.search(name)
        return not is_only_a_name and len(PHOTO_FILE.findall(value)) <= 2 and ", " not in value
    is_named = _PICTURE_ATTRIBUTE.search(name) or _LARGE_ATTRIBUTE.search(name)
    return bool(is_named) and "/" in value and " " not in value and (is_image or name != "data-src")


def _srcset(value: str) -> list[tuple[str, int, bool]]:
    found = []
    for address, number, unit in _SRCSET_ENTRY.findall(value.strip(", \n\t")[:20_000]):
        width = int(number) if unit == "w" else 800 * int(number or 1)
        found.append((address.rstrip(","), width, unit == "w"))
    return [] if value.lstrip().startswith("data:") else found


def _opens_photo(link: Node, target: str, variants: list[Variant]) -> bool:
    if PHOTO_FILE.search(urlsplit(target).path):
        return True
    if "lightbox" in link.marks or any("lightbox" in topics(name) for name in link.attrs):
        return bool(variants)
    # An address with no extension is a photo if it is another size of the one shown.
    return any(
        traits(found.address).loose_key == traits(target).loose_key
        and not PHOTO_FILE.search(found.address)
        for found in variants
    )


def _stays(document: Document, target: str) -> bool:
    """Whether a link leads to this advert or to a page for one of its photos."""
    here, path = split(document.url).path.rstrip("/"), split(target).path
    number = identifiers(document.url)[-1:]
    return (
        identity(target) in document.identities
        or (bool(number) and number == identifiers(target)[-1:])
        or (bool(here) and path.startswith(f"{here}/"))
        or "attachment" in target
        or ("photo" in topics(path) and shape(target) != shape(document.url))
    )


def _declared_sides(node: Node) -> list[int]:
    if "layout" in node.attrs:  # AMP's sides are only a ratio
        return []
    declared = (node.attrs.get(side, "")[:6].removesuffix("px") for side in ("width", "height"))
    return [int(side) for side in declared if side.isdecimal() and int(side) > 0]


def names_model(node: Node, model: str | None) -> bool:
    """Whether a picture's caption or its file's name has the model in it."""
    caption, name = node.attrs.get("alt", ""), node.attrs.get("src", "").rpartition("/")[2]
    model = (model or "").lower()
    return bool(model) and (model in caption.lower() or model in split_words(name[:100]))


def _is_decoration(document: Document, node: Node, model: str | None) -> bool:
    sides = _declared_sides(node)
    if sides and (max(sides) < _SMALLEST_PHOTO or max(sides) > 3.5 * min(sides)):
        return not {"data-src", "data-lazy-src"} & node.attrs.keys()
    alt = node.attrs.get("alt", "")
    if len(alt.split()) <= 4 and document.topics_beyond_title(alt) & {"not_a_photo", "promotion"}:
        return True
    around = list(node.lineage(6))
    if any("copy" in n.marks or ("video" in n.marks and n.end - n.index < 8) for n in around[:4]):
        return True
    for outer in around[:3]:
        if "gallery" in outer.marks:
            return False
        is_waiting = "placeholder" in outer.attrs.get("class", "")
        if outer.marks & {"not_a_photo", "seller"} and not is_waiting:
            is_hero = "banner" in outer.attrs.get("class", "") and names_model(node, model)
            return outer.end - outer.index < 40 and not is_hero
    return False
