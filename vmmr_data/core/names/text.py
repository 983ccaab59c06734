"""Splits names into tokens that compare equal whatever the case, accents or spacing."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

MAX_TEXT = 300
"""Characters read of a title or field; a vehicle is named well before that."""
MAX_SPAN = 10
"""Tokens in the longest name."""

_HERE = Path(__file__).parent
_UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"  # kana and Han: each character is a token
_TOKEN = re.compile(r"\d[.,]\d(?!\d)|\d+|[^\W\d_]+")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b\ufeff]")
_PLAIN = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "’": "'", "‘": "'", "`": "'"}
)


class Token(NamedTuple):
    text: str
    gap: str
    """What stands between the token before and this one; empty inside "320d"."""


def fold(text: str) -> str:
    """Lower case without accents. Marks that make another letter, as in kana, stay."""
    if text.isascii():
        return text.lower()
    text = text.replace("®", "").replace("™", "").replace("´", "'")
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def tokenize(text: str) -> list[Token]:
    """Runs of letters and runs of digits; an engine size such as "1,6" is one token."""
    return split(fold(text[:MAX_TEXT]))


def split(text: str) -> list[Token]:
    """The tokens of a text of any length, as they are written."""
    text = text.replace("&", " and ")
    tokens, end = [], 0
    for found in _token_pattern(text.isascii()).finditer(text):
        tokens.append(Token(found[0].replace(",", "."), text[end : found.start()]))
        end = found.end()
    return tokens


@cache
def _token_pattern(ascii_only: bool) -> re.Pattern[str]:
    if ascii_only:  # the wide ranges take milliseconds to compile
        return _TOKEN
    return re.compile(rf"\d[.,]\d(?!\d)|\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")


def spans(tokens: Sequence[Token], start: int) -> list[tuple[str, int]]:
    """The key and end of each run of tokens from `start`, longest first."""
    found, joined = [], ""
    for end, token in enumerate(tokens[start : start + MAX_SPAN], start + 1):
        joined = _join(joined, token.text)
        found.append((joined, end))
    return found[::-1]


def key(text: str) -> str:
    """The form in which names are compared: "F-150", "f 150" and "F150" share one."""
    if text.isascii() and text.isalnum():
        return text.lower()
    joined = ""
    for token in tokenize(text):
        joined = _join(joined, token.text)
    return joined


def _join(left: str, right: str) -> str:
    # Numbers stay apart, or "Mazda 3 23" would be a 323.
    return f"{left}.{right}" if left[-1:].isdigit() and right[0].isdigit() else left + right


def spell(text: str) -> str:
    """One spelling for a name that the table lacks: "xr 7" and "XR-7" both give "XR7"."""
    text = unicodedata.normalize("NFKC", text[:MAX_TEXT]).casefold()
    # Only Latin loses its accents: elsewhere they tell letters apart.
    text = "".join(fold(letter) if letter < "\u0370" else letter for letter in text)
    text = "".join(c if unicodedata.category(c)[0] in "LMN" or c == "." else " " for c in text)
    words = re.findall(r"\d+(?:\.\d+)?|[^\d\s.]+", text)
    name = ""
    for before, word in zip(["", *words], words, strict=False):
        letters = word if before[-1:].isdigit() else before
        is_code = before[-1:].isdigit() != word[0].isdigit() and len(letters) <= 3
        name += "" if is_code or not before else " "
        name += word.upper() if len(word) <= 3 else word.capitalize()
    return name


def sections(file_name: str, folder: Path = _HERE) -> Iterator[tuple[str, str]]:
    """Each heading of a data file, with its comma-separated entries."""
    text = (folder / file_name).read_text(encoding="utf-8")
    for block in re.split(r"\n(?! )", text.strip()):
        if not block.startswith(";"):
            heading, _, entries = block.partition("\n")
            yield heading, entries.replace("\n", ",")


@cache
def words(name: str) -> frozenset[str]:
    """The keys of one list in words.txt."""
    return frozenset(key(word.strip()) for word in dict(sections("words.txt"))[name].split(","))
