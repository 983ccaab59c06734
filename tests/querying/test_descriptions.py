import logging

import pytest
from query_reading import FILES, answer, read_cases

from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.names import Names
from vmmr_data.searching.query import MAX_CHARACTERS, Target, query


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_description_gives_its_right_answer(path):
    cases = dict(read_cases(path))
    assert {text: answer(text) for text in cases} == cases


def test_a_guess_at_the_year_is_no_time_of_day():
    assert str(query("A red Prius. I'd put it at about 2014.")) == "Toyota Prius, 2013-2015, red"


def test_an_impossible_pair_names_the_real_one():
    with pytest.raises(VmmrError, match="no Hyundai Civic; did you mean Honda Civic"):
        query("Hyundai Civic 2012")


@pytest.mark.parametrize("text", ["", " \n", "?!", "a car", "丰", "\x00\x1b[31m", "\udcff"])
def test_a_text_with_no_vehicle_says_what_to_give(text):
    with pytest.raises(VmmrError, match="describes no vehicle"):
        query(text)


@pytest.mark.parametrize(
    ("text", "target", "warning"),
    [
        ("a red Ford and a Kia Civic", "Ford (any model), any year, red", "no Kia Civic"),
        ("A 2012 Kia hit my Civic", "Kia (any model), 2012, any color", "own: Honda Civic"),
        ("a Kia Zephyra, not red", "Kia (any model), any year, any color but red", "'Zephyra'"),
        ("white car, not a Ford", "any vehicle, any year, white", "Ford still matches"),
    ],
)
def test_what_a_target_cannot_hold_is_a_warning(caplog, monkeypatch, text, target, warning):
    monkeypatch.setattr(logging.getLogger("vmmr_data"), "propagate", True)
    assert str(query(text)) == target
    assert [warning in message for message in caplog.messages] == [True]


def test_aliases_rename_and_add():
    names = Names(
        {
            "makes": {"Vauxhall": "Opel", "Zenvo": "Zenvo"},
            "models": {"Volkswagen": {"Bora": "Jetta"}, "Kia": {"Zephyra": "Zephyra"}},
            "colors": {"Nardo": "grey"},
        }
    )
    text = "a nardo Vauxhall Astra, a VW Bora, a Zenvo and a Zephyra"
    assert query(text, names).targets == [
        Target("Opel", "Astra", None, ["grey"]),
        Target("Volkswagen", "Jetta", None, None),
        Target("Zenvo", None, None, None),
        Target("Kia", "Zephyra", None, None),
    ]


def test_the_whole_of_the_longest_text_is_read():
    text = "Nothing happened here. ".ljust(1000) * 99 + "A red Prius.".rjust(1000)
    assert len(text) == MAX_CHARACTERS
    assert query(text).targets == [Target("Toyota", "Prius", None, ["red"])]
    with pytest.raises(UsageError, match="100,000 characters"):
        query(text + " ")
