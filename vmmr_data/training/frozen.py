"""The default recipe: FDLSR on a frozen backbone, joined by SigLIP's reading of the names."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from vmmr_data.core.workspace import Workspace
from vmmr_data.training.calibration import likeliest_weights
from vmmr_data.training.encoders import load_encoder
from vmmr_data.training.fdlsr import FDLSR
from vmmr_data.training.features import cached_features, cached_texts
from vmmr_data.training.heads import Examples, Floats, Head
from vmmr_data.training.hierarchy import Classes
from vmmr_data.training.lessons import Lessons
from vmmr_data.training.options import TrainOptions

_NAME_ORDER = ("color", "year", "generation", "make", "model")
_PROMPTS = ("a photo of a {}.", "a photo of a {} car.", "used {} for sale")
# Bring each kind of cosine to the size of a logit. Unseen cars then adjust both.
_PHOTO_SCALE, _NAME_SCALE = 10.0, 50.0
_RIDGES = (0.3, 0.03)  # few photos a class want the first
_ITERATIONS = 10  # more change no answer, and take most of the time
_ENOUGH_UNSEEN = 5000


class Fitted(NamedTuple):
    """The logits come from trial fits that did not see those photos; `val`'s are the first."""

    head: Head
    unseen_logits: Floats
    unseen_truth: NDArray[np.intp]


def examples_and_names(
    workspace: Workspace, lessons: Lessons, backbone: str, options: TrainOptions
) -> tuple[Examples, Examples, Floats | None]:
    train, val = lessons.train, lessons.val
    features = cached_features(
        workspace, train.files + val.files, backbone, options, with_patches=True
    )
    names = None
    if load_encoder(backbone, options.device, options.workers).reads_text:
        names = name_vectors(workspace, lessons.classes, backbone, options)
    return (
        Examples(features[: len(train.files)], train.truth, train.cars),
        Examples(features[len(train.files) :], val.truth, val.cars),
        names,
    )


def name_vectors(
    workspace: Workspace, classes: Classes, backbone: str, options: TrainOptions
) -> Floats:
    names = [
        " ".join(str(labels[key]) for key in _NAME_ORDER if key in labels)
        for labels in classes.values()
    ]
    prompts = [prompt.format(name) for name in names for prompt in _PROMPTS]
    vectors = cached_texts(workspace, prompts, backbone, options)
    return np.asarray(normalize(vectors.reshape(len(names), len(_PROMPTS), -1).mean(axis=1)))


def fit_head(train: Examples, val: Examples, names: Floats | None, with_val: bool = True) -> Fitted:
    """Choose the ridge and weigh photos against names on unseen cars, then fit on all of them.

    `val` is all sharp, and often small, so training cars take a turn at being unseen too.
    """
    trials = [(train, val)]
    aside = _cars_to_set_aside(train)
    if aside.any():
        shown = aside & (np.cumsum(aside) % -(-aside.sum() // _ENOUGH_UNSEEN) == 0)
        trials.append((train.where(~aside), train.where(shown)))
    truth = np.concatenate([unseen.truth for _, unseen in trials])

    def try_out(ridge: float) -> tuple[float, float, NDArray[np.float64], Floats]:
        parts = np.concatenate(
            [_parts(_plain_head(seen, names, ridge), unseen.features) for seen, unseen in trials]
        )
        weights, loss = likeliest_weights(parts, truth)
        return loss, ridge, weights, parts @ weights.astype(np.float32)

    _, ridge, weights, logits = min(map(try_out, _RIDGES), key=lambda tried: tried[0])
    head = _plain_head(train.plus(val) if with_val else train, names, ridge)
    texts = None if names is None else head.texts * weights[1]
    return Fitted(head._replace(rows=head.rows * weights[0], texts=texts), logits, truth)


def _plain_head(examples: Examples, names: Floats | None, ridge: float) -> Head:
    fdlsr = FDLSR(tau=ridge, max_iter=_ITERATIONS).fit(examples.features, examples.truth)
    rows, texts = (
        fdlsr.means_[:, None] * _PHOTO_SCALE,
        None if names is None else names * _NAME_SCALE,
    )
    return Head(rows, np.zeros(len(rows), np.float32), fdlsr.projection_, texts)


def _parts(head: Head, features: Floats) -> Floats:
    """Shape (photos, classes, 1 or 2): what the training photos say, and what the names say."""
    names = [] if head.texts is None else [head.name_part(features)]
    return np.asarray(np.stack([head.photo_part(features), *names], axis=-1))


def _cars_to_set_aside(train: Examples) -> NDArray[np.bool_]:
    """Every fourth car of a class, and never its first."""
    turns = defaultdict[int, dict[str, int]](dict)
    pairs = zip(train.truth.tolist(), train.cars.tolist(), strict=True)
    return np.array([turns[k].setdefault(car, len(turns[k])) % 4 == 1 for k, car in pairs])
