"""Maps color words and paint names in many languages to the 15 colors of the VCoR dataset."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from vmmr_data.core.names.text import MAX_TEXT, fold, key, sections

COLORS = (
    "beige", "black", "blue", "brown", "gold", "green", "grey", "orange",
    "pink", "purple", "red", "silver", "tan", "white", "yellow",
)  # fmt: skip

_LONGEST_ENDING = 3
# What follows these is a roof, a second tone or the upholstery.
_SECOND_COLOR = re.compile(r"[/,;+&(|]| (?:with|and|on|over|mit|und|con|y|avec|et|met|e) ")
# German, Dutch, Nordic, Slavic and Hungarian write "dark blue metallic" as one word.
_FINISH = re.compile(r"(?:metall?i[cksz]+\w*|metal|perl\w*|pearl|uni|matt?|farben|farbig)$")
_SHADE = re.compile(r"^(?:dunkel|hell|donker|licht|dark|light|mork|morke|ljus|lys|ciemno|jasno|"
                    r"tmavo|svetlo|sotet|vilagos|темно|светло)")  # fmt: skip
_COMPOUND_ENDS = (
    "schwarz", "weiss", "grau", "blau", "grun", "gruen", "gelb", "braun", "silber", "beige", "gold",
    "orange", "violett", "rot", "zwart", "grijs", "blauw", "groen", "rood", "zilver", "black",
    "white", "silver", "blue", "green", "grey", "gray",
)  # fmt: skip


class _Word(NamedTuple):
    color: str
    comes_first: bool
    is_shade: bool


@lru_cache(maxsize=4096)
def read_color(text: str) -> str | None:
    """The body color that `text` names, or None."""
    for part in _SECOND_COLOR.split(fold(text[:MAX_TEXT])):
        found = _color_words(part)
        if found := [word for word in found if not word.is_shade] or found:
            if {word.color for word in found} == {"grey", "silver"}:
                return "silver"  # "gris plata", "Silbergrau"
            return found[0 if found[0].comes_first else -1].color
    return None


def _color_words(text: str) -> list[_Word]:
    table = _table()
    if whole := table.get(key(text)):
        return [whole]
    found = [word for part in re.findall(r"[^\W\d_]+", text) if (word := _look_up(part))]
    if found or text.isascii():
        return found
    # Chinese, Japanese and Korean have no spaces; 金属 is "metallic", not gold.
    text = text.replace("金属", "")
    inside = [name for name in table if name >= "\u3040" and name in text]
    return [table[name] for name in sorted(inside, key=text.rfind)]


def _look_up(word: str) -> _Word | None:
    table = _table()
    for form in (word, _SHADE.sub("", _FINISH.sub("", word))):
        stems = (f"{form[: len(form) - cut]}*" for cut in range(_LONGEST_ENDING + 1))
        if name := next((name for name in (form, *stems) if name in table), None):
            return table[name]
    if form == "silbergrau":
        return _look_up("silber")
    ending = next((end for end in _COMPOUND_ENDS if form.endswith(end)), None)
    return _look_up(ending) if ending and len(form) > max(len(ending) + 2, 6) else None


@cache
def _table() -> dict[str, _Word]:
    return {
        fold(entry.lstrip("^~")).replace(" ", ""): _Word(color, entry[0] == "^", entry[0] == "~")
        for color, entries in sections("colors.txt")
        for entry in map(str.strip, entries.split(","))
    }
