"""From probabilities to the most that can be said: year, model, make, or nothing."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vmmr_data.training.heads import Floats
from vmmr_data.training.hierarchy import LEVELS, group_numbers
from vmmr_data.training.model import Model

UNKNOWN = "unknown"

_FINEST_FIRST = ("year", "generation", "model", "make", "color")


class Answer(NamedTuple):
    labels: Mapping[str, Any]
    confidence: float
    level: str
    reason: str | None  # why it says no more


class _Level(NamedTuple):
    name: str
    groups: list[int]  # of each class
    labels: Mapping[int, Mapping[str, Any]]  # of each group
    floor: float


class Answerer:
    def __init__(self, model: Model) -> None:
        classes, calibration = list(model.classes.values()), model.calibration
        finest = next(name for name in _FINEST_FIRST if name in classes[0])
        own = list(range(len(classes))), dict(enumerate(classes))
        self._levels = [_Level(finest, *own, calibration.class_floor)]
        for name, floor in (("model", calibration.class_floor), ("make", calibration.make_floor)):
            if name != finest and name in classes[0]:
                groups = group_numbers(model.classes, name)
                labels = ({key: labels[key] for key in LEVELS[name]} for labels in classes)
                self._levels.append(
                    _Level(name, groups, dict(zip(groups, labels, strict=True)), floor)
                )

    def best_class(self, probabilities: Floats) -> Answer:
        best, level = int(probabilities.argmax()), self._levels[0]
        return Answer(level.labels[best], float(probabilities[best]), level.name, None)

    def careful(self, probabilities: Floats, familiarity: float, least: float) -> Answer:
        """The finest level whose classes together reach `least`, for a vehicle that looks known."""
        reason = None
        for level in self._levels:
            sums = np.bincount(level.groups, probabilities)
            best = int(sums.argmax())
            if familiarity >= level.floor and sums[best] >= least:
                return Answer(level.labels[best], min(float(sums[best]), 1), level.name, reason)
            reason = "unfamiliar" if familiarity < level.floor else "unsure"
        return Answer({}, 0, UNKNOWN, reason)
