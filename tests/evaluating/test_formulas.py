"""Each figure against scikit-learn, or against an example worked out by hand."""

import numpy as np
import pytest
from answer_samples import answers_of, generated
from pytest import approx
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.preprocessing import MultiLabelBinarizer

from vmmr_data import UsageError, VmmrError
from vmmr_data.core.names import Names
from vmmr_data.training.evaluation.metrics import measure
from vmmr_data.training.evaluation.naming import choose_naming
from vmmr_data.training.scores import score


def car(make, model=None, year=None, color=None):
    return {"make": make, "model": model, "year": year, "color": color}


def measured(*arguments, by="model", **readings):
    return measure(answers_of(*arguments, by=by, **readings), "test", by, "cars")


def test_class_scores_agree_with_scikit_learn():
    labels, truth, odds = generated(12, 300, skill=2)
    odds[:, 3] = 0  # a class that is never given
    keep = (truth != 7) & ((truth != 5) | (np.arange(300) < 60))  # one with no photos, one small
    truth, odds = truth[keep], odds[keep] / odds[keep].sum(axis=1, keepdims=True)
    found, given = measured([labels[n] for n in truth], labels, odds), odds.argmax(axis=1)
    for k in (1, 3, 5):
        expected = metrics.top_k_accuracy_score(truth, odds, k=k, labels=range(12))
        assert getattr(found, f"top{k}") == approx(expected)
    settings = {"labels": np.unique(truth), "zero_division": 0}
    means = metrics.precision_recall_fscore_support(truth, given, average="macro", **settings)
    assert (found.precision, found.recall, found.f1) == approx(means[:3])
    assert found.mean_class_top1 == found.recall
    each = metrics.precision_recall_fscore_support(truth, given, **settings)
    for name, expected in zip(("precision", "recall", "f1", "photos"), each, strict=True):
        assert [own[name] for own in found.classes.values()] == approx(expected)
    names = [f"make00_m{n:04}" for n in range(12)]
    matrix = [[found.confusion.get(a, {}).get(b, 0) for b in names] for a in names]
    assert matrix == metrics.confusion_matrix(truth, given, labels=range(12)).tolist()
    assert found.sources["site 1"].value == approx(np.mean((truth == given)[1::2]))
    assert all(low < getattr(found, name) < high for name, (low, high) in found.intervals.items())
    brief = score("test", odds, truth, names)
    assert (brief.top1, brief.top5) == approx((found.top1, found.top5))

    right, sure = calibration_curve(truth == given, odds.max(axis=1), n_bins=15)
    assert [band.top1.value for band in found.calibration] == approx(right)
    assert [band.confidence for band in found.calibration] == approx(sure)


def test_calibration_error_and_coverage_by_hand():
    classes = [car("A"), car("B")]
    odds = [[0.9, 0.1]] * 4 + [[0.62, 0.38]] * 2
    found = measured([classes[n] for n in (0, 0, 0, 1, 0, 0)], classes, odds, by="make")
    assert found.calibration_error == approx(4 / 6 * 0.15 + 2 / 6 * 0.38)
    curve = [(band.confidence, band.top1.photos, band.top1.value) for band in found.coverage]
    assert curve == [(0.9, 4, 0.75), (0.62, 6, 5 / 6)]


CLASSES = [car("Kia", "Rio", 2016), car("Kia", "Rio", 2019), car("Kia", "Ceed", 2016)]
CLASSES += [car("Audi", "A4", 2016)]


