"""95% intervals that count cars, since the photos of one car are right or wrong together."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

Numbers = NDArray[np.intp]
Values = NDArray[Any]

_UPPER = 0.975
_Z = float(ndtri(_UPPER))


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    photos: int
    cars: int

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


class _Spread(NamedTuple):
    """Each holds one entry a group."""

    groups: Numbers
    mean: Values
    variance: Values  # of the mean, by linearisation over cars; 0 with one car
    photos: Values
    cars: Values
    if_alike: Values  # the effective sample size if a car's photos always agree
    if_independent: Values


def _spread(values: Values, cars: Numbers, groups: Numbers, weights: Values) -> _Spread:
    present, group = np.unique(groups, return_inverse=True)
    span = cars.max() + 1
    units, unit = np.unique(group * span + cars, return_inverse=True)
    owner = units // span
    total, count = np.bincount(group, weights), np.bincount(owner)
    mean = np.bincount(group, weights * values) / total
    residuals = np.bincount(unit, weights * (values - mean[group]))
    return _Spread(
        groups=present,
        mean=mean,
        variance=np.bincount(owner, residuals**2) / total**2 * count / (count - 1).clip(1),
        photos=np.bincount(group),
        cars=count,
        if_alike=total**2 / np.bincount(owner, np.bincount(unit, weights) ** 2),
        if_independent=total**2 / np.bincount(group, weights**2),
    )


def shares(
    hits: Values, cars: Numbers, groups: Numbers, weights: Values | None = None
) -> dict[int, Estimate]:
    """For each group, the mean of values from 0 to 1, in Wilson's interval.

    The sample size is the effective one that the spread between cars gives. A small sample often
    lacks the car that is wrong throughout, so the variance allows for one that is off by a half.
    """
    found = _spread(hits, cars, groups, np.ones(len(hits)) if weights is None else weights)
    share = found.mean.clip(0, 1)
    variance = found.variance + (0.5 / found.if_alike) ** 2
    size = (share * (1 - share) / variance).clip(found.if_alike, found.if_independent)
    pull = _Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = (centre - reach).clip(0, share), (centre + reach).clip(share, 1)
    columns = (column.tolist() for column in (share, low, high, found.photos, found.cars))
    return dict(zip(found.groups.tolist(), map(Estimate, *columns), strict=True))


def share(hits: Values, cars: Numbers, weights: Values | None = None) -> Estimate:
    return shares(hits, cars, np.zeros_like(cars), weights)[0]


def mean(
    values: Values, cars: Numbers, bounds: tuple[float, float], surprise: float = 1
) -> Estimate:
    """In Student's interval over cars, within `bounds`, which are all that one car can tell.

    The variance allows for one more car that is off by `surprise`, so that a sample in which
    nothing differs does not pass for certainty.
    """
    found = _spread(values, cars, np.zeros_like(cars), np.ones(len(values)))
    value, count = float(found.mean[0]), int(found.cars[0])
    reach = stdtrit(count - 1, _UPPER) * np.sqrt(found.variance[0] + (surprise / count) ** 2)
    low, high = np.clip([value - reach, value + reach], *bounds).tolist() if count > 1 else bounds
    return Estimate(value, float(low), float(high), len(values), count)


def numbered(names: list[str]) -> tuple[list[str], Numbers]:
    """The distinct names in order, and each name's place among them."""
    distinct = sorted(set(names))
    places = {name: place for place, name in enumerate(distinct)}
    return distinct, np.array([places[name] for name in names], np.intp)
