"""Walks the tokens once and looks each up: as a year, a color, a name or a listed phrase."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from vmmr_data.core.names import Names
from vmmr_data.core.names.matching import Match
from vmmr_data.core.names.prose import Doubt, Name
from vmmr_data.core.names.text import Token, key
from vmmr_data.searching.descriptions.cues import Cue, Gap, Kind, phrase_at
from vmmr_data.searching.descriptions.tidying import tidy
from vmmr_data.searching.descriptions.years import years_at

_WINDOW = 7  # tokens in the longest name that a description gives
_TONES = {
    "dark": frozenset({"black", "blue", "brown", "green", "grey", "purple"}),
    "light": frozenset({"beige", "gold", "grey", "silver", "tan", "white", "yellow"}),
}
_TONE_WORDS = {"dark": "dark", "darker": "dark", "darkish": "dark", "dk": "dark", "drk": "dark",
               "light": "light", "lighter": "light", "lt": "light", "pale": "light"}  # fmt: skip
_TINTS = (Kind.TINT, Kind.TRAIT)
# These are a model after its make, whatever else they are: Audi Coupe is left to mean the shape.
_NO_MODEL = frozenset(Kind) - {Kind.WORD, Kind.TINT, Kind.PATROL, Kind.PERSON}
_NO_ENDING = (Kind.PLACE, Kind.IN, Kind.IS, Kind.IT, Kind.OR, Kind.SELF, Kind.A, Kind.CLAUSE)


def scan(text: str, names: Names) -> list[Cue]:
    """The cues of `text`, between two of kind END. Its names are only candidates."""
    return _Scanner(text, names).cues()


class _Scanner:
    def __init__(self, text: str, names: Names) -> None:
        self._tokens, self._gaps, self._capitals = tidy(text)
        self._prose = names.prose
        self._slips = lru_cache(maxsize=None)(self._misspelt)

    def cues(self) -> list[Cue]:
        cues, at = [Cue(Kind.END, "", Gap.STOP)], 0
        while at < len(self._tokens):
            cue, size = self._cue_at(at)
            cue.text = " ".join(token.text for token in self._tokens[at : at + size])
            cues.append(cue)
            at += size
        return [*cues, Cue(Kind.END, "", Gap.STOP)]

    def _window(self, at: int, until: Gap = Gap.SLASH) -> Sequence[Token]:
        end = at + 1
        while end < min(at + _WINDOW, len(self._tokens)) and self._gaps[end] < until:
            end += 1
        return self._tokens[at:end]

    def _rest(self, at: int) -> Sequence[Token]:
        """The window at `at`, if no punctuation comes first."""
        return self._window(at) if at < len(self._gaps) and self._gaps[at] is Gap.SPACE else ()

    def _cue_at(self, at: int) -> tuple[Cue, int]:
        window = self._window(at)
        kind, size = phrase_at(self._window(at, Gap.COMMA))
        cue = Cue(kind, "", self._gaps[at], self._capitals[at])
        name = self._name_at(at, kind, size)
        if (found := years_at(self._tokens, at)) and not (name and name.size > found.size):
            unsure, vague = found.is_bare, found.is_bound
            cue = replace(cue, kind=Kind.YEAR, years=found.years, vague=vague, unsure=unsure)
            return cue, found.size
        colors, end = self._colors_at(window)
        if colors and end >= max(size, name.size if name else 0):
            return replace(cue, kind=Kind.COLOR, colors=colors), end
        if name:
            cue.name, cue.kind = name, kind if name.size == size else Kind.WORD
            return cue, name.size
        if size == 1 and (tone := _TONE_WORDS.get(window[0].text)):
            is_paint = phrase_at(window[1:])[0] is Kind.PAINT
            if is_paint or tone == "dark":
                tones = _TONES[tone]
                return replace(cue, kind=Kind.COLOR, colors=tones, vague=True), 1
            cue.kind = Kind.WORN if window[0].text == "light" else kind  # a traffic light
        if kind is Kind.WORD:
            while size < len(window) and not window[size].gap:
                size += 1  # a code is one word
            if size == 1 and (color := self._slips(window[0].text)[2]):
                return replace(cue, kind=Kind.COLOR, colors=frozenset({color}), unsure=True), 1
        return cue, size

    def _colors_at(self, window: Sequence[Token]) -> tuple[frozenset[str], int]:
        """There is one color in "dark olive green", and "blue-grey" may be either."""
        at = 0
        while at < len(window) and not self._prose.color(window[at:]):
            kind, size = phrase_at(window[at:])
            if kind not in _TINTS and window[at].text != "off":
                return frozenset(), 0
            at += size
        found: list[tuple[str, str]] = []
        while at < len(window) and (color := self._prose.color(window[at:])):
            found.append((window[at].text, color.name))
            at += color.end
        plain = {color for word, color in found if word[:3] == color[:3] or word == "gray"}
        return frozenset(plain or (color for _, color in found)), at

    def _name_at(self, at: int, kind: Kind, size: int) -> Name | None:
        window = self._window(at)
        if not window[0].gap and at and not self._tokens[at - 1].text.isdecimal():
            return None
        makes = [make for make in self._prose.makes(window) if self._is_whole(at, make, kind)]
        model = self._prose.model(window)
        if model and not self._is_whole(at, model, kind):
            model = None
        if not (makes or model) and kind is Kind.WORD:
            makes, model, _ = self._slips(window[0].text)
        pairs = [pair for make in makes if (pair := self._with_model(at, make))]
        found = [name for name in (*pairs, *makes[:1], model) if name and name.size >= size]
        if not pairs and model and makes and makes[0].doubt and model.size == makes[0].size:
            return model if model.doubt < makes[0].doubt or window[0].text == "caddy" else makes[0]
        return max(found, key=lambda name: name.size, default=None)

    def _misspelt(self, word: str) -> tuple[list[Name], Name | None, str | None]:
        if color := self._prose.misspelt_color(word):
            return [], None, color
        return self._prose.misspelt_makes(word), self._prose.misspelt_model(word), None

    def _is_whole(self, at: int, name: Name, kind: Kind) -> bool:
        """Not "a 4" for A4, "bay on" for Bayon, or the start of a plate."""
        tokens = self._tokens[at : at + name.size + 1]
        is_spaced = name.size > 1 and tokens[1].gap == " "
        is_short = sum(len(token.text) for token in tokens[: name.size]) < 8
        if is_spaced and is_short and kind in _NO_MODEL - {Kind.FIELD, Kind.THING}:
            return False
        if is_spaced and phrase_at(tokens[name.size - 1 : name.size])[0] in _NO_ENDING:
            return False
        runs_on = len(tokens) > name.size and not tokens[-1].gap
        return not runs_on or name.has_make or len(tokens[-1].text) < 4

    def _with_model(self, at: int, make: Name) -> Name | None:
        rest = self._rest(at + make.size)
        if not rest:
            return None
        name, (kind, size) = make.pairs[0][0], phrase_at(rest)
        is_word = kind is Kind.WORD and not self._prose.color(rest)
        model = self._prose.model_of(name, rest, by_ear=is_word and make.doubt < Doubt.MUCH)
        if not model and is_word and make.is_nickname:
            model = self._prose.shortened_model(name, rest[0].text)
        if not model or not self._is_model(at + make.size, model, kind, size):
            return None
        is_code = self._tokens[at + make.size].text.isdecimal() or len(model.name) == 1
        doubt = Doubt.MUCH if make.doubt is Doubt.MUCH and is_code else Doubt.NONE
        return Name(((name, model.name),), make.size + model.end, doubt, True)

    def _is_model(self, at: int, model: Match, kind: Kind, size: int) -> bool:
        """Tells "Lexus IS 250" from "the Lexus is red", and "VW Up" from "a VW up the road"."""
        rest = self._rest(at + model.end)
        following = phrase_at(rest)[0] if rest else Kind.END
        written = "".join(token.text for token in self._tokens[at : at + model.end])
        if kind not in _NO_MODEL or model.end > size:
            is_slip = written.isalpha() and written != key(model.name)
            is_spaced = model.end > 1 and self._tokens[at + 1].gap == " " and kind is Kind.A
            return not (is_slip and written.endswith(("ed", "ing"))) and not (
                is_spaced and not self._capitals[at] and following is Kind.WORD
            )
        if kind is Kind.BODY:
            return model.name == "Cooper" or self._capitals[at]
        has_number = bool(rest) and len(rest[0].text) == 3 and rest[0].text.isdecimal()
        is_exact = written == key(model.name) or len(written) == 1
        return is_exact and (self._capitals[at] or has_number or following is Kind.END)
