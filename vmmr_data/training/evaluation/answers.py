"""What a model says of each photo, kept small: no photos-by-classes table is held whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vmmr_data.core.boxes import Box
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.evaluation.cases import Case, Labels
from vmmr_data.training.evaluation.intervals import numbered
from vmmr_data.training.evaluation.naming import Naming
from vmmr_data.training.scores import NEVER, ranks_of

if TYPE_CHECKING:
    from vmmr_data.training.recognizer import Readings, Recognizer

_PROBABILITIES_AT_ONCE = 2**24


@dataclass(frozen=True, slots=True)
class Answer:
    case: Case
    box: Box | None  # what the model was shown
    truth: Labels
    actual: str
    predicted: str
    rank: int  # of the actual class, from 0
    confidence: float
    labels: Labels  # the year is a fraction where it was regressed

    @property
    def is_known(self) -> bool:
        return self.rank != NEVER


class Judge:
    """Sets a model's readings beside the truth. Classes that `naming` merges add their odds."""

    def __init__(self, classes: Sequence[Labels], colors: Sequence[str], naming: Naming) -> None:
        self._naming, self._colors = naming, colors
        self._labels = [naming.labels(labels) for labels in classes]
        self._names, self._merged = numbered([str(naming.name(labels)) for labels in classes])
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._order = np.argsort(self._merged, kind="stable")
        self._starts = np.searchsorted(self._merged[self._order], np.arange(len(self._names)))

    def answers(
        self, cases: Sequence[Case], boxes: Sequence[Box | None], readings: "Readings"
    ) -> list[Answer]:
        parts = readings.probabilities, readings.colors, readings.years
        if not all(part is None or np.isfinite(part).all() for part in parts):
            raise VmmrError("the model's outputs are not numbers; train it again")
        odds = np.add.reduceat(readings.probabilities[:, self._order], self._starts, axis=1)
        actual = [str(self._naming.name(case.labels)) for case in cases]
        ranks = ranks_of(np.array([self._numbers.get(name, -1) for name in actual]), odds)
        best = odds.argmax(axis=1)
        finest = np.where(self._merged == best[:, None], readings.probabilities, -1).argmax(axis=1)
        answers = []
        for row, case in enumerate(cases):
            labels = dict(self._labels[finest[row]])
            if readings.colors is not None and not labels.get("color"):
                labels["color"] = self._colors[readings.colors[row].argmax()]
            if readings.years is not None:
                labels["year"] = float(readings.years[row])
            answers.append(
                Answer(
                    case=case,
                    box=boxes[row],
                    truth=self._naming.labels(case.labels),
                    actual=actual[row],
                    predicted=self._names[best[row]],
                    rank=int(ranks[row]),
                    confidence=min(float(odds[row, best[row]]), 1.0),
                    labels=labels,
                )
            )
        return answers


def ask(
    workspace: Workspace,
    recognizer: "Recognizer",
    cases: Sequence[Case],
    boxes: Sequence[Box | None],
    naming: Naming,
    workers: int | None,
) -> list[Answer]:
    model = recognizer.model
    judge = Judge(list(model.classes.values()), model.colors, naming)
    step = max(_PROBABILITIES_AT_ONCE // len(model.classes), 1)
    answers = []
    for start in range(0, len(cases), step):
        some, their_boxes = cases[start : start + step], boxes[start : start + step]
        files = [case.file for case in some]
        readings = recognizer.read_files(workspace, files, workers, boxes=their_boxes)
        answers += judge.answers(some, their_boxes, readings)
    return answers
