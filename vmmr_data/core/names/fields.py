"""Combines a source's make, model and year fields with its title."""

import re

from vmmr_data.core.names.matching import exact, known_model
from vmmr_data.core.names.table import Table
from vmmr_data.core.names.text import key, spell, tokenize, words
from vmmr_data.core.names.titles import NOTHING, Vehicle, read_title
from vmmr_data.core.names.typos import correct
from vmmr_data.core.names.years import find_year, read_year

_SPREADSHEET_NUMBER = re.compile(r"(\d+)[.,]0")


def resolve(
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
        named = _read_model(table, named.make, model, titled.make)
        if titled.make not in (None, named.make):
            titled = NOTHING
    return Vehicle(
        named.make or titled.make,
        named.model or titled.model,
        (read_year(year) if year else None) or named.year or titled.year,
    )


def _given(field: str | None) -> str | None:
    return field.strip() if field and key(field) and key(field) not in words("blank") else None


def _read_make(table: Table, make: str, model: str | None) -> Vehicle:
    if known := table.makes.get(key(make)):
        return Vehicle(known, None, None)
    # The field may hold more than a make, or a slip: "Range Rover", "Toyota Camry", "Toyta".
    both = read_title(table, f"{make} {model or ''}")
    if both.make and key(both.model or "") in table.models(both.make):
        alone = read_title(table, make)
        if both.make in (alone.make, correct(key(make), table.makes)):
            return both
    slip = correct(key(make), table.makes) if len(key(make)) >= 7 else None
    return Vehicle(slip or spell(make), None, None)


def _read_model(table: Table, make: str | None, model: str, title_make: str | None) -> Vehicle:
    tokens = tokenize(model)
    for owner in filter(None, [make or title_make]):
        if found := known_model(table, owner, tokens, 0):
            return Vehicle(owner, found.name, find_year(tokens, range(found.start, found.end)))
    if not make:
        alone = read_title(table, model)
        if alone.model and key(alone.model) in table.owners and (alone.make or not title_make):
            return alone
        make = title_make
        owners = table.owners.get(key(model))
        if owners and not make:
            return Vehicle(None, table.models(owners[0])[key(model)], None)
    return Vehicle(make, _unknown_model(table, make, model), None)


def _unknown_model(table: Table, make: str | None, model: str) -> str | None:
    """The field's own words, less the make before them and an engine size after them."""
    parts = spell(model).split()
    while len(parts) > 1 and make:
        tokens = tokenize(" ".join(parts))
        repeat = exact(table.makes, tokens, 0) or exact({key(make): make}, tokens, 0)
        size = next((n for n in range(1, len(parts)) if repeat and repeat.name == make
                     and len(tokenize(" ".join(parts[:n]))) == repeat.end), 0)  # fmt: skip
        if not size:
            break
        del parts[:size]
    name = " ".join(parts)
    return _given(spell(re.split(r"(?<=\S) ?(?<![\d.])\d\.\d(?!\d)", name)[0]))
