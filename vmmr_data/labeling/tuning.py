"""Fine-tunes the color head's last layer without forgetting the colors that it is not shown."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.labeling.color_reader import shipped_arrays, softmax

_ANCHOR_WEIGHT = 0.1
_RIDGE = 20.0
_STEPS = 60


class Lessons(NamedTuple):
    """One row a photo."""

    vectors: Floats
    colors: NDArray[np.intp]
    weights: Floats
    rivals: NDArray[np.bool_]  # (photos, colors): those that its label was chosen among


def tune(lessons: Lessons) -> Floats:
    """Logistic regression that is drawn to the shipped layer and to its answers on the anchors.

    A label says nothing against a color that is not among its rivals.
    """
    shipped, anchors = shipped_arrays()["layer"], shipped_arrays()["anchors"]
    vectors = np.concatenate([lessons.vectors, anchors])
    one_hot = np.eye(shipped.shape[1], dtype=np.float32)[lessons.colors]
    targets = np.concatenate([one_hot, softmax(anchors @ shipped)])
    weights = np.append(lessons.weights, np.full(len(anchors), _ANCHOR_WEIGHT, np.float32))
    barred = np.zeros_like(targets)
    barred[: len(one_hot)][~lessons.rivals] = -np.inf
    weighted = vectors.T * weights
    # Böhning's bound on the curvature: steps this long never overshoot, so none is searched for.
    step = np.linalg.inv(weighted @ vectors / 2 + _RIDGE * np.eye(len(shipped), dtype=np.float32))
    layer = ahead = shipped
    for number in range(_STEPS):
        errors = softmax(vectors @ ahead + barred) - targets
        before, layer = layer, ahead - step @ (weighted @ errors + _RIDGE * (ahead - shipped))
        ahead = layer + (layer - before) * (number / (number + 3))
    return _calibrated(layer, shipped, anchors)


def _calibrated(layer: Floats, shipped: Floats, anchors: Floats) -> Floats:
    """No surer than the shipped layer: easy seeds and its own answers only make it bold."""
    wanted, logits = softmax(anchors @ shipped).max(axis=1).mean(), anchors @ layer
    scales = np.linspace(0.5, 1, 26, dtype=np.float32)
    gaps = [abs(softmax(logits * scale).max(axis=1).mean() - wanted) for scale in scales]
    return np.asarray(layer * scales[np.argmin(gaps)])
