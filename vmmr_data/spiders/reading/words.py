"""Looks up labels, class names, link texts and addresses in words.toml."""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from vmmr_data.core.names.text import fold

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOTE = re.compile(r"([^(]+)\(([^)]*)\)[ :]*")  # as in "Year (month/year)"
_LONGEST_LABEL = 48
_LONGEST_TEXT = 300
_STEM_LENGTHS = range(4, 16)

_DISTANCE = "k?m|км|k? ?miles|mi|mil"
MILEAGE = re.compile(rf"\d[\d .,']* ?(?:{_DISTANCE})\.?", re.IGNORECASE)
PRICE_OR_MILEAGE = re.compile(
    r"[$€£¥₽₴] ?\d|\b(?:usd|eur|gbp|chf|aud|cad) ?\d|\d,-|"
    rf"\d ?(?:[$€₽₴]|(?:kč|zł|ft|kr|eur|chf|pln|czk|lei|руб|грн|{_DISTANCE})\b)",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?<!\d)(?:19\d\d|20[0-4]\d)(?!\d)")


def split_words(text: str) -> list[str]:
    """Folded runs of letters, with camelCase taken apart."""
    return _WORD.findall(fold(_CAMEL_HUMP.sub(" ", text)))


def label(text: str) -> str | None:
    """The field that this label or JSON key stands for."""
    return _label(text) if len(text) <= _LONGEST_LABEL else None


def topics(text: str) -> frozenset[str]:
    """The topics that a short text mentions."""
    return _topics(text[:_LONGEST_TEXT])


@lru_cache(maxsize=8192)
def _label(text: str) -> str | None:
    # A number makes it a value ("Model 3"), unless it is an ordinal ("1. Inverkehrsetzung").
    if any(map(str.isdigit, text.removeprefix("1"))):
        return None
    words = split_words(text)
    if field := _labels().get("".join(words)):
        return field
    noted = _NOTE.fullmatch(text)
    if noted and not any(_label(word) == "other" for word in noted[2].split()):
        return _label(noted[1])
    return _labels().get(_without_glue(words)) if len(words) > 1 else None


def _without_glue(words: list[str]) -> str:
    return "".join(word for word in words if "glue" not in _word_topics(word))


@lru_cache(maxsize=8192)
def _topics(text: str) -> frozenset[str]:
    words, entries = split_words(text), _entries()
    found: set[str] = set()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        found.update(_word_topics(word), entries.get(f"{word} {following}", ()))
    return frozenset(found)


@lru_cache(maxsize=8192)
def _word_topics(word: str) -> frozenset[str]:
    forms = [word, *(f"{word[:length]}*" for length in _STEM_LENGTHS if length <= len(word))]
    return frozenset(topic for form in forms for topic in _entries().get(form, ()))


@cache
def _labels() -> dict[str, str]:
    listed = [(field, split_words(entry)) for field, entry in _listed("labels")]
    short = {key: field for field, words in listed if (key := _without_glue(words))}
    return short | {"".join(words): field for field, words in listed}


@cache
def _entries() -> dict[str, list[str]]:
    entries = defaultdict(list)
    for topic, entry in _listed("topics"):
        entries[" ".join(split_words(entry)) + "*" * entry.endswith("*")].append(topic)
    return dict(entries)


def _listed(table: str) -> list[tuple[str, str]]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    lists: dict[str, str] = tomllib.loads(text)[table]
    return [(name, entry.strip()) for name, listed in lists.items() for entry in listed.split(",")]
