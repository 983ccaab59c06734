"""The classifiers that the FDLSR paper puts on a fine-tuned network's features."""

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from vmmr_data.training.fdlsr import FDLSR
from vmmr_data.training.heads import Examples, Floats, Head

_SCALE = 10.0  # brings cosines and margins near the size of logits; calibration does the rest
_MOST_NEIGHBOURS = 100  # a class


def fit_classifiers(train: Examples) -> dict[str, Head]:
    fdlsr = FDLSR().fit(train.features, train.truth)
    projected = train._replace(features=fdlsr.transform(train.features))
    return {
        "svm": _svm(train),
        "fdlsr-svm": _svm(projected)._replace(projection=fdlsr.projection_),
        "fdlsr-knn": _nearest_neighbour(projected)._replace(projection=fdlsr.projection_),
    }


def _svm(train: Examples) -> Head:
    svm = LinearSVC(random_state=0).fit(normalize(train.features), train.truth)
    weights, bias = svm.coef_, svm.intercept_
    if len(weights) == 1:  # two classes share one margin
        weights, bias = np.concatenate([-weights, weights]), np.concatenate([-bias, bias])
    return Head(weights[:, None] * _SCALE, bias * _SCALE)


def _nearest_neighbour(train: Examples) -> Head:
    """Small classes repeat their rows, which changes no nearest one."""
    sizes = np.bincount(train.truth)
    each = min(sizes.max(), _MOST_NEIGHBOURS)
    rows: list[Floats] = [
        train.features[train.truth == number][np.arange(each) * size // each]
        for number, size in enumerate(sizes)
    ]
    return Head(np.stack(rows) * _SCALE, np.zeros(len(sizes)))
