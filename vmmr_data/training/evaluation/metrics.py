"""From a model's answers to its scores."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from vmmr_data.training.evaluation.answers import Answer
from vmmr_data.training.evaluation.calibration import calibration, coverage
from vmmr_data.training.evaluation.intervals import (
    Estimate,
    Numbers,
    Values,
    numbered,
    share,
    shares,
)
from vmmr_data.training.evaluation.label_metrics import label_scores, year_error
from vmmr_data.training.evaluation.results import Evaluation


def measure(answers: Sequence[Answer], split: str, by: str, model: str) -> Evaluation:
    cars = numbered([answer.case.car for answer in answers])[1]
    ranks = np.array([answer.rank for answer in answers])
    hits = ranks == 0
    names, numbers = numbered([a.actual for a in answers] + [a.predicted for a in answers])
    actual, predicted = np.split(numbers, 2)
    accuracy, exact_match, multilabel_accuracy = label_scores(answers, cars)
    figures = {
        **{f"top{k}": share(ranks < k, cars) for k in (1, 3, 5)},
        **_class_means(actual, predicted, cars),
        "exact_match": exact_match,
        "multilabel_accuracy": multilabel_accuracy,
    }
    figures["mean_class_top1"] = figures["recall"]
    confidence = np.array([answer.confidence for answer in answers])
    calibration_error, bands = calibration(confidence, hits, cars)
    sources, source = numbered([answer.case.source for answer in answers])

    def top1_without(goes: Callable[[Answer], bool]) -> Estimate | None:
        kept = np.array([not goes(answer) for answer in answers])
        return share(hits[kept], cars[kept]) if kept.any() and not kept.all() else None

    return Evaluation(
        split=split,
        by=by,
        photos=len(answers),
        cars=figures["top1"].cars,
        **{name: found.value for name, found in figures.items()},  # type: ignore[arg-type]
        intervals={name: (found.low, found.high) for name, found in figures.items()},
        accuracy=accuracy,
        year_error=year_error(answers, cars),
        calibration_error=calibration_error,
        calibration=bands,
        coverage=coverage(confidence, hits, cars),
        classes=_by_class(names, actual, predicted, cars),
        sources={sources[number]: own for number, own in shares(hits, cars, source).items()},
        unknown_classes=dict(Counter(a.actual for a in answers if not a.is_known).most_common()),
        known_top1=top1_without(lambda answer: not answer.is_known),
        unseen_top1=top1_without(lambda answer: model in answer.case.seen_by),
        confusion=_confusion(answers),
        confused=[],
    )


def _class_means(actual: Numbers, predicted: Numbers, cars: Numbers) -> dict[str, Estimate]:
    """Macro averages over the classes that have photos.

    A class's recall is the mean of the hits among its photos, its precision the mean among the
    photos that were given its name, and its F1 the mean among both together.
    """
    hits = actual == predicted
    named = np.isin(predicted, actual)
    never_named = ~np.isin(actual, predicted)  # its misses stand in, for a precision of 0

    def over_classes(as_actual: Values, as_predicted: Values) -> Estimate:
        rows = np.concatenate([np.flatnonzero(as_actual), np.flatnonzero(as_predicted)])
        classes = np.concatenate([actual[as_actual], predicted[as_predicted]])
        return share(hits[rows], cars[rows], 1 / np.bincount(classes)[classes])

    every = np.ones(len(hits), bool)
    return {
        "precision": over_classes(never_named, named),
        "recall": over_classes(every, ~every),
        "f1": over_classes(every, named),
    }


def _by_class(
    names: list[str], actual: Numbers, predicted: Numbers, cars: Numbers
) -> dict[str, dict[str, float]]:
    hits = actual == predicted
    right = np.bincount(actual, hits, len(names)).tolist()
    named = np.bincount(predicted, minlength=len(names)).tolist()
    return {
        names[number]: {
            "photos": own.photos,
            "cars": own.cars,
            "top1": own.value,
            "low": own.low,
            "high": own.high,
            "precision": right[number] / max(named[number], 1),
            "recall": own.value,
            "f1": 2 * right[number] / (named[number] + own.photos),
        }
        for number, own in shares(hits, cars, actual).items()
    }


def _confusion(answers: Sequence[Answer]) -> dict[str, dict[str, int]]:
    rows = defaultdict[str, dict[str, int]](dict)
    cells = Counter((answer.actual, answer.predicted) for answer in answers)
    for (actual, predicted), photos in sorted(cells.items()):
        rows[actual][predicted] = photos
    return dict(rows)
