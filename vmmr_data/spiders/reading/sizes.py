"""Tells from their addresses which pictures are one photo, and which of them is the largest."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from vmmr_data.spiders.reading.places import parameters

ORIGINAL = 2500
"""The width assumed for a file whose address names no size."""
SMALL = 300

PHOTO_FILE = re.compile(r"\.(?:jpe?g|jfif|png|webp|avif|heic)(?![a-z0-9])", re.IGNORECASE)
OTHER_FILE = re.compile(r"\.(?:svg|gif|ico|mp4|webm|mov|pdf|js|css|html?|json)$", re.IGNORECASE)

_SIZE_WORDS = {
    word: width
    for width, words in {
        150: "thumb thumbs thumbnail thumbnails tn th tiny xs mini preview previews nahled",
        SMALL: "small sm klein",
        640: "medium med md mid",
        2600: "large lg big gross xl hd",
        3000: "xxl xlarge zoom hires max",
        5000: "full fullsize fullscreen original originals orig",
        ORIGINAL: "scaled",
    }.items()
    for word in words.split()
}
_SIZE = re.compile(
    r"(?<![a-z0-9])(?:(?P<across>\d{2,4})(?:x\d{1,4}(?:x\d{1,3}|[a-z])?|w(?=/))|"
    r"(?:w[_-]?|s-l|width[_=-])(?P<width>\d{2,4})|"
    rf"(?P<word>{'|'.join(_SIZE_WORDS)})(?:\d(?=/))?|"
    r"h[_-]?\d{2,4}(?=[,/])|"
    r"(?<=/)(?P<folder>\d{3,4})_\d{3,4}(?:_[a-z])?(?=/)|"
    r"[cfq]_[a-z0-9]+(?=[,/])|(?<=@)[23]x)(?![a-z0-9])"
)
_SIZE_PARAMETER = re.compile(r"(?:max|im|img)?[_-]?(?:w|width)|size|sz|resize|fit|scale")
_STYLE_PARAMETER = re.compile(
    r"(?:max|im|img)?[_-]?(?:h|height)|q|quality|fm|auto|crop|mode|dpr|ssl|ver|impolicy|thumb"
)
_LARGEST_THUMBNAIL = 1000
_TELLING_DIGITS = 6
_NUMBER = re.compile(r"\d{2,4}")
_WORD = re.compile(r"[^\W_]+")
_EXTENSIONS = {"jpg", "jpeg", "jfif", "png", "webp", "avif", "heic"}
_FOLDER_WORDS = {"photo", "photos", "image", "images", "img", "pics", "cache", "resized"}


class Variant(NamedTuple):
    address: str
    width: int


class Traits(NamedTuple):
    width: int | None
    key: str
    """Equal only for sizes of one photo."""
    loose_key: str
    """Also equal where a folder such as /800/ or a letter such as _s may be the size."""
    family: str
    """Equal for the photos that one store holds."""


def variant(address: str, default: int = ORIGINAL) -> Variant:
    return Variant(address, traits(address).width or default)


def largest(variants: Iterable[Variant]) -> Variant:
    return max(variants, key=lambda found: found.width)


@lru_cache(maxsize=4096)
def traits(address: str) -> Traits:
    parts = urlsplit(address)
    path, query, asked = unquote(parts.path), [], None
    for name, value in parameters(address):
        name, value = name.lower(), unquote(value)
        if name in ("url", "src") and "/" in value:  # a resizing service, as Next.js has
            path = value.partition("//")[2].partition("/")[2] if "//" in value else value
        elif _SIZE_PARAMETER.fullmatch(name):
            number = _NUMBER.search(value)
            asked = int(number[0]) if number else _SIZE_WORDS.get(value.lower(), asked)
        elif (value or name).lower() in _SIZE_WORDS:  # ?thumb, ?type=large
            asked = _SIZE_WORDS[(value or name).lower()]
        elif name in ("rule", "preset", "format"):  # a short number there is a code
            number = _NUMBER.search(value)
            asked = int(number[0]) if number and len(number[0]) > 2 else asked
        elif not _STYLE_PARAMETER.fullmatch(name):
            query.append(f"{name}={value}")
    sizes = list(_SIZE.finditer(path.lower()))
    numbers = [int(n) for size in sizes if (n := size["across"] or size["width"] or size["folder"])]
    words = [_SIZE_WORDS[size["word"]] for size in sizes if size["word"]]
    if len(words) > 1 and words[0] < SMALL:  # /thumbnails/large/ is still not the original
        words[-1] = min(words[-1], _LARGEST_THUMBNAIL)
    # Case tells files apart, so the sizes are cut out of the address as it was written.
    bare = path
    for size in reversed(sizes if len(path.lower()) == len(path) else []):
        bare = bare[: size.start()] + bare[size.end() :]
    *folders, file_name = [_WORD.findall(segment) for segment in bare.split("/")]
    tokens = [token for segment in (*folders, file_name) for token in segment]
    if len(PHOTO_FILE.findall(path)) > 1 and tokens and tokens[-1].lower() in _EXTENSIONS:
        tokens.pop()  # as in car.jpg.webp, the second only names a format
    size_folders = [f[0] for f in folders if len(f) == 1 and _may_be_a_width(f[0])]
    loose = [
        token
        for token in tokens
        if token.lower() not in _EXTENSIONS | _FOLDER_WORDS
        and token not in size_folders
        and not (len(token) == 1 and token in "bdlmnst")
    ]
    is_file = bool(PHOTO_FILE.search(path))
    stem = [token for token in file_name if token.lower() not in _EXTENSIONS]
    if is_file and _is_telling(stem):
        loose = stem  # no other photo has such a name, whatever folders its sizes lie in
    family = ["*" if _varies(folder) else "-".join(folder) for folder in folders if folder]
    return Traits(
        asked or next(iter(numbers[-1:] + words[-1:]), None),
        " ".join(tokens + query),
        " ".join(loose + ([] if is_file else query)),
        "/".join([re.sub(r"\d", "", parts.hostname or ""), *family]),
    )


def folder_width(address: str) -> int:
    """The width that a folder such as /800/ suggests; 0 where there is none."""
    folders = urlsplit(address).path.split("/")[:-1]
    return max((int(folder) for folder in folders if _may_be_a_width(folder)), default=0)


def _is_telling(stem: list[str]) -> bool:
    """Whether a file's name is one of a kind, as 900123 and ibiza_2 are and photo_2 is not."""
    name = "".join(stem)
    digits = sum(map(str.isdigit, name))
    word = name.rstrip("0123456789").lower()
    return digits >= _TELLING_DIGITS or (digits > 0 and len(word) > 4 and word not in _FOLDER_WORDS)


def _may_be_a_width(token: str) -> bool:
    if not (token.isascii() and token.isdecimal() and 2 <= len(token) <= 4):
        return False
    return 50 <= int(token) <= 4000 and (int(token) % 10 == 0 or int(token) % 32 == 0)


def _varies(folder: list[str]) -> bool:
    name = "".join(folder)
    return len(name) <= 2 or len(name) > 20 or any(map(str.isdigit, name))
