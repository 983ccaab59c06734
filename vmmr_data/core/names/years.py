"""Reads a year from a field, or picks it out of a title's numbers."""

import re
import time
from collections.abc import Container, Sequence

from vmmr_data.core.names.text import Token, fold, tokenize, words

EARLIEST = 1900
LATEST = time.gmtime().tm_year + 2  # model years run ahead of the calendar

_CURRENCIES = tuple("$€£¥")
_GROUPED = re.compile(r"([12])[,. \u00a0\u202f'](\d{3})(?:[.,]0+)?")
_SHORT = re.compile(r"(?:my ?|'|\d\d?/|\d\d?[/.]\d\d?[/.]|[a-z]{3}[ -])?(\d\d)(?:[.,]0)?")
_COMPACT_DATE = re.compile(r"(\d{4})(?:0[1-9]|1[0-2])(?:[0-3]\d)?")


def read_year(value: str) -> int | None:
    """The year in a field: "2016.0", "2,016", "03/2016", "2016-03-01", "201603" or "16"."""
    text = fold(value).strip()
    if grouped := _GROUPED.fullmatch(text):
        text = grouped[1] + grouped[2]
    elif date := _COMPACT_DATE.fullmatch(text):
        text = date[1]
    elif short := _SHORT.fullmatch(text):
        return _widen(short[1])
    return next((int(token.text) for token in tokenize(text) if is_year(token.text)), None)


def is_year(text: str) -> bool:
    return len(text) == 4 and text.isdecimal() and EARLIEST <= int(text) <= LATEST


def find_year(tokens: Sequence[Token], name: Container[int] = ()) -> int | None:
    """The vehicle's year in a title whose make and model take up the positions in `name`."""
    tokens = [Token("", token.gap) if at in name else token for at, token in enumerate(tokens)]
    numbers = (at for at, token in enumerate(tokens) if token.text.isdecimal())
    free = [at for at in numbers if not _is_other_number(tokens, at)]
    full = [at for at in free if is_year(tokens[at].text)]
    if full:
        # A whole date is more often the day of the photos, so a year on its own comes first.
        return int(tokens[min(full, key=lambda at: _in_date(tokens, at))].text)
    for at in free:
        text, gap = tokens[at]
        if len(text) == 2:
            marked = gap.endswith("'") or (at > 0 and tokens[at - 1].text in ("my", "rv", "bj"))
            if marked or (at == 0 and 1 in name and not tokens[1].gap.startswith((".", ")"))):
                return _widen(text)
    return None


def _widen(two_digits: str) -> int:
    year = 2000 + int(two_digits)
    return year if year <= LATEST else year - 100


def _is_other_number(tokens: Sequence[Token], at: int) -> bool:
    """A price, a distance, an engine size, a stock number or the end of an inspection."""
    before = [token.text for token in tokens[max(at - 2, 0) : at]]
    if before and before[-1].isdecimal() and len(before[-1]) <= 2 and tokens[at].gap != " ":
        before.pop()  # the month in "TÜV 05/2026"
    after = tokens[at + 1] if at + 1 < len(tokens) else Token("", "")
    return (
        tokens[at].gap.rstrip().endswith((*_CURRENCIES, "#"))
        or after.gap.startswith(_CURRENCIES)
        or (after.text in words("unit") and len(after.gap) <= 1 and not _has_amount(tokens, at + 1))
        or (bool(before) and before[-1] in words("expiry"))
    )


def _has_amount(tokens: Sequence[Token], unit: int) -> bool:
    """In "2016 km 45000", the unit belongs to the number after it."""
    text, gap = tokens[unit + 1] if unit + 1 < len(tokens) else ("", "")
    return text.isdecimal() and gap.strip() in ("", ":") and tokens[unit].gap != ""


def _in_date(tokens: Sequence[Token], at: int) -> bool:
    def short_numbers(run: Sequence[Token]) -> bool:
        return len(run) == 2 and all(len(t.text) == 2 and t.text.isdecimal() for t in run)

    return short_numbers(tokens[at + 1 : at + 3]) or short_numbers(tokens[max(at - 2, 0) : at])
