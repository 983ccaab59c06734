"""How well each track fits a query, given the classes that the model knows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import COLORS, Names
from vmmr_data.core.names.text import key
from vmmr_data.core.names.years import LATEST
from vmmr_data.search.index import Floats, Votes
from vmmr_data.search.query import Target
from vmmr_data.search.results import Labels, described, year_spans

_YEAR_ERROR = 3.0  # the spread of year regression, in years
_LISTED = 12


class _Class(NamedTuple):
    make: str | None
    family: str | None
    years: range | None


class Matcher:
    """`classes` is None where there is no model. `notes` says what it could not look for."""

    def __init__(
        self,
        targets: Sequence[Target],
        name: str,
        classes: Mapping[str, Mapping[str, Any]] | None,
        names: Names,
    ) -> None:
        self._name, self._has_model = name, classes is not None
        self._classes = [_read_class(labels, names) for labels in (classes or {"": {}}).values()]
        self._years: list[int] = []  # asked for, where no class has years
        self.notes: list[str] = []
        # Which pairs of class and color fit. The last row is what fits whatever the class.
        self._fits = np.zeros((len(self._classes) + 1, len(COLORS)), np.float32)
        refusals = [refusal for target in targets if (refusal := self._add(target))]
        if len(refusals) == len(targets):
            raise VmmrError(refusals[0])
        self.notes += [f"left out of the search: {each}" for each in dict.fromkeys(refusals)]

    @property
    def needs_model(self) -> bool:
        return bool((self._fits != self._fits[-1]).any())

    def confidences(self, votes: Votes) -> Floats:
        """The probability that each track's class and color fit one of the targets."""
        by_color = votes.colors @ self._fits[-1]
        further = (self._fits - self._fits[-1])[votes.classes]
        by_class = np.einsum("tk,tkc,tc->t", votes.shares, further, votes.colors)
        return np.asarray(by_color + by_class * self._year_fit(votes.years))

    def labels(self, votes: Votes, at: int, must_fit: bool = True) -> Labels:
        """The likeliest class and color of the track in row `at`."""
        joint = (votes.shares[at, :, None] + 1e-9) * votes.colors[at]
        fits = self._fits[votes.classes[at]] if must_fit else 1
        row, color = np.unravel_index(np.argmax(joint * fits), joint.shape)
        if votes.shares[at, row] == 0:
            return Labels(None, None, None, COLORS[color])
        make, family, years = self._classes[votes.classes[at, row]]
        year = years[0] if years and len(years) == 1 else None
        if year is None and not np.isnan(votes.years[at]):
            year = round(float(votes.years[at]))
        return Labels(make, family, year, COLORS[color])

    def _add(self, target: Target) -> str | None:
        """Mark what fits the target, or give the reason why nothing can."""
        colors = [color in (target.colors or COLORS) for color in COLORS]
        if not (target.make or target.model or target.years):
            self._fits[:, colors] = 1
            return None
        if not self._has_model:
            return (
                f"there is no model named {self._name}, and only a color can be found without "
                f"one; fit it with `vmmr-data train {self._name}`"
            )
        of_make = [at for at, each in enumerate(self._classes) if same(target.make, each.make)]
        of_family = [at for at in of_make if same(target.model, self._classes[at].family)]
        rows = [at for at in of_family if _share_a_year(target.years, self._classes[at].years)]
        if not rows:
            asked = described(Target(target.make, target.model, target.years, None))
            return f"the model {self._name} knows no {asked} ({self._nearest(of_make, of_family)})"
        if target.years and not any(self._classes[at].years for at in rows):
            self._years += target.years
        self._fits[np.ix_(rows, colors)] = 1
        return None

    def _nearest(self, of_make: list[int], of_family: list[int]) -> str:
        if of_family:
            years = [year for at in of_family for year in self._classes[at].years or ()]
            return f"it knows the years {year_spans(years)}"
        if of_make:
            kind, known = "models of that make", {self._classes[at].family for at in of_make}
        else:
            kind, known = "makes", {each.make for each in self._classes}
        if not (listed := sorted(filter(None, known))):
            return "it knows makes only" if of_make else "it knows no makes"
        more = f" and {len(listed) - _LISTED} more" if listed[_LISTED:] else ""
        return f"its {kind} are {', '.join(listed[:_LISTED])}{more}"

    def _year_fit(self, years: Floats) -> Floats:
        if not self._years or not len(years):
            return np.ones_like(years)
        note = f"the model {self._name} does not tell years apart, so any year matches"
        if np.isnan(years).all() and note not in self.notes:
            self.notes.append(note)
        gaps = np.abs(years[:, None] - np.array(self._years)).min(axis=1)
        return np.asarray(np.exp(-0.5 * (np.nan_to_num(gaps) / _YEAR_ERROR) ** 2))


def same(asked: str | None, known: str | None) -> bool:
    return asked is None or key(asked) == key(known or "")


def _share_a_year(asked: list[int] | None, known: range | None) -> bool:
    return not (asked and known) or any(year in known for year in asked)


def _read_class(labels: Mapping[str, Any], names: Names) -> _Class:
    """A benchmark's "Prius Sedan" is of the family Prius, which is what a query names."""
    vehicle = names.resolve(make=labels.get("make"), model=labels.get("model"))
    years = None
    if year := labels.get("year"):
        years = range(year, year + 1)
    elif span := re.fullmatch(r"(\d{4})-(\d{4}|on)", labels.get("generation") or ""):
        years = range(int(span[1]), (LATEST if span[2] == "on" else int(span[2])) + 1)
    return _Class(vehicle.make, vehicle.model, years)
