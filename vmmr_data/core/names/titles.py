"""Reads a make, a model and a year out of an advert's title or a folder's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vmmr_data.core.names.colors import read_color
from vmmr_data.core.names.matching import (
    Match,
    exact,
    known_model,
    misspelt,
    skip_filler,
    unknown_model,
)
from vmmr_data.core.names.table import Table
from vmmr_data.core.names.text import Token, key, spans, tokenize, words
from vmmr_data.core.names.years import find_year


@dataclass(frozen=True)
class Vehicle:
    """`model` is the family; a part that is not known is None."""

    make: str | None
    model: str | None
    year: int | None


NOTHING = Vehicle(None, None, None)


def read_title(table: Table, text: str, make: str | None = None) -> Vehicle:
    """The vehicle that `text` names. `make` is what the source says elsewhere, if anything."""
    tokens = tokenize(text)
    makes = list(_makes(table, tokens, make))
    for found in makes:
        if model := known_model(table, found.name, tokens, found.end):
            return _vehicle(tokens, found, model)
    for found in [*makes, *([Match(make, 0, 0)] if make else [])]:
        if model := _model_before(table, found, tokens):
            return _vehicle(tokens, found, model)
    for at in range(min(len(tokens), 6)):
        slip = misspelt(table.makes, tokens, at)
        if slip and (model := known_model(table, slip.name, tokens, slip.end)):
            return _vehicle(tokens, slip, model)
    alone = _model_alone(table, tokens)
    if alone and not any(found.end <= alone[1].start + 1 for found in makes):
        return _vehicle(tokens, *alone)
    for found in makes:
        vehicle = _vehicle(tokens, found, _unknown_after(tokens, found))
        written = "".join(token.text for token in tokens[found.start : found.end])
        is_plain = written in words("everyday") and found.name != make
        leads = found.start <= _lead(tokens)
        if not is_plain or found.end - found.start == len(tokens) or (vehicle.year and leads):
            return vehicle
    return Vehicle(make, None, find_year(tokens)) if make else NOTHING


def _makes(table: Table, tokens: Sequence[Token], given: str | None) -> Iterator[Match]:
    extra = {key(given): given} if given else {}
    at = 0
    while at < len(tokens):
        found = exact(table.makes, tokens, at) or exact(extra, tokens, at)
        # Not the letters inside a code, such as a VIN.
        if found and (at == 0 or tokens[at].gap or len(tokens[at].text) != 2):
            yield found
        at = found.end if found else at + 1


def _lead(tokens: Sequence[Token]) -> int:
    """The position of the first word that is not a number, a color or sales talk."""
    at = 0
    while at < len(tokens):
        text = tokens[at].text
        spaced = at + 1 == len(tokens) or tokens[at + 1].gap
        after = at + 1 if text.isdecimal() and spaced else skip_filler(tokens, at)
        if after == at and not read_color(text):
            break
        at = max(after, at + 1)
    return at


def _model_before(table: Table, make: Match, tokens: Sequence[Token]) -> Match | None:
    """ "Camry 2016 Toyota", or a title that leaves out the make that its page gave."""
    for at in dict.fromkeys((0, _lead(tokens))):
        model = known_model(table, make.name, tokens, at)
        if model and (model.end <= make.start or make.end == 0):
            return model
    return None


def _model_alone(table: Table, tokens: Sequence[Token]) -> tuple[Match | None, Match] | None:
    """A title that starts with a model, and its make where only one has that model."""
    at = _lead(tokens)
    for written, end in spans(tokens, at):
        if written not in table.owners or written in words("everyday") or written[0] == "#":
            continue
        letters = sum(map(str.isalpha, written))
        is_code = len(written) < 4 or letters < 2
        # "A4" or "S10" may be a shelf or a stock number, unless a year says that it is a car.
        has_year = find_year(tokens, range(at, end)) is not None
        if is_code and not (has_year and letters and len(written) > 1):
            continue
        if end < len(tokens) and not tokens[end].gap and not has_year:
            continue
        owners = table.owners[written]
        model = Match(table.models(owners[0])[written], at, end)
        if len(owners) == 1:
            return Match(owners[0], at, at), model
        return None if is_code else (None, model)
    return None


def _unknown_after(tokens: Sequence[Token], make: Match) -> Match | None:
    model = unknown_model(tokens, make.end)
    return None if model is None or read_color(model.name) else model


def _vehicle(tokens: Sequence[Token], make: Match | None, model: Match | None) -> Vehicle:
    taken = {at for part in (make, model) if part for at in range(part.start, part.end)}
    return Vehicle(
        make.name if make else None, model.name if model else None, find_year(tokens, taken)
    )
