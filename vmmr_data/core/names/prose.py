"""Looks up names and colors in running text, where most words are not names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from vmmr_data.core.names.aliases import Aliases
from vmmr_data.core.names.colors import COLORS, read_color
from vmmr_data.core.names.matching import Match, model_at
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
    is_nickname: bool = False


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
                yield Name(((make, None),), end, Doubt.SOME, True, is_nickname=True)

    def misspelt_makes(self, word: str) -> list[Name]:
        return [
            Name(((make, None),), 1, self._slip_doubt(word, make), True, is_slip=True)
            for make in self._near(word, self._table.makes)
        ]

    def model_of(self, make: str, tokens: Sequence[Token], by_ear: bool) -> Match | None:
        word, models = tokens[0].text, self._table.models(make)
        match = model_at(self._table, make, tokens, 0)
        if not match and by_ear and word not in self._table.owners:
            match = next((Match(name, 0, 1) for name in near(word, models)), None)
        if match and match.end == 1 and word.isalpha() and word not in models:
            # A Nissan "Rouge" is a Rogue, but a Toyota "crowd" is no Crown.
            is_rare = self._doubt(key(match.name)) > Doubt.SOME or not match.name.isalpha()
            return None if is_rare and word in words("no slip") else match
        return match

    def shortened_model(self, make: str, word: str) -> Match | None:
        """Police codes cut a model short: the CIV of "HOND CIV"."""
        models = {key(name): name for name in self._table.models(make).values()}
        close = {models[k] for k in models if k.startswith(word) and k in self._well_known}
        return Match(close.pop(), 0, 1) if len(close) == 1 and len(word) >= 3 else None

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

    def misspelt_model(self, word: str) -> Name | None:
        for name in self._near(word, self._well_known)[:1]:
            return Name(self._pairs(name), 1, self._slip_doubt(word, name), False, is_slip=True)
        return None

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
        return next(iter(self._near(word, self._color_words)), None)

    def _near(self, word: str, known: Mapping[str, str]) -> list[str]:
        """A plural counts as a slip: two Souls."""
        if word in words("no slip") or word in self._table.owners or word in self._table.makes:
            return []
        is_plural = len(word) > 4 and word.endswith("s") and word[:-1] in known
        return [known[word[:-1]]] if is_plural else near(word, known)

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

    def _slip_doubt(self, word: str, name: str) -> Doubt:
        doubt = self._doubt(key(name), is_make=key(name) in self._table.makes)
        return doubt if word == f"{key(name)}s" else max(doubt, Doubt.SOME)

    @cached_property
    def _color_words(self) -> dict[str, str]:
        """The shorter shades lie too close to other words: plum, mint, slate."""
        listed = [*COLORS, *sorted(word for word in words("english colors") if len(word) > 6)]
        return {word: color for word in listed if (color := read_color(word))}

    @cached_property
    def _well_known(self) -> dict[str, str]:
        models = (model for model in self._table.owners if len(model) > 3 and model.isalpha())
        return {model: model for model in models if self._doubt(model) <= Doubt.SOME}

    @cached_property
    def _nicknames(self) -> dict[str, str]:
        return {
            key(nickname): self._table.makes[key(make)]
            for make, nicknames in sections("nicknames.txt")
            for nickname in nicknames.split(",")
        }