def test_labels_exact_match_and_multilabel_accuracy():
    truth = [car("Kia", "Rio", 2016, color) for color in ("red", "blue", "red", "red", None)]
    given, painted = [0, 0, 1, 2, 3], [0, 0, 0, 1, 1]
    palette = ["red", "blue"]
    odds, colors = np.eye(4)[given], np.eye(2)[painted]
    found = measured(truth, CLASSES, odds, by="year", palette=palette, colors=colors)
    accuracy = {name: (own.value, own.photos) for name, own in found.accuracy.items()}
    assert accuracy == {"make": (0.8, 5), "model": (0.6, 5), "year": (0.4, 5), "color": (0.5, 4)}
    assert found.multilabel_accuracy == approx((1 + 3 / 5 + 3 / 5 + 2 / 6 + 1 / 5) / 5)
    said = [
        {**CLASSES[n], "color": own["color"] and palette[c]}
        for n, c, own in zip(given, painted, truth, strict=True)
    ]
    sets = MultiLabelBinarizer().fit_transform(
        [{str(value) for value in labels.values() if value} for labels in truth + said]
    )
    assert found.exact_match == metrics.accuracy_score(sets[:5], sets[5:]) == 0.2
    assert found.multilabel_accuracy == approx(
        metrics.jaccard_score(sets[:5], sets[5:], average="samples")
    )
    assert (found.year_error.mean_absolute.value, found.year_error.within_one.value) == (0.6, 0.8)


def test_a_regressed_year_is_scored_in_years():
    classes, years = [car("Kia", "Rio"), car("Audi", "A4")], [2016.4, 2013.0, 2018.7]
    truth = [car("Kia", "Rio", year) for year in (2016, 2016, 2018, None)]
    found = measured(truth, classes, [[1, 0]] * 4, years=np.array([*years, 1990]))
    actual, error = [2016, 2016, 2018], found.year_error
    assert error.mean_absolute.value == approx(metrics.mean_absolute_error(actual, years))
    assert error.mean_squared == approx(metrics.mean_squared_error(actual, years))
    assert (found.accuracy["year"].value, error.within_one.value) == approx((1 / 3, 2 / 3))


def test_an_unknown_class_is_wrong_at_every_k_but_its_make_may_be_right():
    truth = [car("Kia", "Rio", 2016), car("Kia", "Soul", 2016)]
    found = measured(truth, CLASSES, np.eye(4)[[0, 0]], by="year")
    assert (found.top1, found.top5, found.known_top1.value) == (0.5, 0.5, 1)
    assert (found.unknown_classes, found.accuracy["make"].value) == ({"kia_soul_2016": 1}, 1)


def test_coarser_classes_add_their_probabilities():
    [answer] = answers_of([car("Kia", "Rio")], CLASSES, [[0.25, 0.35, 0, 0.4]])
    assert (answer.predicted, answer.rank, answer.confidence) == ("kia_rio", 0, 0.6)
    assert answer.labels["year"] == 2019


def test_outputs_that_tell_nothing_do_not_score():
    assert score("val", np.full((2, 2), 0.5), np.array([0, 1]), ["a", "b"]).top1 == 0.5
    assert score("val", np.full((2, 2), np.nan), np.array([0, 1]), ["a", "b"]).top1 == 0
    with pytest.raises(VmmrError, match="not numbers"):
        answers_of([CLASSES[0]], CLASSES, [[np.nan] * 4])


def test_classes_are_as_fine_as_the_photos_and_models_allow():
    def by(photos, *models, asked=None):
        return str(choose_naming(photos, models, Names(), asked))

    rio, dated = car("Kia", "Rio"), CLASSES[0]
    assert by([dated, rio], CLASSES) == "year"
    assert by([dated, rio, rio, car(None)], CLASSES) == "model"
    assert by([dated], CLASSES, [car("Kia"), car("Audi")]) == "make"
    assert by([dated], CLASSES, asked="make") == "make"
    published = [car("Audi", "TT RS Coupe", 2012), car("Audi", "TT Hatchback", 2011)]
    assert by(published, published) == "year"
    assert by([car("Audi", "TT")], published) == "model, in families"
    with pytest.raises(UsageError, match="by make, not by year"):
        by([dated], [car("Kia")], asked="year")
    with pytest.raises(VmmrError, match="no photo is labelled with a make"):
        by([car(None)], CLASSES)
