"""How well each track fits a query, given the classes that the model knows."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import COLORS, Names
from vmmr_data.core.names.text import key
from vmmr_data.core.names.years import LATEST
from vmmr_data.searching.index import Floats, Votes
from vmmr_data.searching.query import Target, years_in_words
from vmmr_data.searching.results import Labels, described

_YEAR_ERROR = 3.0  # the spread of year regression, in years
_LISTED = 12
# One paint goes by either name of a group, so a reading of one is some evidence for the other.
_SHADES = (
    {"grey", "silver"},
    {"beige", "tan", "gold"},
    {"tan", "brown"},
    {"gold", "yellow"},
    {"red", "pink"},
    {"pink", "purple"},
)
_SHADE_FIT = 0.4  # under a half: alone it makes no match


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
        self.notes: list[str] = []
        # Which pairs of class and color fit. The last row is what fits whatever the class.
        self._fits = np.zeros((len(self._classes) + 1, len(COLORS)), np.float32)
        # The same for each target whose years only regression can judge, with those years.
        self._dated: list[tuple[Floats, list[int]]] = []
        refusals = [refusal for target in targets if (refusal := self._add(target))]
        if len(refusals) == len(targets):
            raise VmmrError(refusals[0])
        self.notes += [f"left out of the search: {each}" for each in dict.fromkeys(refusals)]

    @property
    def needs_model(self) -> bool:
        return bool(self._dated or (self._fits != self._fits[-1]).any())

    def confidences(self, votes: Votes) -> Floats:
        """The probability that each track's class and color fit one of the targets."""
        by_color = votes.colors @ self._fits[-1]
        further = self._fits_of(votes.classes, votes.years) - self._fits[-1]
        return np.asarray(by_color + np.einsum("tk,tkc,tc->t", votes.shares, further, votes.colors))

    def ignores_years(self, votes: Votes) -> bool:
        """Whether years were asked for that neither the classes nor regression give."""
        return bool(self._dated and np.isnan(votes.years[votes.shares[:, 0] > 0]).any())

    def likeliest(self, votes: Votes, at: int) -> Labels:
        """For the track in row `at`, whatever was asked for."""
        color = COLORS[votes.colors[at].argmax()]
        if not votes.shares[at, 0]:
            return Labels(None, None, None, color)
        return Labels(*self._named(votes, at, 0), color)

    def labels(self, votes: Votes, at: int) -> Labels:
        """The likeliest labels given that the track fits, down to the first that is in doubt."""
        [fits] = self._fits_of(votes.classes[[at]], votes.years[[at]])
        joint = votes.shares[at, :, None] * votes.colors[at] * fits
        by_color = votes.colors[at] * self._fits[-1]
        colors = joint.sum(axis=0) + by_color * (1 - votes.shares[at].sum())
        shares = joint.sum(axis=1) / colors.sum()
        named = [self._named(votes, at, row) for row in range(len(shares))]
        best = named[shares.argmax()]
        is_sure = [
            shares[[n[:depth] == best[:depth] for n in named]].sum() > 0.5 for depth in (1, 2, 3)
        ]
        sure: list[Any] = [
            label if keep else None for label, keep in zip(best, is_sure, strict=True)
        ]
        return Labels(sure[0], sure[1], sure[2], COLORS[colors.argmax()])

    def _named(self, votes: Votes, at: int, row: int) -> tuple[str | None, str | None, int | None]:
        make, family, years = self._classes[votes.classes[at, row]]
        if years and len(years) == 1:
            return make, family, years[0]
        regressed = float(votes.years[at])
        return make, family, None if math.isnan(regressed) else round(regressed)

    def _add(self, target: Target) -> str | None:
        """Mark what fits the target, or give the reason why nothing can."""
        colors = _color_fits(target.colors or COLORS)
        if not (target.make or target.model or target.years):
            self._fits = np.maximum(self._fits, colors)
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
        fits = self._fits
        if target.years and not any(self._classes[at].years for at in rows):
            self._dated.append((fits := np.zeros_like(fits), target.years))
        fits[rows] = np.maximum(fits[rows], colors)
        return None

    def _nearest(self, of_make: list[int], of_family: list[int]) -> str:
        if of_family:
            years = {year for at in of_family for year in self._classes[at].years or ()}
            return f"it knows the years {years_in_words(sorted(years))}"
        if of_make:
            kind, known = "models of that make", {self._classes[at].family for at in of_make}
        else:
            kind, known = "makes", {each.make for each in self._classes}
        if not (listed := sorted(filter(None, known))):
            return "it knows makes only" if of_make else "it knows no makes"
        more = f" and {len(listed) - _LISTED} more" if listed[_LISTED:] else ""
        return f"its {kind} are {', '.join(listed[:_LISTED])}{more}"

    def _fits_of(self, classes: NDArray[np.int32], years: Floats) -> Floats:
        """(tracks, their classes, colors), given the tracks' regressed years."""
        fits = self._fits[classes]
        for own, asked in self._dated:
            gaps = np.nan_to_num(np.abs(years[:, None] - np.array(asked)).min(axis=1))
            nearness = np.exp(-0.5 * (gaps / _YEAR_ERROR) ** 2)
            np.maximum(fits, own[classes] * nearness[:, None, None], out=fits)
        return fits


def same(asked: str | None, known: str | None) -> bool:
    return asked is None or key(asked) == key(known or "")


def _color_fits(asked: Sequence[str]) -> Floats:
    near = {color for group in _SHADES if group.intersection(asked) for color in group}
    return np.array([1 if c in asked else _SHADE_FIT * (c in near) for c in COLORS], np.float32)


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
