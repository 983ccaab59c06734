"""Combines a source's make, model and year fields with its title."""

import re
from dataclasses import replace

from vmmr_data.core.names.matching import exact, known_model
from vmmr_data.core.names.table import Table
from vmmr_data.core.names.text import MAX_TEXT, key, spell, tokenize, words
from vmmr_data.core.names.titles import NOTHING, Vehicle, read_title
from vmmr_data.core.names.typos import correct
from vmmr_data.core.names.years import find_year, read_year

_SPREADSHEET_NUMBER = re.compile(r"(\d+)[.,]0")
_ENGINE_SIZE = re.compile(r"(?<=\S)\s\d[.,]\d(?!\d)")
_REREADINGS = 4
_SURE_SLIP = 7  # letters; a shorter make is corrected only where its model bears that out


def resolve(
    table: Table, title: str | None, make: str | None, model: str | None, year: str | None
) -> Vehicle:
    vehicle = _combine(table, title, make, model, year)
    # An unknown name may read differently once it is spelled our way; one name must be one class.
    for _ in range(_REREADINGS):
        again = replace(_combine(table, None, vehicle.make, vehicle.model, None), year=vehicle.year)
        if again == vehicle:
            break
        vehicle = again
    return vehicle


def _combine(
    table: Table, title: str | None, make: str | None, model: str | None, year: str | None
) -> Vehicle:
    make, model = _given(make), _given(model)
    if model and (number := _SPREADSHEET_NUMBER.fullmatch(model)):
        model = number[1]
    named = _read_make(table, make, model) if make else NOTHING
    titled = read_title(table, title, named.make) if title else NOTHING
    if named.make and titled.make != named.make:
        titled = NOTHING  # the title speaks of another car
    if model and not named.model:
        given_make = named.make
        named = _read_model(table, given_make, model, titled.make)
        if titled.make not in (None, named.make, given_make):
            titled = NOTHING
    return Vehicle(
        named.make or titled.make,
        named.model or titled.model,
        (read_year(year) if year else None) or named.year or titled.year,
    )


def _given(field: str | None) -> str | None:
    field = (field or "").strip()
    is_blank = key(field) in words("blank") and "-" not in field.strip("-")  # Honda's N-One
    return field if key(field) and not is_blank else None


def _read_make(table: Table, make: str, model: str | None) -> Vehicle:
    if known := table.makes.get(key(make)):
        return Vehicle(known, None, None)
    # The field may hold more than a make, or a slip: "Toyota Camry", "Range Rover", "Toyta".
    # A word that is some make's model is not read so: Panther and Karma are makes too.
    both = read_title(table, f"{make} {model or ''}")
    slip = correct(key(make), table.makes)
    if both.make and key(both.model or "") in table.models(both.make):
        tokens = tokenize(make)
        first = exact(table.makes, tokens, 0)
        starts_model = len(tokens) > 1 and key(both.model or "").startswith(key(make))
        if starts_model or both.make in (slip, first and first.name):
            return both
    return Vehicle(slip if slip and len(key(make)) >= _SURE_SLIP else spell(make), None, None)


def _read_model(table: Table, make: str | None, model: str, title_make: str | None) -> Vehicle:
    tokens, owner = tokenize(model), make or title_make
    if owner and (found := known_model(table, owner, tokens, 0)):
        return Vehicle(owner, found.name, find_year(tokens, range(found.start, found.end)))
    # The field may name the make itself: "Toyota Camry", or "Haval H6" under Great Wall.
    if (own := exact(table.makes, tokens, 0)) and known_model(table, own.name, tokens, own.end):
        return read_title(table, model)
    if not owner:
        alone = read_title(table, model)
        if alone.model and (key(alone.model) in table.owners or own):
            return alone
        if owners := table.owners.get(key(model)):
            listed = table.models(owners[0])[key(model)]
            if key(listed) == key(model):  # without its make, "C" need not be a C-Class
                return Vehicle(None, listed, None)
    return Vehicle(owner, _unknown_model(table, owner, model), None)


def _unknown_model(table: Table, make: str | None, model: str) -> str | None:
    """The field's own words, less the make before them and an engine size after them."""
    parts = _ENGINE_SIZE.split(model[:MAX_TEXT])[0].replace("_", " ").split()
    while make and (size := _repeated_make(table, make, parts)):
        del parts[:size]
    return _given(spell(" ".join(parts)))


def _repeated_make(table: Table, make: str, parts: list[str]) -> int:
    starts = ((size, key(" ".join(parts[:size]))) for size in (3, 2, 1) if size < len(parts))
    return next(
        (n for n, start in starts if start == key(make) or table.makes.get(start) == make), 0
    )
