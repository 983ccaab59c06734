"""Answers from given probabilities, for testing scores and their pictures without a model."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np

from vmmr_data.training.evaluation.answers import Judge
from vmmr_data.training.evaluation.cases import Case
from vmmr_data.training.evaluation.naming import Naming


def answers_of(truth, classes, probabilities, by="model", cars=None, palette=(), **readings):
    cars = range(len(truth)) if cars is None else cars
    cases = [
        Case(Path(f"{row}.jpg"), labels, str(car), f"site {row % 2}")
        for row, (labels, car) in enumerate(zip(truth, cars, strict=True))
    ]
    readings = {"colors": None, "years": None, **readings}
    readings = SimpleNamespace(probabilities=np.asarray(probabilities, float), **readings)
    return Judge(classes, palette, Naming(by)).answers(cases, [None] * len(cases), readings)


def generated(classes, photos, seed=0, skill=6):
    """Labels, class numbers and probabilities of a model that mixes up neighbouring classes."""
    chance = np.random.default_rng(seed)
    labels = [{"make": f"make{n // 40:02}", "model": f"m{n:04}"} for n in range(classes)]
    truth = np.arange(photos) // 2 % classes
    logits = chance.normal(0, 1.5, (photos, classes))
    logits[np.arange(photos), truth] += skill
    logits[np.arange(photos), (truth + 1) % classes] += skill / 2
    odds = np.exp(logits)
    return labels, truth, odds / odds.sum(axis=1, keepdims=True)


def generated_answers(classes, photos, **settings):
    labels, truth, probabilities = generated(classes, photos, **settings)
    return answers_of(
        [labels[n] for n in truth], labels, probabilities, cars=np.arange(photos) // 2
    )
