"""The default recipe: FDLSR on frozen SigLIP features, joined by SigLIP's reading of the names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.preprocessing import normalize

from vmmr_data.training.fdlsr import FDLSR
from vmmr_data.training.model import Examples, Floats, Head
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.siglip import encode_texts

_NAME_ORDER = ("color", "year", "generation", "make", "model")
_PROMPTS = ("a photo of a {}.", "a photo of a {} car.")
# Bring each kind of cosine to the size of a logit. Unseen cars then adjust both.
_SCALES = np.array([10.0, 50.0])
_RIDGE = 0.3  # the paper's 0.01 overfits a few photos a class


def name_vectors(classes: Iterable[Mapping[str, Any]], options: TrainOptions) -> Floats:
    names = [
        " ".join(str(labels[key]) for key in _NAME_ORDER if key in labels) for labels in classes
    ]
    prompts = [prompt.format(name) for name in names for prompt in _PROMPTS]
    vectors = encode_texts(prompts, options.backbone, options.device)
    return np.asarray(normalize(vectors.reshape(len(names), len(_PROMPTS), -1).mean(axis=1)))


def fit_head(train: Examples, val: Examples, names: Floats) -> Head:
    """`val` is all sharp, so training cars that a trial fit did not see weigh the parts too."""
    head, aside = _unweighted_head(train, names), _cars_to_set_aside(train)
    trial = _unweighted_head(Examples._make(column[~aside] for column in train), names)
    parts = np.concatenate(
        [head.logit_parts(val.features), trial.logit_parts(train.features[aside])]
    )
    photo_weight, name_weight = _weigh_parts(parts, np.concatenate([val.truth, train.truth[aside]]))
    return Head(head.projection, head.means * photo_weight, head.texts * name_weight)


def _unweighted_head(train: Examples, names: Floats) -> Head:
    fdlsr = FDLSR(tau=_RIDGE).fit(train.features, train.truth)
    return Head(fdlsr.projection_, fdlsr.means_ * _SCALES[0], names * _SCALES[1])


def _cars_to_set_aside(train: Examples) -> NDArray[np.bool_]:
    """Every fourth car of a class, and never its first."""
    turns = defaultdict[int, dict[str, int]](dict)
    pairs = zip(train.truth.tolist(), train.cars.tolist(), strict=True)
    return np.array([turns[k].setdefault(car, len(turns[k])) % 4 == 1 for k, car in pairs])


def _weigh_parts(parts: Floats, truth: NDArray[np.intp]) -> NDArray[np.float64]:
    """The two weights under which these labels are likeliest, every class counting alike.

    Names that mean nothing to the text model get a weight near 0. The pull towards 1 keeps a
    small validation split without errors from making the model overconfident.
    """
    sizes = np.bincount(truth)
    importance = len(truth) / np.count_nonzero(sizes) / sizes[truth]

    def loss(weights: NDArray[np.float64]) -> float:
        likelihood = log_softmax(parts @ weights, axis=1)[np.arange(len(truth)), truth]
        return float(np.square(weights - 1).sum() - importance @ likelihood)

    return np.asarray(minimize(loss, np.ones(2), bounds=[(0.05, None), (0, None)]).x)
