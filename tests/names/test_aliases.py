import re
import tomllib
from dataclasses import asdict

import pytest

from vmmr_data.core.errors import UsageError
from vmmr_data.core.names import Names, Vehicle

ALIASES = """
[makes]
Vauxhall = "Opel"
Skoda = "Škoda"
Dub = "VW"
Zenvo = "Zenvo"
[models.VW]
Bora = "Vento"
Vento = "Jetta"
"Golf Plus" = "Golf Plus"
[models.Peugeot]
"Deux cent huit" = 208
[models.Zenvo]
TSR = "ST1"
[colors]
Nardo = "Gray"
"""


@pytest.mark.parametrize(
    ("title", "make", "model"),
    [
        ("Vauxhall Viva", "Opel", "Viva"),
        ("Шкода Octavia", "Škoda", "Octavia"),
        ("dub bora", "Volkswagen", "Jetta"),
        ("Volkswagen Golf Plus 1.6", "Volkswagen", "Golf Plus"),
        ("Volkswagen Golf 1.6", "Volkswagen", "Golf"),
        ("Peugeot deux cent huit", "Peugeot", "208"),
        ("zenvo tsr-s", "Zenvo", "ST1"),
    ],
)
def test_aliases(title, make, model):
    names = Names(tomllib.loads(ALIASES))
    vehicle = names.read_title(title)
    assert vehicle == Vehicle(make, model, None) == names.resolve(**asdict(vehicle))


def test_aliases_belong_to_one_instance():
    assert Names(tomllib.loads(ALIASES)).color("NARDO") == "grey"
    assert Names().color("Nardo") is None
    assert Names().read_title("VW Bora").model == "Bora"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('VW = "Volkswagen"', "aliases.VW"),
        ('makes = "VW"', "aliases.makes"),
        ('makes.Dub = ["VW"]', "aliases.makes.Dub"),
        ('makes.Dub = ""', "aliases.makes.Dub"),
        ('models.Bora = "Jetta"', "aliases.models.Bora"),
        ('models.VW.ID.3 = "Golf"', "aliases.models.VW.ID"),
        ('colors.Nardo = "shiny"', "aliases.colors.nardo"),
        ('makes = {A = "B", B = "A"}', "aliases.makes.a"),
        ('makes = {A = "B", B = "C", C = "B"}', "aliases.makes.a"),
        ('makes = {Dub = "VW", DUB = "Kia"}', "aliases.makes.DUB"),
    ],
)
def test_a_wrong_shape_names_its_key(text, named):
    with pytest.raises(UsageError, match=re.escape(named)):
        Names(tomllib.loads(text))
