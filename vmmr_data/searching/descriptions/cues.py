"""What a description is made of, and the hash map from its phrases to their kinds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from functools import cache
from pathlib import Path

from vmmr_data.core.names.prose import Name
from vmmr_data.core.names.text import Token, sections

REACH = 14
"""Cues that any rule looks ahead or back, which keeps reading linear in the text."""

_LONGEST_PHRASE = 4


class Kind(StrEnum):
    """lexicon.txt lists and explains all but the first five."""

    NAME = auto()
    COLOR = auto()
    YEAR = auto()
    WORD = auto()  # not listed: most often a noun or a trim
    END = auto()  # stands before and after the text
    CAR = auto()
    BODY = auto()
    ONE = auto()
    ORDINAL = auto()
    TRAIT = auto()
    TINT = auto()
    PAINT = auto()
    FIELD = auto()
    A = auto()
    THE = auto()
    THAT = auto()
    HIS = auto()
    MY = auto()
    ANOTHER = auto()
    IT = auto()
    BOTH = auto()
    WHICH = auto()
    IS = auto()
    HEDGE = auto()
    NOT = auto()
    OR = auto()
    AND = auto()
    BUT = auto()
    CORRECTION = auto()
    CLAUSE = auto()
    IN = auto()
    FROM = auto()
    WITH = auto()
    PLACE = auto()
    DRIVES = auto()
    HITS = auto()
    STOLEN = auto()
    PATROL = auto()
    SELF = auto()
    BYSTANDER = auto()
    PERSON = auto()
    WORN = auto()
    PART = auto()
    THING = auto()
    PLAIN = auto()


HEADS = frozenset({Kind.NAME, Kind.CAR, Kind.BODY})
DETAILS = frozenset({Kind.COLOR, Kind.YEAR})
PEOPLE = frozenset({Kind.PERSON, Kind.BYSTANDER})
NOUNS = PEOPLE | {Kind.WORN, Kind.PART, Kind.THING}
DETERMINERS = frozenset({Kind.A, Kind.THE, Kind.THAT, Kind.HIS, Kind.MY, Kind.ANOTHER})
MODIFIERS = DETAILS | {Kind.TRAIT, Kind.TINT, Kind.PAINT}
PRONOUNS = frozenset({"he", "she", "they", "him", "them"})
SURNAMES = frozenset({"black", "brown", "gold", "gray", "green", "grey", "silver", "tan", "white"})


class Gap(IntEnum):
    SPACE = 0
    SLASH = 1
    COMMA = 2  # also a colon, a dash, a bracket or the end of a short line
    STOP = 3


@dataclass(slots=True, eq=False)
class Cue:
    kind: Kind
    text: str
    """In lower case, with a space between words."""
    gap: Gap
    """What stands before it."""
    capital: bool = False
    """Whether its writer chose a capital: not at a sentence's start, and not while shouting."""
    name: Name | None = None
    colors: frozenset[str] = frozenset()
    years: frozenset[int] = frozenset()
    vague: bool = False
    """True of "dark" as a color, and of a year that is only a bound."""
    unsure: bool = False
    """A misspelt color or a bare two-digit year, which counts only right beside a name."""


def phrase_at(tokens: Sequence[Token]) -> tuple[Kind, int]:
    """The kind and the size of the longest listed phrase that starts `tokens`."""
    lexicon = _lexicon()
    for size in range(min(len(tokens), _LONGEST_PHRASE), 0, -1):
        if kind := lexicon.get(" ".join(token.text for token in tokens[:size])):
            return kind, size
    return Kind.WORD, 1


def before(cues: Sequence[Cue], at: int, until: Gap = Gap.STOP) -> Iterator[int]:
    """The positions before `at`, nearest first, up to a gap as wide as `until`."""
    for here in range(at, max(at - REACH, 1), -1):
        if cues[here].gap >= until:
            return
        yield here - 1


def after(cues: Sequence[Cue], at: int, until: Gap = Gap.STOP) -> Iterator[int]:
    for here in range(at + 1, min(at + REACH, len(cues) - 1)):
        if cues[here].gap >= until:
            return
        yield here


def follower(cues: Sequence[Cue], at: int) -> Kind:
    """The kind of the cue that follows with no punctuation between."""
    is_joined = at + 1 < len(cues) and cues[at + 1].gap is Gap.SPACE
    return cues[at + 1].kind if is_joined else Kind.END


def is_verb(cue: Cue) -> bool:
    is_trim = cue.text in ("limited", "unlimited", "touring", "lightning")
    return cue.text.endswith(("ed", "ing", "ly")) and not is_trim


@cache
def _lexicon() -> dict[str, Kind]:
    return {
        phrase.strip(): Kind(kind)
        for kind, phrases in sections("lexicon.txt", Path(__file__).parent)
        for phrase in phrases.split(",")
    }
