"""Intervals and paired tests against SciPy, and against simulated cars."""

import itertools

import numpy as np
import pytest
from answer_samples import answers_of
from pytest import approx
from scipy import stats

from vmmr_data.training.evaluation.intervals import mean, share, shares
from vmmr_data.training.evaluation.paired import (
    differences,
    false_discovery_rates,
    sign_flip_test,
)


@pytest.mark.parametrize("right", [0, 13, 20])
@pytest.mark.parametrize("photos_a_car", [1, 8])
def test_photos_that_always_agree_count_as_one(right, photos_a_car):
    cars = np.arange(20).repeat(photos_a_car)
    found, wilson = (
        share(cars < right, cars),
        stats.binomtest(right, 20).proportion_ci(0.95, "wilson"),
    )
    assert (found.low, found.high) == approx(tuple(wilson))
    assert (found.photos, found.cars) == (20 * photos_a_car, 20)


@pytest.mark.parametrize(
    ("cars", "alike", "widest"), [(8, 0.5, 0.5), (100, 0.5, 0.14), (100, 50, 0.07)]
)
def test_intervals_hold_the_truth_95_times_in_100(cars, alike, widest):
    chance, trials = np.random.default_rng(0), 2000
    skill = chance.beta(0.85 * alike, 0.15 * alike, trials * cars)
    car = np.arange(trials * cars).repeat(chance.integers(1, 16, trials * cars))
    found = shares(chance.random(len(car)) < skill[car], car, car // cars).values()
    assert np.mean([own.low <= 0.85 <= own.high for own in found]) >= 0.94
    assert np.mean([own.high - own.low for own in found]) < widest


def test_a_mean_has_students_interval_over_cars():
    values, cars = np.array([0.0, 1, 1, 2, 5, 3]), np.arange(6)
    found = mean(values.repeat(3), cars.repeat(3), (-9, 9), surprise=0)
    assert (found.low, found.high) == approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert mean(np.zeros(6), cars, (-1, 1)).high > 0.3
    assert mean(np.ones(6), cars * 0, (-1, 1)).low == -1


@pytest.mark.parametrize(("won", "lost"), [(9, 2), (0, 5), (4, 4), (0, 0), (6100, 5900)])
def test_with_one_photo_a_car_the_paired_test_is_mcnemars(won, lost):
    gains = np.array([1] * won + [-1] * lost + [0] * 7)
    expected = stats.binomtest(won, won + lost).pvalue if won + lost else 1
    assert sign_flip_test(gains, np.arange(len(gains))) == approx(expected, rel=1e-3)


def test_the_paired_test_swaps_whole_cars():
    by_car = np.array([9, 1, 2, -1, 3, 1, -2, 4])
    cars = np.arange(8).repeat(abs(by_car))
    swaps = np.array(list(itertools.product((1, -1), repeat=8))) @ by_car
    assert sign_flip_test(np.sign(by_car)[cars], cars) == approx(np.mean(abs(swaps) >= 17))
    assert sign_flip_test(np.ones(40), np.zeros(40, int)) == 1


def test_q_values_agree_with_scipy():
    p_values = np.random.default_rng(0).random(40).round(1) ** 3
    assert false_discovery_rates(p_values) == approx(stats.false_discovery_control(p_values))


def test_a_new_class_is_kept_apart_from_the_shared_ones():
    classes = [{"make": make} for make in "ABC"]
    truth = [classes[n] for n in [0] * 4 + [2] * 8]
    new = answers_of(truth, classes, np.eye(3)[[0, 0, 0, 1] + [2] * 8], by="make")
    old = answers_of(truth, classes[:2], np.eye(2)[[0] * 12], by="make")
    overall, shared, each = differences({"new": new, "old": old})
    assert (overall.change.value, overall.verdict) == (approx(7 / 12), "better")
    assert (shared.top1, shared.other_top1, shared.verdict) == (0.75, 1, "no clear difference")
    assert (each["c"].p_value, each["c"].q_value, each["c"].unknown_to) == (2**-7, 2**-6, ["old"])
