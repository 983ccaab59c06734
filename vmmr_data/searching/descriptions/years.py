"""Reads years as people give them: '08, about 2014, 2012-15, late 90s, 2015 or newer."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vmmr_data.core.names.text import Token, spans
from vmmr_data.core.names.years import EARLIEST, LATEST, is_year, read_year

ALL_YEARS = frozenset(range(EARLIEST, LATEST + 1))
_ABOUT = 1  # years either way

# Each phrase with how far it moves the first and the last year; None leaves that end open.
_Shift = tuple[int | None, int | None]


def _shifts(*rows: tuple[str, _Shift]) -> dict[str, _Shift]:
    return {phrase: shift for phrases, shift in rows for phrase in phrases.split()}


_BEFORE = _shifts(
    ("about around approx approximately circa roughly near closeto", (-_ABOUT, _ABOUT)),
    ("somewherearound roundabout abt arround aroud aprox aproximately", (-_ABOUT, _ABOUT)),
    ("after post newerthan laterthan youngerthan", (1, None)),
    ("atleast noolderthan notolderthan noearlierthan notbefore nothingolderthan", (0, None)),
    ("before pre priorto olderthan earlierthan", (None, -1)),
    ("upto atmost nomorethan nonewerthan notnewerthan nolaterthan notafter", (None, 0)),
    ("between somewherebetween", (0, 0)),
)
_AFTER = _shifts(
    ("ish orso orthereabouts giveortake giveortakeayear moreorless", (-_ABOUT, _ABOUT)),
    ("giveortakeacouple giveortakeacoupleofyears giveortaketwoyears giveortake2years", (-2, 2)),
    ("ornewer andnewer orlater andlater andup orabove andabove orafter onward onwards", (0, None)),
    ("attheoldest attheearliest", (0, None)),
    ("atthenewest atthelatest", (None, 0)),
    ("orolder andolder orearlier andearlier orbefore andbefore", (None, 0)),
)
_PARTS = {"early": (0, 4), "mid": (3, 7), "late": (6, 9), "earlytomid": (0, 7), "earlymid": (0, 7),
          "midtolate": (3, 9), "midlate": (3, 9)}  # fmt: skip
_DECADES = {"sixties": 1960, "seventies": 1970, "eighties": 1980, "nineties": 1990,
            "noughties": 2000, "twothousands": 2000, "00s": 2000, "10s": 2010, "60s": 1960,
            "70s": 1970, "80s": 1980, "90s": 1990,
            **{f"{year}s": year for year in range(1920, LATEST, 10)}}  # fmt: skip
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
_NUMBERS = {word: number for number, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)}
_NUMBERS |= {"sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_UNIT, _TEEN = (f"(?:{words.replace(' ', '|')})" for words in (_UNITS, _TEENS))
SPOKEN_YEAR = (
    rf"\b(?:two thousand(?: and)? (?:{_TEEN}(?:[ -]{_UNIT})?|{_UNIT})"
    rf"|twenty[ -]{_TEEN}(?:[ -]{_UNIT})?|nineteen[ -](?:six|seven|eigh|nine)ty(?:[ -]{_UNIT})?)\b"
)
_LONGEST = 24  # tokens, with all its words before and after


class Years(NamedTuple):
    years: frozenset[int]
    size: int
    """Tokens taken."""
    is_bound: bool
    is_bare: bool
    """Two digits with nothing to mark them as a year."""


class _Span(NamedTuple):
    first: int
    last: int
    end: int
    is_bare: bool = False


def years_at(tokens: Sequence[Token], at: int) -> Years | None:
    tokens = tokens[at : at + _LONGEST]
    lead, start = _phrase(_BEFORE, tokens, 0)
    if lead and start < len(tokens) and tokens[start].gap.strip(" -'"):
        return None  # the word ends another phrase
    while lead and start < len(tokens) and tokens[start].text in ("a", "an", "the", "year"):
        start += 1
    if not (span := _span(tokens, start)):
        return None
    years, end = set(range(span.first, span.last + 1)), span.end
    link, other = _second_span(tokens, span)
    if other:
        is_range = link in ("-", "to", "through", "thru") or lead.endswith("between")
        first = span.last if is_range and span.last <= other.first else other.first
        years.update(range(first, other.last + 1))
        end = other.end
    trail, end = _phrase(_AFTER, tokens, end)
    low, high = _AFTER.get(trail) or _BEFORE.get(lead) or (0, 0)
    if "~" in tokens[0].gap:
        low, high = -_ABOUT, _ABOUT
    is_bound = low is None or high is None
    if is_bound or len(years) == 1:  # a range or a decade is loose enough as it is
        first = EARLIEST if low is None else (max(years) if low > 0 else min(years)) + low
        last = LATEST if high is None else (min(years) if high < 0 else max(years)) + high
        years = set(range(first, last + 1))
    found = ALL_YEARS.intersection(years)
    return Years(found, end, is_bound, span.is_bare) if found else None


def spoken_year(words: str) -> str:
    """The digits of "two thousand and nine" or "twenty fourteen"."""
    first, *rest = words.lower().replace("-", " ").split()
    century = 1900 if first == "nineteen" else 2000
    return str(century + sum(_NUMBERS.get(word, 0) for word in rest))


def _phrase(listed: Collection[str], tokens: Sequence[Token], at: int) -> tuple[str, int]:
    if at < len(tokens) and at and "." in tokens[at].gap:
        return "", at
    return next(((text, end) for text, end in spans(tokens, at) if text in listed), ("", at))


def _span(tokens: Sequence[Token], at: int) -> _Span | None:
    """One year, a decade or a part of one."""
    part, at = _phrase(_PARTS, tokens, at)
    decade, end = _phrase(_DECADES, tokens, at)
    if decade:
        low, high = _PARTS.get(part, (0, 9))
        return _Span(_DECADES[decade] + low, _DECADES[decade] + high, end)
    if at == len(tokens):
        return None
    text, gap = tokens[at]
    following = tokens[at + 1] if at + 1 < len(tokens) else Token("", " ")
    if not following.gap and len(following.text) < 4 and following.text != "ish":
        return None  # part of a code
    if is_year(text):
        return _Span(int(text), int(text), at + 1)
    if len(text) == 2 and text.isascii() and text.isdecimal() and (year := read_year(text)):
        is_marked = gap.endswith("'") or text[0] == "0"
        return _Span(year, year, at + 1, not is_marked) if year >= 1955 else None
    return None


def _second_span(tokens: Sequence[Token], span: _Span) -> tuple[str, _Span | None]:
    """The 15 of "2012-15", "2012 to 2015" or "2012 or 15", and what links it."""
    if span.end == len(tokens):
        return "", None
    text, gap = tokens[span.end]
    link, at = gap.strip(" '"), span.end
    if text in ("to", "through", "thru", "or", "and") and link in ("", "-"):
        link, at = text, at + 1
    other = _span(tokens, at) if link in ("-", "/") or at > span.end else None
    if other and other.is_bare and not 0 < other.first - span.first <= 15:
        other = None
    return link, other
