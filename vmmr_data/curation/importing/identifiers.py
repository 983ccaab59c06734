"""Tells which car a photo shows from a VIN, a stock number or its file's name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from vmmr_data.core.names.years import is_year
from vmmr_data.curation.importing.entries import MOST_PHOTOS_OF_A_CAR

_VIEW = (
    "front|rear|back|side|left|right|top|interior|exterior|inside|outside|int|ext|details?|dash|"
    "dashboard|engine|wheels?|trunk|boot|seats|main|cover"
)
_GENERAL = re.compile(
    f"{_VIEW}|img|images?|photos?|fotos?|pics?|pictures?|dsc[nf]?|dcim|pxl|mvimg|whatsapp|at|wa|"
    "screenshot|frame|scan|file|downloads?|untitled|unnamed|copy|jpe?g|png|originals?|raw|edited|"
    "thumbs|small|medium|large|all|misc|others?|unknown|unsorted|new|old|used|sold|cars?|data"
)
_VIN = re.compile(r"(?<![A-Z0-9])(?=[0-9]{0,3}[A-Z])[A-HJ-NPR-Z0-9]{13}[0-9]{4}(?![A-Z0-9])")
_STOCK = re.compile(
    r"(?:stock|stk|ref)?[ _#.-]*(?:n[or][ _.-]*)?"
    r"([a-z]{0,3}[ _-]?\d{2,12}[a-z]{0,2}|\d{1,3}[a-z]{1,2}\d{2,6}[a-z]?|\d"
    r"|[a-z]{1,3}-?\d\d-\d{3,6}|(?:car|auto|vehicle|listing|advert|ad|unit|id)[ _#-]*\d{1,12})"
)
# VMMRdb: the advert's title, then the name that Craigslist gave the picture.
_CRAIGSLIST = re.compile(r"(.+)_[0-9a-z]{5}_[0-9a-z]{6,12}_\d+x\d+", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*[^ _.-])(?:[ _.-]{1,3}\d{1,3}|[ _]?\(\d{1,3}\))")
_NAMED_VIEW = re.compile(rf"(.*[^ _.-])[ _.-]{{1,3}}(?:{_VIEW})\d?", re.IGNORECASE)
_DATE = re.compile(r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?!\d)")


def find_vin(name: str) -> str | None:
    found = _VIN.search(name.upper())
    return found[0] if found else None


def stock_number(name: str) -> str | None:
    """The number, if that is all that the name holds: "v-005", "Stock #4471", "P12345A"."""
    found = _STOCK.fullmatch(name.strip().lower())
    return found[1].strip().upper() if found and not is_year(name) else None


def is_long_number(stock: str) -> bool:
    """Shorter ones may be a model's name, or only count the folders."""
    return sum(map(str.isdigit, stock)) >= 4


def is_general(name: str) -> bool:
    """Whether the name could stand over any photos: "interior", "New pics"."""
    return all(map(_GENERAL.fullmatch, split_words(name)))


def split_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def group_by_name(files: Iterable[Path], class_words: Collection[str]) -> dict[str, list[Path]]:
    """The files of one folder that share a car's name before their number or view."""
    groups = defaultdict(list)
    for file in files:
        if name := find_vin(file.stem) or _advert_title(file.stem) or _prefix(file, class_words):
            groups[name].append(file)
    return {name: group for name, group in groups.items() if len(group) <= MOST_PHOTOS_OF_A_CAR}


def _advert_title(stem: str) -> str | None:
    found = _CRAIGSLIST.fullmatch(stem)
    return found[1] if found else None


def _prefix(file: Path, class_words: Collection[str]) -> str | None:
    prefix = file.stem
    for ending in (_NUMBERED, _NAMED_VIEW):
        if found := ending.fullmatch(prefix):
            prefix = found[1]
    if prefix == file.stem:
        return None
    # "IMG_012" and "civic_2002_012" count the photos of a camera or a class, not of a car.
    words = split_words(_DATE.sub(" ", prefix))
    return None if all(word in class_words or is_general(word) for word in words) else prefix
