"""Reads the name of a published class, such as "Acura TL Type-S 2008" or "honda_civic_2002"."""

import re

from vmmr_data.core.names import Names
from vmmr_data.core.names.text import key, spell
from vmmr_data.core.names.years import is_year
from vmmr_data.core.statements import Statement

_LONGEST_MAKE = 3  # words
_INDEX = re.compile(r"\d{1,4}[._] ?(?=[^\W\d])")


def class_statement(names: Names, name: str, as_is: bool) -> Statement:
    """The model keeps all its words, so that two classes of one family stay two."""
    words = _INDEX.sub("", name, count=1) if _INDEX.match(name) and not is_year(name[:4]) else name
    parts = words.replace("_", " ").split()
    if len(parts) == 1 and not names.known_make(words):
        parts = words.split("-")
    year = None
    if len(parts) > 1 and is_year(parts[0]):
        year = parts.pop(0)
    elif len(parts) > 1 and is_year(parts[-1]) and not _is_whole_model(names, parts):
        year = parts.pop()
    size = _make_size(names, parts)
    if not size and names.read_title(name).make:  # "Camry 2016", "Range Rover Sport"
        make = names.read_title(name).make
    else:
        size = size or 1
        make = " ".join(parts[:size])
    return exact_statement(names, make, " ".join(parts[size:]), year, as_is, title=name)


def exact_statement(
    names: Names,
    make: str | None,
    model: str | None,
    year: str | None,
    as_is: bool,
    title: str | None = None,
) -> Statement:
    """Without `as_is`, names take the spelling that the workspace's other photos have."""
    if make and not as_is:
        if model and model.startswith(f"{make} "):
            model = model.removeprefix(f"{make} ")
        make = names.resolve(make=make).make
        family = names.known_model(make, model) if make and model else None
        if family and model and key(family) == key(model):
            model = family
        elif model and model.islower():
            model = spell(model)
    return Statement(True, title, make or None, model or None, year, "model" if year else None)


def _make_size(names: Names, parts: list[str]) -> int:
    sizes = range(min(_LONGEST_MAKE, len(parts)), 0, -1)
    return next((size for size in sizes if names.known_make(" ".join(parts[:size]))), 0)


def _is_whole_model(names: Names, parts: list[str]) -> bool:
    """ "Peugeot 2008" has no year."""
    make = names.known_make(" ".join(parts[:-1]))
    return bool(make and names.known_model(make, parts[-1]))
