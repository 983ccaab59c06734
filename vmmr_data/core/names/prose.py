"""Looks up names and colors in running text, where most words are not names."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from vmmr_data.core.names.aliases import Aliases
from vmmr_data.core.names.colors import COLORS, read_color
from vmmr_data.core.names.matching import Match, is_a_name, model_at
from vmmr_data.core.names.table import Table
from vmmr_data.core.names.text import Token, key, sections, spans, words
from vmmr_data.core.names.typos import near

# The badges that people give without a make: 328i, C300, RX350.
_BADGES = {
    "BMW": re.compile(r"[1-8][1-6]\d(?:x?[id]|e|ci|li)"),
    "Mercedes-Benz": re.compile(r"(?:[abces]|ml|gl[abceks]?|cl[aks]?|slk?)(?:\d\d0[de]?|[456]3)"),
    "Lexus": re.compile(r"(?:[eigl]s|[rnglu]x|[lr]c|ct)\d\d0h?"),
}
_ROAD_LIKE = re.compile(r"[a-z]?\d+[a-z]?|[a-z]{2}\d|[a-z]{3}")
_ISH = re.compile(r"(?:(?<=d)d|e)?(?:ish|y)$")
_COLOR_NAMES = {color: color for color in COLORS}


class Doubt(IntEnum):
    """How much context it takes before a word counts as a name."""

    NONE = 0  # Camry
    SOME = 1  # Focus, Tahoe, A4
    MUCH = 2  # City, Senator
    MAKE = 3  # 300, IS: only where the make was named


class Name(NamedTuple):
    """A make, a model or both. A model alone has a pair for each make that has it."""

    pairs: tuple[tuple[str, str | None], ...]
    size: int
    """Tokens taken."""
    doubt: Doubt
    has_make: bool
    is_slip: bool = False


class Prose:
    """Each method reads from the first of `tokens`: a few, with no punctuation between them."""

    def __init__(self, table: Table, aliases: Aliases) -> None:
        self._table, self._aliases = table, aliases

    def makes(self, tokens: Sequence[Token]) -> Iterator[Name]:
        """The makes that may start here, the likeliest first."""
        for written, end in spans(tokens, 0):
            if make := self._table.makes.get(written):
                yield Name(((make, None),), end, self._doubt(written, is_make=True), True)
            if make := self._nicknames.get(written):
                yield Name(((make, None),), end, Doubt.SOME, True)

    def misspelt_makes(self, tokens: Sequence[Token]) -> Iterator[Name]:
        if not is_a_name(self._table, tokens, Match("", 0, 1)):
            for make in near(tokens[0].text, self._table.makes):
                yield Name(((make, None),), 1, self._slip_doubt(make), True, is_slip=True)

    def model_of(self, make: str, tokens: Sequence[Token], by_ear: bool) -> Match | None:
        match = model_at(self._table, make, tokens, 0)
        if match or not by_ear or is_a_name(self._table, tokens, Match("", 0, 1)):
            return match
        close = near(tokens[0].text, self._table.models(make))
        return Match(close[0], 0, 1) if len(close) == 1 else None

    def model(self, tokens: Sequence[Token]) -> Name | None:
        """A model without its make."""
        for written, end in spans(tokens, 0):
            if (end < len(tokens) and not tokens[end].gap and written.isalpha()) or (
                end == 1 and written in words("lookalike")
            ):
                continue
            if written in self._table.owners:
                return Name(self._pairs(written), end, self._doubt(written), False)
            for make, badge in _BADGES.items() if end > 1 else ():
                if badge.fullmatch(written) and (match := self.model_of(make, tokens, False)):
                    doubt = Doubt.SOME if not tokens[1].gap else Doubt.MAKE
                    return Name(((make, match.name),), end, doubt, False)
        return None

    def misspelt_model(self, tokens: Sequence[Token]) -> Name | None:
        close = near(tokens[0].text, self._well_known)
        if not close:
            return None
        return Name(self._pairs(close[0]), 1, self._slip_doubt(close[0]), False, is_slip=True)

    def color(self, tokens: Sequence[Token]) -> Match | None:
        """An English color word, "reddish" and "bluey" too, or a workspace's alias."""
        for written, end in spans(tokens[:4], 0):
            if color := self._aliases.colors.get(written):
                return Match(color, 0, end)
            stem = _ISH.sub("", written) if end == 1 else written
            for form in (written, stem, f"{stem}e") if stem != written else (written,):
                is_word = end == 1 or written == "gunmetal"
                if is_word and form in words("english colors") and (color := read_color(form)):
                    return Match(color, 0, end)
        return None

    def misspelt_color(self, word: str) -> str | None:
        return next(iter(near(word, _COLOR_NAMES)), None)

    def _pairs(self, written: str) -> tuple[tuple[str, str], ...]:
        owners = self._table.owners[written]
        return tuple((make, self._table.models(make)[written]) for make in owners)

    def _doubt(self, written: str, is_make: bool = False) -> Doubt:
        if written in words("familiar"):
            return Doubt.SOME
        if written in words("everyday") or written in words("obscure"):
            return Doubt.MUCH
        if is_make:
            return Doubt.NONE
        if written.replace(".", "").isdecimal() or (written.isalpha() and len(written) < 3):
            return Doubt.MAKE
        return Doubt.SOME if _ROAD_LIKE.fullmatch(written) else Doubt.NONE

    def _slip_doubt(self, name: str) -> Doubt:
        return Doubt.SOME if self._doubt(key(name)) is Doubt.NONE else Doubt.MUCH

    @cached_property
    def _well_known(self) -> dict[str, str]:
        return {k: k for k in self._table.owners if len(k) > 4 and self._doubt(k) <= Doubt.SOME}

    @cached_property
    def _nicknames(self) -> dict[str, str]:
        return {
            key(nickname): self._table.makes[key(make)]
            for make, nicknames in sections("nicknames.txt")
            for nickname in nicknames.split(",")
        }
