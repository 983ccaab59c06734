"""The first two passes, and their trial on held-out seeds. Arrays have one row a group."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.names import COLORS
from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.labeling.color_reader import shipped_arrays, softmax
from vmmr_data.labeling.groups import Indices, deal_folds, group_means
from vmmr_data.labeling.tuning import Lessons, tune

Mask = NDArray[np.bool_]

NO_COLOR = -1

_FOLDS = 4
_ALIKE = 0.6  # how far the errors on one car's photos go together
_STRAY = 0.01  # so that one photo of something else cannot veto a color
_HINT_ODDS = 10
_ACCEPTED_WEIGHT = 0.3  # of a seed's
_MOST_GROUPS = 300  # that teach one color, so that a common one does not drown the rest
_MOST_PHOTOS = 4  # that teach for one group
_LEAST_TRIAL = 5  # held-out labels; fewer show nothing
_SURE, _RULED_OUT = 0.8, 0.05
# Honest people call one paint by either name.
_NEIGHBOURS = (
    ("grey", "silver"),
    ("beige", "tan", "gold"),
    ("tan", "brown"),
    ("gold", "yellow"),
    ("pink", "purple"),
)
_NEAR = np.array(
    [[a == b or any({a, b} <= set(n) for n in _NEIGHBOURS) for b in COLORS] for a in COLORS]
)


@dataclass(frozen=True)
class Evidence:
    vectors: Floats  # one row a photo, group by group
    sizes: Indices
    cars: Indices
    given: Indices  # a seed's place in COLORS, or NO_COLOR
    by_person: Mask
    hints: Indices  # the color given to another photo of the listing, or NO_COLOR

    def read(self, layer: Floats) -> Floats:
        """Each group's probabilities, pooled over its photos."""
        logs = np.log(softmax(self.vectors @ layer) + _STRAY)
        pooled = np.maximum(np.exp(group_means(logs, self.sizes)) - _STRAY, 1e-9)
        worth = (self.sizes / (1 + (self.sizes - 1) * _ALIKE)).astype(np.float32)
        hinted = self.hints[:, None] == np.arange(len(COLORS))
        return softmax(np.log(pooled) * worth[:, None] + hinted * np.float32(np.log(_HINT_ODDS)))

    def lessons(self, seeds: Mask, accepted: Indices | None = None) -> Lessons:
        """A source chose among the colors that sources use, and so cannot erase the others."""
        colors = np.where(seeds, self.given, NO_COLOR if accepted is None else accepted)
        stated = seeds & ~self.by_person
        taught = np.zeros(len(colors), bool)
        for kind in (seeds & self.by_person, stated, ~seeds):
            for color in range(len(COLORS)):
                taught[np.flatnonzero(kind & (colors == color))[:_MOST_GROUPS]] = True
        group = np.repeat(np.arange(len(colors)), self.sizes)
        place = np.arange(len(group)) - (np.cumsum(self.sizes) - self.sizes)[group]
        rows = np.flatnonzero(taught[group] & (place < _MOST_PHOTOS))
        group = group[rows]
        weights = np.where(seeds, 1, _ACCEPTED_WEIGHT) / np.minimum(self.sizes, _MOST_PHOTOS)
        rivals = ~stated[group, None] | np.isin(range(len(COLORS)), colors[stated])
        return Lessons(self.vectors[rows], colors[group], weights[group].astype(np.float32), rivals)


class Trial(NamedTuple):
    """Of the held-out seeds that reached a pass, how many it labelled, and how many rightly."""

    seeds: int
    labelled: int
    right: int

    @classmethod
    def of(cls, colors: Indices, truth: Indices) -> "Trial":
        return cls(len(truth), int((colors != NO_COLOR).sum()), int((colors == truth).sum()))


@dataclass(frozen=True)
class Verdicts:
    probabilities: Floats  # a seed's come from a layer that never saw it
    passes: Indices  # 1 or 2 where the model's color is accepted, else 0
    contradicted: Mask
    trials: tuple[Trial, Trial]
    seed_gain: int  # held-out seeds that tuning on the other seeds put right, less those it spoilt
    second_dropped: bool
    first_layer: Floats


def run_passes(evidence: Evidence, min_confidence: float, second_pass: bool) -> Verdicts:
    shipped = shipped_arrays()["layer"]
    seeds, truth = evidence.given != NO_COLOR, evidence.given
    folds = deal_folds(evidence.cars, truth, _FOLDS)
    held_out = [held for fold in range(_FOLDS) if (held := seeds & (folds == fold)).any()]

    def accept(probabilities: Floats) -> Indices:
        return np.where(probabilities.max(1) > min_confidence, probabilities.argmax(1), NO_COLOR)

    def right(probabilities: Floats) -> int:
        return int((probabilities.argmax(1) == truth).sum())

    def held_out_readings(layers: list[Floats]) -> Floats:
        readings = untuned.copy()
        for held, layer in zip(held_out, layers, strict=True):
            readings[held] = evidence.read(layer)[held]
        return readings

    def second_layer(first: Floats, teachers: Mask, open_: Mask) -> Floats:
        accepted = np.where(open_, accept(evidence.read(first)), NO_COLOR)
        return tune(evidence.lessons(teachers, accepted))

    untuned = evidence.read(shipped)
    layers = [tune(evidence.lessons(seeds & ~held)) for held in held_out]
    first = held_out_readings(layers)
    seed_gain = right(first) - right(untuned)
    if seed_gain < 0:
        layers, first = [shipped] * len(layers), untuned.copy()
    stated = seeds & ~evidence.by_person
    contradicted = stated & _contradicts(untuned, truth) & _contradicts(first, truth)
    teachers = seeds & ~contradicted

    left = seeds & (accept(first) == NO_COLOR)
    trials = Trial.of(accept(first)[seeds], truth[seeds]), Trial(0, 0, 0)
    dropped = False
    if second_pass:
        pairs = zip(layers, held_out, strict=True)
        second = held_out_readings(
            [second_layer(layer, teachers & ~held, ~seeds | held) for layer, held in pairs]
        )
        trials = trials[0], Trial.of(accept(second)[left], truth[left])
        dropped = _harms(trials[1], min_confidence)

    layer = tune(evidence.lessons(teachers)) if seeds.any() and seed_gain >= 0 else shipped
    probabilities = np.where(seeds[:, None], first, evidence.read(layer))
    passes = np.where(~seeds & (accept(probabilities) != NO_COLOR), 1, 0)
    if second_pass and not dropped and (rest := ~seeds & (passes == 0)).any():
        again = evidence.read(second_layer(layer, teachers, ~seeds))
        won = rest & (accept(again) != NO_COLOR)
        probabilities[won], passes[won] = again[won], 2
    return Verdicts(probabilities, passes, contradicted, trials, seed_gain, dropped, layer)


def _harms(trial: Trial, promised: float) -> bool:
    return trial.labelled >= _LEAST_TRIAL and trial.right < promised * trial.labelled


def _contradicts(probabilities: Floats, stated: Indices) -> Mask:
    """Sure of another color, or of two that are neighbours, and of nothing near the stated one."""
    near_best = (probabilities * _NEAR[probabilities.argmax(1)]).sum(1)
    near_stated = (probabilities * _NEAR[stated]).sum(1)
    return np.asarray((near_best > _SURE) & (near_stated < _RULED_OUT))
