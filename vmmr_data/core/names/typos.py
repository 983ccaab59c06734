"""Tells a slip of the finger from another name."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

_DOUBLED = re.compile(r"(.)\1")
_VOWELS = re.compile("[aeiou]")


def correct(typed: str, known: Mapping[str, str]) -> str | None:
    """The one name in `known` (key to name) of which `typed` is a misspelling, if any."""
    if len(typed) < 4 or not (typed.isascii() and typed.isalpha()):
        return None
    close = {name for key, name in known.items() if key[0] == typed[0] and _is_slip(typed, key)}
    return close.pop() if len(close) == 1 else None


def near(typed: str, known: Mapping[str, str]) -> list[str]:
    """The names that `typed` may be if spelled by ear, closest first. Context must decide."""
    if len(typed) < 4 or not (typed.isascii() and typed.isalpha()) or typed.endswith(("ed", "ing")):
        return []
    keys = [key for key in known if key[0] == typed[0] and len(key) > 3 and key.isalpha()]
    close = [key for key in keys if _is_slip(typed, key)] or [k for k in keys if _is_near(typed, k)]
    close.sort(key=lambda key: -_likeness(typed, key))
    return list(dict.fromkeys(known[key] for key in close))


def _is_near(typed: str, name: str) -> bool:
    if abs(len(typed) - len(name)) > 1:
        return False
    if len(name) == 4:
        return typed in (name[0] + name[2:0:-1] + name[3], name[:2] + name[:1:-1])
    if name in (typed[:-1], typed + name[-1], typed[:-1] + name[-1]):
        return True
    sounds_alike = _VOWELS.sub("", _sound(typed)) == _VOWELS.sub("", _sound(name))
    return len(name) >= 7 and sounds_alike and _likeness(typed, name) >= 0.7


def _likeness(typed: str, name: str) -> float:
    return SequenceMatcher(None, typed, name).ratio()


def _is_slip(typed: str, name: str) -> bool:
    """Short names lie close together (Verso, Versa), so the riskier edits need longer ones."""
    if len(name) < 5 or abs(len(typed) - len(name)) > 2 or not name.isalpha():
        return False
    if _sound(typed) == _sound(name):
        return True
    same = next((i for i, (a, b) in enumerate(zip(typed, name, strict=False)) if a != b), None)
    if same is None:  # one only adds an ending, as real names do: Minica, Minicab
        return False
    rest, wanted = typed[same:], name[same:]
    swapped = rest[1::-1] + rest[2:] == wanted
    dropped, added = rest == wanted[1:], rest[1:] == wanted
    replaced = rest[1:] == wanted[1:] and len(rest) > 1 and len(name) >= 6
    return swapped or dropped or added or replaced


def _sound(word: str) -> str:
    return _DOUBLED.sub(r"\1", word.replace("y", "i").replace("k", "c").replace("q", "c"))
