"""A vehicle as far as a text has described it, checked against real make-model pairs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from vmmr_data.core.names import COLORS
from vmmr_data.core.names.prose import Name
from vmmr_data.searching.descriptions.cues import Kind
from vmmr_data.searching.descriptions.mentions import Detail, Mention
from vmmr_data.searching.descriptions.years import ALL_YEARS

Pair = tuple[str, str | None]
T = TypeVar("T", str, int)


@dataclass
class Values:
    """What was said of one vehicle's colors, or of its years."""

    stated: set[str | int] = field(default_factory=set)
    bounds: frozenset[str | int] | None = None
    """What "dark" or "after 2010" leaves."""
    excluded: set[str | int] = field(default_factory=set)

    def add(self, detail: Detail) -> None:
        values = detail.cue.colors | detail.cue.years
        if detail.negated:
            self.excluded |= values
        elif detail.cue.vague:
            self.bounds = values & (self.bounds or values) or values | (self.bounds or values)
        else:
            self.stated = set(values) if detail.corrects else self.stated | values

    def resolve(self, everything: Iterable[T]) -> list[T] | None:
        """None where any will do. What is both stated and denied is kept: "red, not dark red"."""
        if not (self.stated or self.bounds or self.excluded):
            return None
        wanted = self.stated or self.bounds or set(everything)
        left = wanted - self.excluded or wanted
        return sorted(value for value in everything if value in left)


@dataclass(eq=False)
class Vehicle:
    pairs: dict[Pair, None] = field(default_factory=dict)
    """It is one of these; none means any."""
    paint: Values = field(default_factory=Values)
    age: Values = field(default_factory=Values)
    body: str | None = None
    sentence: int = 0
    """Where it was last mentioned."""
    sibling: "Vehicle | None" = None
    """In "a 2014 red Civic or a blue Fit", the Fit takes the year that it lacks from the Civic."""
    is_bystander: bool = False
    is_stolen: bool = False
    unlisted: str | None = None
    denied: list[Pair] = field(default_factory=list)
    fault: str | None = None
    """Why no such vehicle exists."""

    def add(self, detail: Detail) -> None:
        (self.paint if detail.cue.kind is Kind.COLOR else self.age).add(detail)

    def narrow(self, pairs: list[Pair]) -> None:
        """A choice of another make stays: "a Toyota or a Honda, maybe a Civic"."""
        if not shared(self.pairs, pairs):
            self.pairs = dict.fromkeys(pairs) or self.pairs
            return
        models = {model for _, model in self.pairs}
        is_choice = len(models) > 1 or None in models  # not one model that several makes sell
        narrowed = (shared([old], pairs) or ([old] if is_choice else []) for old in self.pairs)
        self.pairs = {pair: None for some in narrowed for pair in some}

    def clashes(self, mention: Mention) -> bool:
        """Whether the mention's own phrase gives it another color or year."""
        for values, kind in ((self.paint, Kind.COLOR), (self.age, Kind.YEAR)):
            close = [d.cue for d in mention.details if d.is_close and d.cue.kind is kind]
            said = {value for cue in close for value in cue.colors | cue.years}
            if said and values.stated and said.isdisjoint(values.stated):
                return True
        return False

    def colors(self) -> list[str] | None:
        return self.paint.resolve(COLORS) or (self.sibling or self).paint.resolve(COLORS)

    def years(self) -> list[int] | None:
        return self.age.resolve(ALL_YEARS) or (self.sibling or self).age.resolve(ALL_YEARS)

    def doubts(self) -> Iterator[str]:
        """What the text says that a target cannot."""
        makes = [make for make, model in self.pairs if not model]
        if makes and self.unlisted:
            yield f"'{self.unlisted}' is not a listed {makes[0]} model, so any {makes[0]} matches"
        for make, model in self.denied:
            if not self.pairs or (model and make in makes):
                name = f"{make} {model or ''}".strip()
                yield f"a make or a model cannot be ruled out, so {name} still matches"

    def is_described(self) -> bool:
        return bool(self.pairs or self.paint != Values() or self.age != Values())


def shared(ours: Iterable[Pair], theirs: Iterable[Pair]) -> list[Pair]:
    """The pairs that fit both: a Honda and a Civic give a Honda Civic."""
    theirs = list(theirs)
    return [
        (make, model or other)
        for make, model in ours
        for their_make, other in theirs
        if make == their_make and (model == other or not (model and other))
    ]


def combine(names: list[Name]) -> tuple[list[Pair], str | None]:
    """The pairs that one phrase's names allow, or else why they allow none."""
    pairs = list(names[0].pairs) if names else []
    for name in names[1:]:
        if not (both := shared(pairs, name.pairs)):
            return [], mismatch(pairs, list(name.pairs))
        pairs = both
    return pairs, None


def mismatch(first: list[Pair], second: list[Pair]) -> str:
    makes, models = (second, first) if first[0][1] else (first, second)
    make, real = makes[0][0], " or ".join(f"{owner} {model}" for owner, model in models)
    return f"there is no {make} {models[0][1]}; did you mean {real}, or any {make}?"
