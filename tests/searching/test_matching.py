from pathlib import Path

import numpy as np
import pytest

from vmmr_data import VmmrError
from vmmr_data.core.names import COLORS, Names
from vmmr_data.searching.index import ROW, Index
from vmmr_data.searching.matching import Matcher
from vmmr_data.searching.query import Target, query
from vmmr_data.searching.results import described

PUBLISHED = [
    {"make": "Toyota", "model": "Prius Sedan", "year": 2012},
    {"make": "Toyota", "model": "Prius Hatchback", "year": 2014},
    {"make": "FIAT", "model": "500 Abarth", "year": 2012},
]


def matcher(classes, *targets):
    named = classes and {str(at): labels for at, labels in enumerate(classes)}
    return Matcher([Target(*target) for target in targets], "cars", named, Names())


def votes(shares, year=None):
    """One track, which is black at 0.6 and grey at 0.4."""
    index = Index(Path(":memory:"))
    index.create()
    colors = np.array([{"black": 0.6, "grey": 0.4}.get(color, 0) for color in COLORS], np.float32)
    index.add_votes("m", index.add_track(np.zeros(1, ROW), colors, []), np.array(shares), year)
    return index.votes("m")


@pytest.mark.parametrize(
    ("targets", "confidence", "name"),
    [
        ([("Toyota", "Prius", None, None)], 0.8, "black 2012 Toyota Prius"),
        ([("Toyota", None, [2013, 2014], ["grey"])], 0.31 * 0.4, "grey 2014 Toyota Prius"),
        ([("Fiat", "500", None, ["black", "grey"])], 0.2, "black 2012 Fiat 500"),
        ([(None, None, None, ["grey"])], 0.4, "grey Toyota Prius"),
        # Targets that overlap are not counted twice.
        (
            [("Toyota", None, None, None), (None, None, None, ["black"])],
            0.8 + 0.2 * 0.6,
            "black 2012 Toyota Prius",
        ),
        ([(None, None, None, ["silver"])], 0.4 * 0.4, "grey Toyota Prius"),
    ],
)
def test_a_family_gathers_the_votes_of_a_benchmarks_classes(targets, confidence, name):
    own, cast = matcher(PUBLISHED, *targets), votes([0.49, 0.31, 0.2])
    assert own.confidences(cast) == pytest.approx([confidence])
    assert own.labels(cast, 0).name == name


@pytest.mark.parametrize(
    ("classes", "target", "message"),
    [
        (PUBLISHED, ("Audi", None, None, None), "knows no Audi .its makes are Fiat, Toyota"),
        (PUBLISHED, ("Toyota", "Camry", None, None), "models of that make are Prius"),
        (PUBLISHED, ("Toyota", "Prius", [2020], None), "knows the years 2012 or 2014"),
        ([{"make": "Toyota"}], ("Toyota", "Prius", None, None), "knows makes only"),
        ([{"color": "red"}], ("Toyota", None, None, None), "knows no makes"),
        (None, ("Toyota", None, None, ["red"]), "no model named cars"),
    ],
)
def test_a_class_that_the_model_lacks_is_an_error(classes, target, message):
    with pytest.raises(VmmrError, match=message):
        matcher(classes, target)


def test_a_color_match_is_not_given_a_make_that_is_a_guess():
    own = matcher(PUBLISHED, (None, None, None, ["black"]))
    assert own.labels(votes([0.2, 0.1, 0.1]), 0).name == "black vehicle"
    assert own.labels(votes([]), 0).name == "black vehicle"


def test_an_unknown_target_beside_a_known_one_is_noted():
    own = matcher(PUBLISHED, ("Audi", None, None, None), ("Fiat", None, None, None))
    assert own.confidences(votes([0, 0, 1])) == [1]
    assert "knows no Audi" in own.notes[0]


def test_years_by_generation_by_regression_or_not_at_all():
    asked, golf = ("Volkswagen", "Golf", [2014], None), {"make": "Volkswagen", "model": "Golf"}
    spans = [golf | {"generation": span} for span in ("2008-2012", "2013-on")]
    assert matcher(spans, asked).confidences(votes([0.3, 0.7])) == pytest.approx([0.7])
    own = matcher([golf], asked)
    assert own.confidences(votes([1], 2014.5)) > 0.9 > 0.1 > own.confidences(votes([1], 2005))
    assert own.confidences(votes([1])) == [1]
    assert own.ignores_years(votes([1]))
    assert not own.ignores_years(votes([1], 2005))
    assert not own.ignores_years(votes([]))  # too small to read, which says nothing of the model


def test_each_target_keeps_its_own_years():
    classes = [{"make": "Toyota"}, {"make": "Honda"}, {"make": "Ford"}]
    own = matcher(
        classes,
        ("Toyota", None, [2018], None),
        ("Honda", None, [2000], None),
        ("Ford", None, None, None),
    )
    from_2000 = [own.confidences(votes(shares, 2000))[0] for shares in np.eye(3)]
    assert from_2000 == pytest.approx([0, 1, 1], abs=1e-3)


def test_a_negation_and_an_open_range_are_told_back_as_such():
    [target] = query("a Ford, not red, 2010 or newer").targets
    assert described(target) == "Ford, any color but red, 2010 or newer"
