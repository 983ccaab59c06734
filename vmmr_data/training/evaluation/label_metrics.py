"""Scores on the single labels: make, model, year or generation, and color."""

from collections.abc import Sequence

import numpy as np

from vmmr_data.training.evaluation.answers import Answer
from vmmr_data.training.evaluation.cases import FIELDS, Labels
from vmmr_data.training.evaluation.intervals import Estimate, Numbers, mean, share
from vmmr_data.training.evaluation.naming import class_name
from vmmr_data.training.evaluation.results import YearError

_LONGEST_ERROR = 150  # years


def label_scores(
    answers: Sequence[Answer], cars: Numbers
) -> tuple[dict[str, Estimate], Estimate, Estimate]:
    """Accuracy by label, then V-Localize's exact match ratio and multi-label accuracy.

    A label counts where the photo has it and the model gives it.
    """
    told, right, alone = np.array([_verdicts(answer) for answer in answers]).transpose(2, 1, 0)
    accuracy = {
        name: share(hits[rows], cars[rows])
        for name, rows, hits in zip(FIELDS, told, right, strict=True)
        if rows.any()
    }
    labels, shared = told.sum(axis=0), alone.sum(axis=0)
    # A wrong label adds two members to the union of the true and the predicted set.
    return accuracy, share(shared == labels, cars), share(shared / (2 * labels - shared), cars)


def _verdicts(answer: Answer) -> list[tuple[bool, bool, bool]]:
    """For each label: whether it counts, is right with those above it, and is right by itself."""
    given: Labels = {**answer.labels}
    if given.get("year") is not None:
        given["year"] = round(given["year"])
    verdicts = []
    for name in FIELDS:
        actual, predicted = class_name(answer.truth, name), class_name(given, name)
        counts = actual is not None and predicted is not None
        right = counts and actual == predicted
        # A year means the same on any car; a model's or a generation's name does not.
        alone = counts and given["year"] == answer.truth["year"] if name == "year" else right
        verdicts.append((counts, right, alone))
    return verdicts


def year_error(answers: Sequence[Answer], cars: Numbers) -> YearError | None:
    years = np.array([(a.labels.get("year"), a.truth.get("year")) for a in answers], float)
    errors = np.abs(years[:, 0] - years[:, 1])
    if not (told := ~np.isnan(errors)).any():
        return None
    errors, cars = errors[told], cars[told]
    return YearError(
        mean_absolute=mean(errors, cars, (0, max(_LONGEST_ERROR, errors.max()))),
        mean_squared=float(np.mean(errors**2)),
        within_one=share(errors <= 1, cars),
    )
