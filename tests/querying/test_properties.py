import random
import textwrap

import pytest
from query_reading import FILES, answer, read_cases

from vmmr_data.core.names import COLORS, Names
from vmmr_data.core.names.text import sections
from vmmr_data.core.names.years import EARLIEST, LATEST
from vmmr_data.searching.query import Target

names = Names()
CASES = [case for path in FILES for case in read_cases(path)]
PAIRS = [
    (heading.partition("|")[0], entry.strip().partition("|")[0])
    for heading, entries in sections("vehicles.txt")
    for entry in entries.split(",")
    if "/" not in entry and entry.strip() not in ("M.Go", "V2", "V3")  # see Limits in the docs
]
PHRASINGS = [
    "{color} {year} {name}",
    "{year} {name}, {color}",
    "I saw a {color} {name}. It was a {year}.",
    "The suspect vehicle is a {year} {name}, {color} in color, heading north.",
    "Vehicle: {name}\nYear: {year}\nColor: {color}",
]
NOISE = [
    "The driver wore a {color} jacket.",
    "A man in a {color} cap ran past the {color} house.",
    "This was at {year} Oak Street on May 4, {year}.",
    "It took exit {year} off Route 300 at 90 mph.",
    "The plate was ABC {year}.",
    "We could not focus on their escape.",
    "Call 555-{year} before {year} hours.",
]


def described(rng):
    make, model = rng.choice(PAIRS)
    year, color = rng.randint(1960, 2025), rng.choice(COLORS)
    text = rng.choice(PHRASINGS).format(name=f"{make} {model}", year=year, color=color)
    return text, [Target(make, model, [year], [color])]


def test_any_listed_vehicle_is_read_in_any_phrasing_and_among_noise():
    rng = random.Random(1)
    for _ in range(400):
        text, right = described(rng)
        noise = [
            sentence.format(color=rng.choice(COLORS), year=rng.randint(1960, 2025))
            for sentence in rng.sample(NOISE, 2)
        ]
        assert answer(f"{noise[0]} {text.rstrip('.')}. {noise[1]}") == right, text


def test_a_target_in_words_reads_as_itself():
    for _, right in CASES:
        for target in right if isinstance(right, list) else ():
            assert answer(str(target)) == [target], str(target)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("'", "’").replace(" ", "\u00a0 ") + "\r\n",
        lambda text: "\r\n".join(
            textwrap.fill(line, 72, break_on_hyphens=False) for line in text.splitlines()
        ),
    ],
    ids=["word processor", "wrapped"],
)
def test_the_way_of_typing_changes_nothing(retype):
    for text, right in CASES:
        assert answer(retype(text)) == right, text


def test_any_jumble_gives_valid_targets_or_a_message():
    rng = random.Random(2)
    words = [word for text, _ in CASES for word in text.split()]
    words += [*"-/,.:'\"()\n#&+~ßİ²٢丰\x00\u0301🚗", "0000", "9" * 30, "²⁰¹⁴", "٢٠١٤"]
    found = 0
    for _ in range(600):
        text = rng.choice([" ", " ", " ", ""]).join(rng.choices(words, k=rng.randint(1, 14)))
        targets = answer(text)
        for target in targets if isinstance(targets, list) else ():
            found += 1
            assert target != Target(None, None, None, None), text
            assert not target.model or names.known_model(target.make, target.model), text
            assert target.colors is None or set() < set(target.colors) <= set(COLORS), text
            assert target.years is None or EARLIEST <= target.years[0] <= target.years[-1] <= LATEST
    assert found > 200
