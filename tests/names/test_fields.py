import csv
from dataclasses import asdict

import pytest

from vmmr_data.core.names import Names, Vehicle
from vmmr_data.core.names.text import sections

names = Names()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"make": "bmw", "model": "3"}, ("BMW", "3 Series", None)),
        ({"make": "VW", "model": "Passat Variant"}, ("Volkswagen", "Passat", None)),
        ({"make": "Mazda", "model": "Mazda6"}, ("Mazda", "6", None)),
        ({"make": "Peugeot", "model": "2008.0", "year": 2015}, ("Peugeot", "2008", 2015)),
        ({"make": "Toyota Camry"}, ("Toyota", "Camry", None)),
        ({"make": "Range Rover", "model": "Sport"}, ("Land Rover", "Range Rover Sport", None)),
        ({"make": "GWM", "model": "Haval H6"}, ("Haval", "H6", None)),
        ({"make": "Toyta", "model": "Camery"}, ("Toyota", "Camry", None)),
        ({"make": "Volkswagn"}, ("Volkswagen", None, None)),
        ({"model": "Toyota Camry 2016"}, ("Toyota", "Camry", 2016)),
        ({"model": "Grand Cherokee"}, ("Jeep", "Grand Cherokee", None)),
        ({"make": "N/A", "model": "Other", "year": "unknown"}, (None, None, None)),
        ({"title": "2016 Kia Rio", "model": "Soul", "year": "2017"}, ("Kia", "Soul", 2017)),
        ({"title": "2016 Kia Rio", "make": "Ford"}, ("Ford", None, None)),
        ({"title": "320d Touring 2014", "make": "BMW"}, ("BMW", "3 Series", 2014)),
        ({"title": "2014 Zenvo ST1", "make": "ZENVO"}, ("Zenvo", "ST1", 2014)),
        ({"title": "Nice car, 2014", "make": "Kia", "model": "Rio"}, ("Kia", "Rio", 2014)),
        ({"title": "Peugeot 2008 Allure", "model": "2008"}, ("Peugeot", "2008", None)),
        ({"title": "Astra 2012", "make": "Vauxhall"}, ("Vauxhall", "Astra", 2012)),
        ({"title": "Astra 2012", "model": "Astra"}, (None, "Astra", 2012)),
        # Unknown names stay what they are.
        ({"make": "Panther", "model": "Kallista"}, ("Panther", "Kallista", None)),
        ({"make": "Karma Automotive"}, ("Karma Automotive", None, None)),
        ({"make": "Hondo", "model": "Quux"}, ("Hondo", "Quux", None)),
        ({"make": "Nissan", "model": "Verso"}, ("Nissan", "Verso", None)),
        ({"make": "Honda", "model": "N-One"}, ("Honda", "N-One", None)),
        ({"make": "Kia", "model": "Kia Zephyra 1.6 CRDi"}, ("Kia", "Zephyra", None)),
        ({"make": "ЛуАЗ", "model": "волынь"}, ("Луаз", "Волынь", None)),
        ({"make": "五羊", "model": "小飞"}, ("五羊", "小飞", None)),
        ({"make": "महिन्द्रा"}, ("महिन्द्रा", None, None)),
    ],
)
def test_fields(fields, expected):
    vehicle = names.resolve(**fields)
    assert vehicle == Vehicle(*expected)
    assert names.resolve(**asdict(vehicle)) == vehicle


@pytest.mark.parametrize(
    "spellings",
    [("xr 7", "XR-7", " Xr7 "), ("grand  tourer", "GRAND_TOURER", "Grand-Tourer"), ("Éa", "EA")],
)
def test_an_unknown_name_has_one_spelling(spellings):
    assert len({names.resolve(make=text, model=text) for text in spellings}) == 1


@pytest.mark.parametrize(
    "year",
    [2016, "2016.0", "2016,0", "2,016", " 2016 ", "03/2016", "2016-03-01", "1.3.2016", "16", "'16",
     "03/16", "MY16", "201603", "2016-03-01T00:00:00", "2016/2017", "2016年"],
)  # fmt: skip
def test_year(year):
    assert names.resolve(year=year).year == 2016


@pytest.mark.parametrize("year", ["", "new", "0", "9999", "1850", "45123", "²"])
def test_no_year(year):
    assert names.resolve(year=year).year is None


def test_every_listed_name_resolves_to_itself():
    for heading, entries in sections("vehicles.txt"):
        make = heading.split("|")[0]
        for entry in entries.split(","):
            model = entry.strip().split("|")[0]
            assert names.resolve(make=make, model=model) == Vehicle(make, model, None)
            assert names.read_title(f"2015 {make} {model}") == Vehicle(make, model, 2015)


def test_a_catalogue_resolves_to_names_that_stay(real_data):
    with (real_data / "names" / "vehiclesdb" / "vehicles.csv").open(encoding="utf-8") as file:
        for row in list(csv.DictReader(file))[::3]:
            for make in (row["make_name"], None):
                vehicle = names.resolve(make=make, model=row["model_name"])
                assert names.resolve(**asdict(vehicle)) == vehicle, (make, row["model_name"])


def test_known_make():
    found = [names.known_make(text) for text in ("vw", "LAND-ROVER", "Toyota Camry", "Toyta", "")]
    assert found == ["Volkswagen", "Land Rover", None, None, None]


def test_catalogue_coverage(real_data):
    with (real_data / "names" / "vehiclesdb" / "vehicles.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "car"]
    common = [row for row in rows if row["global_popularity_decile"] in ("1", "2", "3")]
    cars = [names.resolve(make=row["make_name"], model=row["model_name"]) for row in common]
    listed = sum(bool(car.model and names.known_model(car.make, car.model)) for car in cars)
    print(f"{listed} of {len(cars)} common cars")
    assert listed >= 0.8 * len(cars)
