"""The passes, on the real paint vectors that ship as anchors."""

import numpy as np
import pytest

from vmmr_data.core.names import COLORS
from vmmr_data.labeling.color_reader import shipped_arrays, softmax
from vmmr_data.labeling.groups import deal_folds
from vmmr_data.labeling.passes import NO_COLOR, Evidence, run_passes

VECTORS, LAYER = shipped_arrays()["anchors"], shipped_arrays()["layer"]
SHIPPED = softmax(VECTORS @ LAYER)
BEST, IS_SURE = SHIPPED.argmax(axis=1), SHIPPED.max(axis=1) > 0.9
NONE = np.full(len(VECTORS), NO_COLOR)
number = COLORS.index


def evidence(given, by_person=False, vectors=VECTORS, sizes=None, hints=None):
    given = np.array(given)
    sizes = np.ones_like(given) if sizes is None else np.array(sizes)
    hints = np.full(len(given), NO_COLOR) if hints is None else np.array(hints)
    return Evidence(vectors, sizes, np.arange(len(given)), given, (given >= 0) & by_person, hints)


def sure_ones(color):
    return np.flatnonzero(IS_SURE & (number(color) == BEST))


def test_each_pass_accepts_only_above_the_threshold():
    verdicts = run_passes(evidence(NONE), 0.6, True)
    assert ((verdicts.passes == 1) == (SHIPPED.max(axis=1) > 0.6)).all()
    assert ((verdicts.passes > 0) == (verdicts.probabilities.max(axis=1) > 0.6)).all()
    assert set(verdicts.passes) == {0, 1, 2}
    assert set(run_passes(evidence(NONE), 0.6, False).passes) == {0, 1}


@pytest.mark.parametrize("by_person", [False, True])
def test_seeds_of_a_few_colors_do_not_erase_the_others(by_person):
    common = np.flatnonzero(np.isin(BEST, [number(c) for c in ("black", "white", "red", "grey")]))
    seeds = np.tile(common, 8)
    vectors = np.concatenate([VECTORS, VECTORS[seeds]])
    verdicts = run_passes(evidence([*NONE, *BEST[seeds]], by_person, vectors), 0.6, True)
    assert (verdicts.probabilities[: len(BEST)].argmax(axis=1) == BEST)[IS_SURE].all()


def test_a_dealer_who_calls_silver_grey_neither_erases_it_nor_is_contradicted():
    given = np.where(number("silver") == BEST, number("grey"), BEST)
    verdicts = run_passes(evidence(given), 0.6, True)
    assert not verdicts.contradicted.any()
    tuned = (VECTORS @ verdicts.first_layer).argmax(axis=1)
    assert (tuned[sure_ones("silver")] == number("silver")).all()


def test_answers_teach_the_next_run():
    tan = np.flatnonzero(number("tan") == BEST)
    given = NONE.copy()
    given[tan[::2]] = number("beige")
    verdicts = run_passes(evidence(given, by_person=True), 0.6, True)
    assert verdicts.seed_gain > 0
    assert (verdicts.probabilities[tan[1::2]].argmax(axis=1) == number("beige")).mean() > 0.7


@pytest.mark.parametrize("by_person", [False, True])
def test_only_a_source_is_contradicted(by_person):
    given, wrong = BEST.copy(), sure_ones("red")[0]
    given[wrong] = number("blue")
    verdicts = run_passes(evidence(given, by_person), 0.6, True)
    assert list(np.flatnonzero(verdicts.contradicted)) == ([] if by_person else [wrong])


def test_a_second_pass_that_is_wrong_on_held_out_seeds_is_dropped():
    chance, twice = np.random.default_rng(0), np.concatenate([VECTORS, VECTORS])
    given = np.where(SHIPPED.max(axis=1) > 0.6, BEST, chance.integers(0, 15, len(BEST)))
    harmful = run_passes(evidence([*given, *NONE], vectors=twice), 0.6, True)
    assert harmful.second_dropped
    assert 2 not in harmful.passes
    helpful = run_passes(evidence([*BEST, *NONE], vectors=twice), 0.6, True)
    assert not helpful.second_dropped
    assert 2 in helpful.passes


def test_tuning_that_is_wrong_on_held_out_seeds_is_dropped():
    given = BEST.copy()
    given[1::3] = np.random.default_rng(0).integers(0, 15, len(given[1::3]))
    verdicts = run_passes(evidence(given, by_person=True), 0.6, True)
    assert verdicts.seed_gain < 0
    assert (verdicts.first_layer == LAYER).all()


def test_a_listing_outvotes_a_stray_photo_and_a_divided_one_is_unsure():
    red, blue = sure_ones("red"), sure_ones("blue")
    vectors = VECTORS[[*red[:3], blue[0], red[0], blue[0], red[0], blue[0]]]
    hints = [NO_COLOR, NO_COLOR, number("blue")]
    pooled = evidence([NO_COLOR] * 3, vectors=vectors, sizes=[4, 2, 2], hints=hints)
    verdicts = run_passes(pooled, 0.6, True)
    assert list(verdicts.passes) == [1, 0, 1]
    assert list(verdicts.probabilities.argmax(axis=1)[::2]) == [number("red"), number("blue")]


def test_a_car_lies_in_one_fold_and_a_label_in_all():
    cars, labels = np.arange(24) // 2, np.arange(24) // 2 % 3
    folds = deal_folds(cars, labels, 4)
    assert (folds[::2] == folds[1::2]).all()
    assert all(set(folds[labels == label]) == {0, 1, 2, 3} for label in range(3))
