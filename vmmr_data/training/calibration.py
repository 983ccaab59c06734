"""What unseen cars say of a model's logits: how to scale them, and how high a known car's are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vmmr_data.training.heads import Floats

_LEAST_WEIGHT = 1e-3
_KNOWN_CARS_DOUBTED = 0.02


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def likeliest_weights(parts: Floats, truth: NDArray[np.intp]) -> tuple[NDArray[np.float64], float]:
    """The weights of (photos, classes, parts) logits under which these labels are likeliest.

    Every class counts alike. A part that means nothing gets a weight near 0. The pull towards 1
    keeps a few photos without an error from making the model overconfident. The loss comes too.
    """
    from scipy.optimize import minimize

    sizes = np.bincount(truth)
    importance = len(truth) / np.count_nonzero(sizes) / sizes[truth]
    leads = (parts - parts[np.arange(len(truth)), truth][:, None]).astype(np.float64)

    def loss(weights: NDArray[np.float64]) -> tuple[float, Any]:
        logits = leads @ weights
        tops = logits.max(axis=1)
        odds = np.exp(logits - tops[:, None])
        totals = odds.sum(axis=1)
        slope = np.einsum("n,nk->k", importance / totals, np.einsum("nc,nck->nk", odds, leads))
        value = importance @ (tops + np.log(totals)) + np.square(weights - 1).sum()
        return value, slope + 2 * (weights - 1)

    count = parts.shape[2]
    best = minimize(loss, np.ones(count), jac=True, bounds=[(_LEAST_WEIGHT, None)] * count)
    return np.asarray(best.x), float(best.fun)


def logit_scale(logits: Floats, truth: NDArray[np.intp]) -> float:
    """One over the temperature."""
    return float(likeliest_weights(logits[..., None], truth)[0][0]) if len(truth) else 1.0


def familiarity_floors(logits: Floats, truth: NDArray[np.intp]) -> tuple[float, float]:
    """How high the top logit must be to name a class, and to name only its make.

    Without its own class's logit, a photo stands for a car that the model never learnt. Where
    the two kinds lie far apart, the floor leaves room for known cars in photos worse than these.
    """
    known, others = logits.max(axis=1), logits.copy()
    others[np.arange(len(truth)), truth] = -np.inf
    usual, weak = np.median(known), np.quantile(known, _KNOWN_CARS_DOUBTED, method="lower")
    halfway = (usual + np.median(others.max(axis=1))) / 2
    floor = min((halfway + weak) / 2, weak)
    return float(floor), float(floor - (usual - floor) / 4)
