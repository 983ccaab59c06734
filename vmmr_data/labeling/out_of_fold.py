"""Judges each photo's class by a classifier that never saw its car."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.labeling.groups import Indices, deal_folds, group_means

_FOLDS = 10
_SHRINKAGE = 1.0
_SCALES = np.array([20.0, 50.0])  # bring each kind of cosine to the size of a logit
# What is assumed before the photos are seen: how many labels are wrong, and how many of those
# name another model of the right make.
_WRONG_SHARE, _WITHIN_MAKE = 0.05, 0.5
_MOST_WEIGHED = 2000
_CHUNK = 1024


class Doubts(NamedTuple):
    """One row a photo or group."""

    suggested: Indices  # the likeliest class but the given one
    odds: Floats  # the logarithm of the odds that the label is wrong; -inf where it has no rival


@dataclass(frozen=True)
class Labelled:
    features: Floats  # unit vectors, one row a photo, group by group
    sizes: Indices  # these three have one row a group
    cars: Indices
    classes: Indices
    names: Floats  # SigLIP's vector for each class's name
    makes: Indices  # of each class

    def doubts(self) -> tuple[Doubts, Doubts]:
        """Of the groups, and of the photos. The first round's suspects do not teach the second."""
        first, _ = self._judge(np.ones(len(self.sizes), bool))
        return self._judge(first.odds <= 0)

    def _judge(self, trusted: NDArray[np.bool_]) -> tuple[Doubts, Doubts]:
        weights = self._weights(trusted)
        group_of = np.repeat(np.arange(len(self.sizes)), self.sizes)
        groups, photos = (
            Doubts(np.zeros(n, np.intp), np.zeros(n, np.float32))
            for n in (len(self.sizes), len(group_of))
        )
        for chosen, rows, cosines, known in self._cosines(trusted, np.arange(len(self.sizes))):
            # A class with no other car has only its name to go by, and so must its rivals.
            cosines[~known[self.classes[group_of[rows]]], :, 0] = 0
            logits = cosines @ weights
            pooled = group_means(logits, self.sizes[chosen])
            groups.suggested[chosen], groups.odds[chosen] = self._doubt(
                pooled, self.classes[chosen], known
            )
            photos.suggested[rows], photos.odds[rows] = self._doubt(
                logits, self.classes[group_of[rows]], known
            )
        return groups, photos

    def _doubt(self, logits: Floats, given: Indices, known: NDArray[np.bool_]) -> Doubts:
        """Names alone tell makes apart, but not a rare model from its better known sibling."""
        siblings = np.maximum(np.bincount(self.makes)[self.makes] - 1, 1)
        same_make = self.makes[given, None] == self.makes
        slips = same_make * _WITHIN_MAKE / siblings + (1 - _WITHIN_MAKE) / (len(self.makes) - 1)
        rows, others = np.arange(len(given)), logits + np.log(slips * _WRONG_SHARE)
        others[rows, given] = -np.inf
        others[same_make & ~known[given, None]] = -np.inf
        odds = logsumexp(others, axis=1) - logits[rows, given] - np.log(1 - _WRONG_SHARE)
        return Doubts(others.argmax(axis=1), odds)

    def _weights(self, trusted: NDArray[np.bool_]) -> Floats:
        """How far looks and names count. Names that mean nothing to SigLIP count for nothing."""
        starts = np.cumsum(self.sizes) - self.sizes
        parts, labels = [], []
        sample = np.arange(len(self.sizes))[:_MOST_WEIGHED]
        for chosen, rows, cosines, known in self._cosines(trusted, sample):
            usable = chosen[known[self.classes[chosen]]]
            parts.append(cosines[np.searchsorted(rows, starts[usable])])
            labels.append(self.classes[usable])
        cosines, given = np.concatenate(parts) * _SCALES, np.concatenate(labels)

        def loss(weights: NDArray[np.float64]) -> float:
            logs = log_softmax(cosines @ weights, axis=1)[np.arange(len(given)), given]
            noisy = np.logaddexp(logs, np.log(_WRONG_SHARE / len(self.names)))
            return float(np.square(weights - 1).sum() - noisy.sum())

        return np.asarray(minimize(loss, [1, 1], bounds=[(0, 5)] * 2).x * _SCALES, np.float32)

    def _cosines(
        self, trusted: NDArray[np.bool_], groups: Indices
    ) -> Iterator[tuple[Indices, Indices, Floats, NDArray[np.bool_]]]:
        """In chunks: some groups, their photos' rows, cosines of shape (photos, classes, 2) to the
        other folds' class means and to the names, and which classes those folds have.
        """
        means = group_means(self.features, self.sizes)
        folds = deal_folds(self.cars, self.classes, _FOLDS)
        starts = np.cumsum(self.sizes) - self.sizes
        for fold in np.unique(folds[groups]):
            teaching = trusted & (folds != fold)
            centre, whiten, centres, known = self._fit(means[teaching], self.classes[teaching])
            held = groups[folds[groups] == fold]
            for chosen in np.array_split(held, -(-self.sizes[held].sum() // _CHUNK)):
                if not len(chosen):
                    continue
                rows = np.concatenate(
                    [starts[g] + np.arange(self.sizes[g]) for g in chosen.tolist()]
                )
                features = self.features[rows]
                cosines = _unit((features - centre) @ whiten) @ centres.T, features @ self.names.T
                yield chosen, rows, np.stack(cosines, axis=-1), known

    def _fit(
        self, means: Floats, classes: Indices
    ) -> tuple[Floats, Floats, Floats, NDArray[np.bool_]]:
        """Linear discriminants: what varies within a class, such as paint and view, is damped."""
        counts = np.bincount(classes, minlength=len(self.names))
        centres = np.zeros_like(self.names)
        np.add.at(centres, classes, means)
        centre = centres.sum(axis=0) / max(len(means), 1)
        centres /= np.maximum(counts, 1)[:, None]
        spread = means - centres[classes]
        scatter = spread.T @ spread
        scatter += np.eye(len(scatter)) * (_SHRINKAGE * scatter.diagonal().mean() + 1e-3)
        whiten = np.linalg.inv(np.linalg.cholesky(scatter)).T
        known = counts > 0
        return centre, whiten, _unit((centres - centre) @ whiten) * known[:, None], known


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))
