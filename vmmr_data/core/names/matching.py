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
    if is_year(tokens[at].text) or "." in tokens[at].text:
        return at + 1
    return skip(words("filler"), tokens, at)


def known_model(table: Table, make: str, tokens: Sequence[Token], at: int) -> Match | None:
    """The model of `make` that comes next, after any filler or a repeat of the make."""
    fallback = None
    while at < len(tokens):
        match = _model_at(table, make, tokens, at)
        after = skip_filler(tokens, at)
        if match and match.end > after:
            # "Peugeot 2008 308" is a 308, but "Peugeot 2008 1.2 110" stays a 2008.
            return match if not fallback or fallback.end == at else fallback
        fallback = fallback or match  # "2008" or "Coupe" is the model only if no other follows
        if after == at and (again := exact(table.makes, tokens, at)) and again.name == make:
            after = again.end
        if after == at:
            break
        at = after
    return fallback


def _model_at(table: Table, make: str, tokens: Sequence[Token], at: int) -> Match | None:
    models = table.models(make)
    if tokens[at].text == "e" and at + 1 < len(tokens) and tokens[at + 1].gap in ("-", " "):
        electric = exact(models, tokens, at + 1)  # e-Golf, ë-C4
        if electric and tokens[at + 1].text not in models.get("e", "").lower():
            plain = _listed(models, tokens, at)
            if not plain or (plain.end == at + 1 and not tokens[at + 1].text.isdecimal()):
                return electric._replace(start=at)
    match = _listed(models, tokens, at)
    if not match and (after := skip(words("series"), tokens, at)) > at:
        match = _listed(models, tokens, after)  # Serie 3, Classe B
    if make == "Mini":  # Cooper is also the trim of the larger bodies: "Cooper S Countryman"
        later = (exact(models, tokens, i) for i in range(at, len(tokens)))
        match = next((m for m in later if m and m.name in _MINI_BODIES), match)
    longer = not match or match.end < len(tokens)
    if longer and tokens[at].text not in words("filler"):
        slip = misspelt(models, tokens, at)
        if slip and (not match or slip.end > match.end) and not _is_a_name(table, tokens, slip):
            return slip
    return match


def _listed(models: Mapping[str, str], tokens: Sequence[Token], at: int) -> Match | None:
    for written, end in spans(tokens, at):
        for form in (written, _LATER_DIGIT.sub("#", written), _DIGIT.sub("#", written)):
            if form in models and not _splits_a_word(tokens, end, models[form], written):
                return Match(models[form], at, end)
    return None


def _splits_a_word(tokens: Sequence[Token], end: int, name: str, written: str) -> bool:
    """Whether the last token belongs to what follows: the "C" of "Prius C02", "4" of "4x4"."""
    if end == len(tokens):
        return False
    if skip(words("filler"), tokens, end - 1) > end:
        return True
    last = tokens[end - 1]
    own_word = last.text != written and last.gap == " " and len(last.text) == 1
    return own_word and last.text.isalpha() and not tokens[end].gap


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
