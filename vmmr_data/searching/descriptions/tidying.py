"""Turns text as people type it into tokens, less the numbers that cannot describe a vehicle."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from vmmr_data.core.names.text import Token, fold, split
from vmmr_data.searching.descriptions.cues import Gap
from vmmr_data.searching.descriptions.years import SPOKEN_YEAR, spoken_year

_Replacement = str | Callable[[re.Match[str]], str]

_WRAPPED = 50  # characters; a line this long was broken by its width, not by its writer
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("’‘`´′ʼ", "'")
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys('"“”„«»*_', " ")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff®™", "")
    | {"—": " - "}
)
_NEW_ITEM = re.compile(r"[-•]|\d\d?[.)] |[\w #/]{1,25}:")
_INSIDE_NAMES = {"e:n", "id.b", *(f"id.{digit}" for digit in range(10))}  # e:Ny1, ID. Buzz, ID.4
_STOP = re.compile(r"[!?](?![)\]])|¶|(?<!\.)\.(?!\.)")
_COMMA = re.compile(r"[,;:()\[\]|•=\n\t]|\.\.| -|- ")

# The rewrites leave these two words of lexicon.txt behind.
_BLANK, _TRAIT = " xblank ", " xtrait "
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|(?<!nissan )mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_ORDINALS = ("first", "second", "third", "fourth")
_REWRITES: tuple[tuple[str, _Replacement], ...] = (
    (r"\bhttps?://\S+|\bwww\.\S+|(?<!\S)[^\s@]{1,64}@\w\S*", _BLANK),
    # Contractions and abbreviations
    (r"\b(is|was|were|are|did|do|does|could|would|ca|had|has)n'?t\b", r"\1 not"),
    (r"\b(it|that|he|she|there|who)'s\b|\b(it)s(?= an? )", r"\1\2 is"),
    (r"\bi'?m\b(?= [a-z])", "i am"),
    (r"\b(i)'d\b", r"\1 would"),
    (r"'ve\b", " have"),
    (r"\b(described|identified) by(?: \w{1,20}){1,4}? as\b", r"\1 as"),
    (r"\bput (?:it|the year) at\b", "year:"),
    (r"(?<=\d)'s\b", "s"),
    (r"(?<=\d{4})\+", " or newer "),
    (r"(?<=\w)'s\b", ""),
    (SPOKEN_YEAR, lambda m: spoken_year(m[0])),
    (r"\b(?-i:ca?)(?:\. ?| )(?=\d{4}\b)", "circa "),
    (r"\b(approx|poss|prob|veh|lic|yr|dk|lt|est|mr|mrs|ms|sgt|det|ofc|hwy|rte?)\.", r"\1 "),
    # Doors, drive, engine and generation
    (r"\b(?:[2-5]|two|three|four|five)[ -]?(?:doors?|drs?)\b|\b[24]d\b|\b4 ?x ?[24]\b", _TRAIT),
    (r"\b[24]wd\b|\b\d[ -]?(?:seater|cyl\w*|speed)\b|\b\d\.\d ?(?:l|litre|liter)\b", _TRAIT),
    (r"\b(?:\d(?:st|nd|rd|th)|first|second|third|fourth|fifth)[ -]gen(?:eration)?\b", _TRAIT),
    # A British plate gives the year: 15 is from March 2015, and 65 from that September.
    (r"(?:\bon an? )?'?\b([0-2]\d)[ -](?:plate|reg)\b", r" 20\1 "),
    (
        r"(?:\bon an? )?'?\b([5-7]\d)[ -](?:plate|reg)\b",
        lambda m: f" {1950 + int(m[1])}-{1951 + int(m[1])} ",
    ),
    # Plates
    (
        r"\b(?:plate|tag|(?:plates|tags)(?! (?:19|20)\d\d\b)|reg|rego|registration|licen[cs]e|lic"
        r"|lp|vrm|vin|index|partial)\b(?:[ :#.(-]{1,4}(?:plate|number|no|is|was|of|reads?|partial"
        r"|(?:start|begin|beginn|end)(?:s|ed|ing)?|began|with|in|like|something|maybe|had)\b){0,5}"
        r"[ :#(/-]{1,4}"
        r"(?:(?!(?:a|an|on|in|the|and|red|tan|blue|gr[ae]y|gold|ford|audi)\b)[a-z]{1,4}[ -]){0,2}"
        r"[a-z]{0,8}\d[a-z\d]{0,16}"
        r"(?:-[a-z\d]{1,4}\b| (?-i:(?!RED|TAN|BLK|WHT)[A-Z]{3})\b(?! \w))?",
        " plate ",
    ),
    # Dates, times and phone numbers
    (r"\b\d\d?([/.-])\d\d?\1(?:\d\d){1,2}\b|\b\d{4}([/.-])\d\d?\2\d\d?(?!\d)", _BLANK),
    (rf"\b(?:{_DAY} (?:of )?)?{_MONTH}(?: {_DAY},?| of)? \d{{4}}\b|\b{_MONTH} {_DAY}", _BLANK),
    (r"\b\d\d?[:.]\d\d(?::\d\d)?\b(?: ?(?:[ap]\.m\b|[ap]m\b|hrs\b|hours\b))?", _BLANK),
    (r"(?:\bat|@|\btime:?) (?:about |around |approx\w* +)?\d{4}\b(?: ?h(?:ou)?rs\b)?", _BLANK),
    (r"(?<![\w-])(?:\(?\d{3}\)?[ .-]\d{3}[ .-]|\d{3}-)\d{4}\b|\b\d{4}-\d{5,}", _BLANK),
    # Roads, exits and other numbered things
    (
        r"(?<!hyundai )\b(?:(?:i|us|sr|cr|fm|sh)-|(?-i:US|SR|FM) ?)\d+[a-z]?\b"
        r"|\b(?:route|rte?|highway|hwy|interstate|freeway|road|exit|junction|jct|marker|milepost"
        r"|mile|mm|apt|apartment|flat|room|suite|number|badge|case|incident|ref|reference|log|cad"
        r"|gate|pier|platform|bay|channel|aged?|dob|born(?: in)?|call|called|dial|dialed)"
        r"(?: no\b\.?| number)?[ #:-]{1,3}\d[\d/-]*[a-z]?\b"
        r"|(?:\bno\. ?|(?<!smart )# ?)\d{2,}[\d/-]*",
        _BLANK,
    ),
    # Prices, speeds, distances and ages
    (
        r"[$€£] ?\d[\d,]*|\b\d{1,3}(?:,\d{3}){1,3}\b|(?<![\w-])\d{1,6}[ -]?(?:mph|kph|kmh|km/h|kms?"
        r"|miles?|feet|foot|ft|yards|meters|metres|lbs?|pounds|kg|cc|hp|dollars|bucks|euros?|times"
        r"|hours|hrs|minutes|mins?|seconds|[ap]m(?! general)|[ap]\.m|o'clock"
        r"|years?[ -]old|y/?o|block)\b",
        _BLANK,
    ),
    # A crash report's "V1" and "Vehicle 2"
    (
        r"\b(?:(?:vehicle|veh|car|unit) ?#? ?|v-?)([1-4])\b",
        lambda m: f" the {_ORDINALS[int(m[1]) - 1]} vehicle ",
    ),
    # Mr. White and Deputy Ford
    (r"\b(?:mr|mrs|ms|miss) +[a-z]{2,}\b(?: (?-i:[A-Z][a-z]+))?", " person "),
    (
        r"\b(?:officer|ofc|deputy|sgt|sergeant|det|detective|pc|constable) +(?-i:[A-Z])\w+",
        "officer",
    ),
)


class Text(NamedTuple):
    """Three lists with an entry for each token."""

    tokens: list[Token]
    gaps: list[Gap]
    capitals: list[bool]


def tidy(text: str) -> Text:
    text = _unwrap(unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)))
    for pattern, replacement in _patterns():
        text = pattern.sub(replacement, text)
    written = split(text)
    tokens = [Token(fold(word), gap) for word, gap in written]
    gaps = [_gap(tokens, at) for at in range(len(tokens))]
    capitals = [
        word[0].isupper() and gaps[at] < Gap.STOP and not _is_shouted(written, at)
        for at, (word, _) in enumerate(written)
    ]
    return Text(tokens, gaps, capitals)


def _unwrap(text: str) -> str:
    """A blank line ends a sentence, a short line is an item of a list, and a long one runs on."""
    lines = [" ".join(line.replace("\t", " | ").split()) for line in text.splitlines()]
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        runs_on = len(line) >= _WRAPPED or following[:1].islower()
        if not following:
            parts.append(f"{line} ¶ ")
        else:
            parts.append(f"{line} " if runs_on and not _NEW_ITEM.match(following) else f"{line}\n")
    return "".join(parts)


def _gap(tokens: list[Token], at: int) -> Gap:
    text, gap = tokens[at]
    if at == 0:
        return Gap.STOP
    if gap == " " or tokens[at - 1].text + gap.rstrip() + text[0] in _INSIDE_NAMES:
        return Gap.SPACE
    if _STOP.search(gap):
        return Gap.STOP
    return Gap.COMMA if _COMMA.search(gap) else Gap.SLASH if "/" in gap else Gap.SPACE


def _is_shouted(written: list[Token], at: int) -> bool:
    around = [word for word, _ in written[max(at - 2, 0) : at + 3] if word[0] != "x"]
    return written[at].text.isupper() and all(word == word.upper() for word in around)


@cache
def _patterns() -> list[tuple[re.Pattern[str], _Replacement]]:
    return [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in _REWRITES]
