"""Two models on the same photos: is a difference in top-1 more than chance?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr

from vmmr_data.training.evaluation.answers import Answer
from vmmr_data.training.evaluation.intervals import Numbers, Values, mean, numbered
from vmmr_data.training.evaluation.results import ClassDifference, Difference

_MOST_EXACT_STEPS = 10**8


def sign_flip_test(gains: Values, cars: Numbers) -> float:
    """The two-sided p-value of swapping the models car by car.

    `gains` is 1, 0 or -1 for each photo. With one photo a car this is McNemar's exact test.
    """
    by_car = np.bincount(np.unique(cars, return_inverse=True)[1], gains).astype(np.intp)
    sizes, observed = np.abs(by_car[by_car != 0]), abs(int(by_car.sum()))
    if not observed:
        return 1.0
    total = int(sizes.sum())
    if len(sizes) * total > _MOST_EXACT_STEPS:
        return float(2 * ndtr((1 - observed) / np.sqrt(np.sum(sizes**2))))
    # The chance of each number of photos that the first model wins, up to the rarer side's.
    chances = np.zeros((total - observed) // 2 + 1)
    chances[0] = 1
    for size in sizes:
        chances[size:] = chances[size:] + chances[: max(len(chances) - size, 0)]
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)


def false_discovery_rates(p_values: Values) -> Values:
    """Benjamini and Hochberg's q-values."""
    order = np.argsort(-p_values)
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    return np.minimum.accumulate(scaled)[np.argsort(order)]


def differences(
    answers: Mapping[str, Sequence[Answer]],
) -> tuple[Difference, Difference | None, dict[str, ClassDifference]]:
    """The first model against the second: on all photos, in shared classes, and class by class."""
    ours, theirs = answers.values()
    cars = numbered([answer.case.car for answer in ours])[1]
    hits = np.array([[answer.rank == 0 for answer in own] for own in (ours, theirs)], np.intp)
    gains = hits[0] - hits[1]

    def difference(rows: Values) -> Difference:
        top1, other_top1 = hits[:, rows].mean(axis=1).tolist()
        change = mean(gains[rows], cars[rows], (-1, 1))
        return Difference(top1, other_top1, change, sign_flip_test(gains[rows], cars[rows]))

    members = defaultdict(list)
    for row, answer in enumerate(ours):
        members[answer.actual].append(row)
    by_class = sorted(members.items())
    p_values = np.array([sign_flip_test(gains[rows], cars[rows]) for _, rows in by_class])
    classes = {
        name: ClassDifference(
            photos=len(rows),
            cars=len(set(cars[rows])),
            top1=float(hits[0, rows].mean()),
            other_top1=float(hits[1, rows].mean()),
            p_value=float(p),
            q_value=float(q),
            unknown_to=[model for model, own in answers.items() if not own[rows[0]].is_known],
        )
        for (name, rows), p, q in zip(
            by_class, p_values, false_discovery_rates(p_values), strict=True
        )
    }
    shared = np.array([not classes[answer.actual].unknown_to for answer in ours])
    return difference(np.arange(len(ours))), difference(shared) if shared.any() else None, classes
