"""Exterior, interior or detail, by two linear SVMs on ResNet features."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import HEADS, LOOKS, Floats, Look

_DOUBT = 0.5  # the SVM's margin lies at 1


class ViewHead(NamedTuple):
    """Column 0 of `weights` tells exterior from the rest, column 1 interior from detail."""

    mean: Floats
    spread: Floats
    weights: Floats  # (features + 1, 2); the last row is the bias

    def inputs(self, features: Floats) -> Floats:
        standard = (features - self.mean) / self.spread
        return np.column_stack([standard, np.ones(len(features), np.float32)])

    def margins(self, features: Floats) -> Floats:
        # einsum sums each row on its own, so a photo's score does not depend on its batch.
        margins: Floats = np.einsum("nd,dk->nk", self.inputs(features), self.weights)
        return margins


Heads = Mapping[Look, ViewHead]


def own_head_path(workspace: Workspace, backbone: str) -> Path:
    return workspace.root / f"views-{backbone}.safetensors"


def head_path(workspace: Workspace, backbone: str) -> Path:
    own = own_head_path(workspace, backbone)
    return own if own.exists() else HEADS / f"{backbone}.safetensors"


def load_heads(path: Path, backbone: str) -> Heads:
    arrays = load_file(path)
    return {
        look: ViewHead(*(arrays[f"{look.name}/{part}"] for part in ViewHead._fields))
        for look in LOOKS[backbone]
    }


def head_arrays(heads: Heads) -> dict[str, Floats]:
    return {
        f"{look.name}/{part}": np.ascontiguousarray(array, np.float32)
        for look, head in heads.items()
        for part, array in head._asdict().items()
    }


def judge_views(
    heads: Heads, count: int, features_of: Callable[[Look, Sequence[int]], Floats]
) -> list[tuple[str, float]]:
    """Each picture's view, and its score: above 0 is exterior, and beyond ±1 is sure."""
    margins = np.zeros((count, 2), np.float32)
    for look, head in heads.items():
        if doubtful := np.flatnonzero(np.abs(margins[:, 0]) < _DOUBT).tolist():
            margins[doubtful] = head.margins(features_of(look, doubtful))
    return [
        ("exterior" if outside > 0 else "interior" if inside > 0 else "detail", round(outside, 3))
        for outside, inside in margins.tolist()
    ]


def fit_head(prior: ViewHead, features: Floats, views: Sequence[str], cost: float) -> ViewHead:
    """Fit both SVMs, keeping as near to `prior` as the examples allow."""
    inputs, labels = prior.inputs(features), np.asarray(views)
    rest = labels != "exterior"
    weights = (
        fit_svm(inputs, ~rest, prior.weights[:, 0], cost),
        fit_svm(inputs[rest], labels[rest] == "interior", prior.weights[:, 1], cost),
    )
    return prior._replace(weights=np.column_stack(weights))


def fit_svm(inputs: Floats, positive: np.ndarray, prior: Floats, cost: float) -> Floats:
    """Minimise ½‖w − prior‖² + cost · Σ max(0, 1 − y w·x)².

    With a zero prior this is scikit-learn's LinearSVC, which cannot start from another head and
    so would forget it when a user brings only a few examples, or examples of one view.
    """
    from scipy.optimize import minimize

    signed = inputs.astype(np.float64) * np.where(positive, 1, -1)[:, None]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shortfall, change = np.maximum(1 - signed @ weights, 0), weights - prior
        value = change @ change / 2 + cost * shortfall @ shortfall
        return value, change - 2 * cost * shortfall @ signed

    fitted = minimize(loss, prior.astype(np.float64), jac=True, method="L-BFGS-B")
    return np.asarray(fitted.x, np.float32)
