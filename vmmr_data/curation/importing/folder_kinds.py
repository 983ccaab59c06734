"""Tells a class's folder, which holds many cars, from an advert's, which holds one.

A class read as an advert cannot be split, and an advert read as a class leaks its car into
several splits. A name that could be either follows the folders beside it.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from vmmr_data.core.names import Names
from vmmr_data.core.names.text import key
from vmmr_data.core.names.years import is_year
from vmmr_data.curation.importing.identifiers import find_vin, is_general, split_words

Kind = Literal["make", "advert", "family", "published"]

_VMMRDB = re.compile(r"[^\W\d_][^_]*_.+_\d{4}")
_STANFORD = re.compile(
    r".+ (?:Sedan|SUV|Coupe|Convertible|Hatchback|Wagon|Cab|Van|Minivan) \d{4}", re.IGNORECASE
)
_FEWEST_STANFORD_CLASSES = 2


def folder_kinds(names: Names, siblings: Iterable[str]) -> dict[str, Kind | None]:
    """The kind of each folder that lies in one parent; None where it names no vehicle."""
    kinds = {name: _by_itself(names, name) for name in siblings}
    votes = Counter(kinds.values())
    stanford = sum(bool(_STANFORD.fullmatch(name)) for name in kinds)
    is_set = 2 * votes["published"] > len(kinds)
    is_set |= stanford >= _FEWEST_STANFORD_CLASSES and 3 * stanford > 2 * len(kinds)
    for name, kind in kinds.items():
        if is_set and (is_year(name[-4:]) and not is_year(name)) and not find_vin(name):
            kinds[name] = "published"
        elif kind == "published" or (kind == "family" and votes["advert"] > votes["family"]):
            kinds[name] = "advert"
        elif kind is None and 2 * votes["make"] >= len(kinds) and _may_be_a_name(name):
            kinds[name] = "make"
    return kinds


def _by_itself(names: Names, name: str) -> Kind | None:
    if names.known_make(name):
        return "make"
    vehicle = names.read_title(name)
    if not (vehicle.make or vehicle.model):
        words = split_words(name)  # "2016 Zenvo ST1": an advert for a make that is not listed
        return "advert" if len(words) > 2 and is_year(words[0]) and words[1].isalpha() else None
    if find_vin(name):
        return "advert"
    if not (vehicle.model or vehicle.year):
        return "make"  # "Toyota photos"
    if _VMMRDB.fullmatch(name) and is_year(name[-4:]):
        return "published"
    return "family" if _is_bare(names, name, vehicle.make, vehicle.model) else "advert"


def _is_bare(names: Names, name: str, make: str | None, model: str | None) -> bool:
    """Whether the name is a make and a model with no word more: "skoda_octavia", "VW Golf"."""
    words = split_words(name)
    for size in range(len(words)):
        if size == 0 or names.known_make(" ".join(words[:size])):
            rest = " ".join(words[size:])
            if key(rest) == key(model or "") or (make and names.known_model(make, rest)):
                return True
    return False


def _may_be_a_name(name: str) -> bool:
    return all(map(str.isalpha, split_words(name))) and not is_general(name)
