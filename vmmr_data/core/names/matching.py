"""Finds a make's or a model's name at one position among tokens."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from vmmr_data.core.names.table import Table
from vmmr_data.core.names.text import Token, spans, spell, words
from vmmr_data.core.names.typos import correct
from vmmr_data.core.names.years import is_year

_DIGIT = re.compile(r"\d")
_LATER_DIGIT = re.compile(r"(?<=\d)\d")
_MINI_BODIES = ("Clubman", "Countryman", "Paceman")


class Match(NamedTuple):
    name: str
    start: int
    end: int


def exact(known: Mapping[str, str], tokens: Sequence[Token], at: int) -> Match | None:
    return next((Match(known[k], at, end) for k, end in spans(tokens, at) if k in known), None)


def misspelt(known: Mapping[str, str], tokens: Sequence[Token], at: int) -> Match | None:
    for typed, end in spans(tokens, at)[-3:]:
        # A whole extra word is no slip: "Ranger X" is not a misspelt Ranger.
        if (end == at + 1 or len(tokens[end - 1].text) > 2) and (name := correct(typed, known)):
            return Match(name, at, end)
    return None


def skip(listed: Container[str], tokens: Sequence[Token], at: int) -> int:
    """The position after the listed phrase that starts at `at`; `at` itself where none does."""
    return next((end for phrase, end in spans(tokens, at) if phrase in listed), at)


def skip_filler(tokens: Sequence[Token], at: int) -> int:
    """Steps over one year, engine size or word of sales talk."""
    text = tokens[at].text
    if is_year(text) or "." in text or text in words("lookalike"):
        return at + 1
    return skip(words("filler"), tokens, at)


def known_model(table: Table, make: str, tokens: Sequence[Token], at: int) -> Match | None:
    """The model of `make` that comes next, after any filler or a repeat of the make."""
    fallback = None
    while at < len(tokens):
        match = model_at(table, make, tokens, at)
        after = skip_filler(tokens, at)
        if match and match.end > after:
            return fallback if fallback and not _overrules(tokens, match, fallback) else match
        fallback = fallback or match  # "2008" or "Coupe" is the model only if no other follows
        if after == at and (again := exact(table.makes, tokens, at)) and again.name == make:
            after = again.end
        if after == at:
            break
        at = after
    return fallback


def _overrules(tokens: Sequence[Token], match: Match, fallback: Match) -> bool:
    """Tells "Peugeot 2008 308", a 308, from "Peugeot 2008 108 000 km"."""
    following = tokens[match.end].text if match.end < len(tokens) else ""
    is_amount = following in words("unit") or (following.isdecimal() and len(following) == 3)
    return fallback.end == match.start and not is_amount


def model_at(table: Table, make: str, tokens: Sequence[Token], at: int) -> Match | None:
    """The model of `make` that starts exactly at `at`."""
    models = table.models(make)
    match = _listed(models, tokens, at) or _electric(models, tokens, at)
    if not match and (after := skip(words("series"), tokens, at)) > at:
        match = _listed(models, tokens, after)  # Serie 3, Classe B
    if make == "Mini":  # Cooper is also the trim of the larger bodies: "Cooper S Countryman"
        later = (exact(models, tokens, i) for i in range(at, len(tokens)))
        match = next((m for m in later if m and m.name in _MINI_BODIES), match)
    if match and (numbered := _unlisted_number(models, tokens, match)):
        return numbered
    if tokens[at].text not in words("filler"):
        slip = misspelt(models, tokens, at)
        if slip and (not match or slip.end > match.end) and not _is_a_name(table, tokens, slip):
            return slip
    return match


def _electric(models: Mapping[str, str], tokens: Sequence[Token], at: int) -> Match | None:
    """An e-Golf or an ë-C4 belongs to the family of the car that it is built on."""
    match = _listed(models, tokens, at + 1) if tokens[at].text == "e" else None
    return match and match._replace(start=at)


def _unlisted_number(
    models: Mapping[str, str], tokens: Sequence[Token], match: Match
) -> Match | None:
    """Where digits tell families apart (Ioniq 5, Ioniq 6), a new digit is a new family."""
    digit, following, *_ = [*(token.text for token in tokens[match.end : match.end + 2]), "", ""]
    if not (len(digit) == 1 and digit.isdecimal() and match.name.isalpha() and len(match.name) > 3):
        return None
    is_count = following in words("counted") or (following.isdecimal() and len(following) == 3)
    siblings = sum(f"{match.name.lower()}{number}" in models for number in range(10))
    if siblings < 2 or is_count:
        return None
    return Match(f"{match.name} {digit}", match.start, match.end + 1)


def _listed(models: Mapping[str, str], tokens: Sequence[Token], at: int) -> Match | None:
    for written, end in spans(tokens, at):
        for form in (written, _LATER_DIGIT.sub("#", written), _DIGIT.sub("#", written)):
            if form in models and not _splits_a_word(tokens, at, end):
                return Match(models[form], at, end)
    return None


def _splits_a_word(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Whether the last token belongs to what follows: the 4 of "4x4", the V of "Prius V6"."""
    if end == len(tokens):
        return False
    text, gap = tokens[end - 1]
    is_initial = end > start + 1 and gap == " " and len(text) == 1 and text.isalpha()
    runs_on = is_initial and tokens[end].gap in ("", "-")
    return runs_on or skip(words("filler"), tokens, end - 1) > end


def _is_a_name(table: Table, tokens: Sequence[Token], match: Match) -> bool:
    typed = "".join(token.text for token in tokens[match.start : match.end])
    return typed in table.owners or typed in table.makes


def unknown_model(tokens: Sequence[Token], at: int) -> Match | None:
    """The word after the make, since a title does not say where a model ends and a trim starts."""
    while at < len(tokens) and (after := skip_filler(tokens, at)) > at:
        at = after
    if at == len(tokens) or tokens[at].gap.strip(" _-/"):
        return None
    end = at + 1
    while end < len(tokens) and skip_filler(tokens, end) == end and _continues(tokens, at, end):
        end += 1
    return Match(spell(" ".join(token.text for token in tokens[at:end])), at, end)


def _continues(tokens: Sequence[Token], start: int, at: int) -> bool:
    before, (text, gap) = tokens[at - 1].text, tokens[at]
    if not gap:
        return True
    if at > start + 1 or gap not in (" ", "-", "_"):
        return False
    is_code = before.isalpha() and text.isdecimal() and (len(before) <= 3 or len(text) == 1)
    return is_code or before in words("lead") or (gap == "-" and min(len(before), len(text)) <= 2)
