import json

import pytest
from samples import Lot, drawn_car

import vmmr_data
from vmmr_data import BalanceOptions, VmmrError
from vmmr_data.augment.enlarging import PublishedClasses
from vmmr_data.augment.generations import Generations
from vmmr_data.augment.options import PRESETS
from vmmr_data.core.names import Names, Vehicle


@pytest.mark.parametrize(
    ("flags", "classes"),
    [
        ({"make": "skoda"}, ["skoda_fabia", "skoda_octavia"]),
        ({"model": ["RIO", "Octavia Combi"]}, ["kia_rio", "skoda_octavia"]),
        ({"year": "2017-"}, ["skoda_fabia"]),
        ({"color": "blau"}, ["kia_rio", "skoda_fabia"]),
        ({"min_photos": 21}, ["skoda_octavia"]),
        ({"by": "generation", "make": "Kia"}, ["kia_rio_2016-2018"]),
    ],
)
def test_filters_choose_the_classes(stocked, balance, flags, classes):
    assert sorted(set(balance(**flags)["class"])) == classes


def brackets(years, **options):
    generations = Generations(BalanceOptions(**options), Names())
    return list(dict.fromkeys(generations.name("Kia", "Rio", year) for year in years))


def test_brackets_are_fixed_in_the_calendar_and_leave_no_year_alone():
    assert brackets(range(1992, 1999)) == ["1992-1994", "1995-1997", "1998-2000"]
    assert brackets(range(2010, 2017), year="1995-2016") == ["2010-2012", "2013-2016"]
    assert brackets(range(2011, 2017), year="1995-2016", bracket=4) == ["2011-2014", "2015-2016"]
    assert brackets([2016], year=2016) == ["2016-2016"]


@pytest.fixture
def generations(tmp_path):
    def read(text):
        (tmp_path / "generations.csv").write_text(text, encoding="utf-8")
        options = BalanceOptions(by="generation", generations=tmp_path / "generations.csv")
        return Generations(options, Names())

    return read


@pytest.mark.parametrize(
    "text",
    [
        "make,model,from,to,generation\nVW,Golf,2008,2012,Mk6\nVW,Golf,2012,,Mk7\n",
        "\ufeffMy list\n\nGen;Brand;MODEL;Year from;Year to\nMk6;Volkswagen;golf;2008.0;2012\n"
        "Mk7;vw;Golf;2012;present\n",
    ],
)
def test_a_table_names_generations_and_other_models_get_brackets(generations, text):
    table = generations(text)
    found = [table.name("Volkswagen", "Golf", year) for year in (2007, 2008, 2012, 2013, 2030)]
    assert found == [None, "Mk6", None, "Mk7", "Mk7"]
    assert table.name("Kia", "Rio", 2012) == "2010-2012"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("make,model,years\nVW,Golf,2008-2012", "no header row with the columns"),
        ("make,model,from,to\nVW,Golf,2012,2008", "line 2: '2012' to '2008' is not a span"),
        ("make,model,from,to\nVW,,2008,2012", "line 2: `model` is empty"),
        ("make,model,from,to\n", "lists no generations"),
    ],
)
def test_a_wrong_table_of_generations_is_named(generations, text, cause):
    with pytest.raises(VmmrError, match=cause):
        generations(text)


def test_a_year_conflict_inside_one_bracket_does_not_matter(stocked, balance):
    said = {"make": "Kia", "model": "Rio"}
    stocked.add("near", drawn_car("Rio0-0").reduce(2), year=2017, **said)
    stocked.add("far", drawn_car("Rio1-0").reduce(2), year=2011, **said)
    stocked.bring_in_drawings()
    balance(by="generation")
    assert balance.summary.left_out["under conflicting labels"] == 1


def test_a_dry_run_shows_the_plan_and_writes_nothing(stocked, cli, balance):
    plan = json.loads(cli("balance", "cars", "--dry-run", "--target", 20, "--json").stdout)
    assert not stocked.workspace.datasets.exists()
    assert plan["dropped"] == {"audi_a4": "2 cars; a class needs 3"}
    balance(target=20, size=448)
    assert balance.summary.classes == plan["classes"]
    written = sum(file.stat().st_size for file in balance.summary.path.rglob("*.jpg"))
    assert 0.3 < written / plan["estimated_bytes"] < 2


def test_class_ids_outlive_new_and_dropped_classes(stocked, balance):
    def ids(**flags):
        return balance(**flags).groupby("class")["class_id"].max().to_dict()

    assert ids() == {"kia_rio": 0, "skoda_fabia": 1, "skoda_octavia": 2}
    stocked.add_cars("Audi", "A4", 8, first=2)
    stocked.bring_in_drawings()
    assert ids(min_photos=10) == {"audi_a4": 3, "skoda_fabia": 1, "skoda_octavia": 2}
    assert ids(min_photos=5)["kia_rio"] == 0


def test_a_dataset_remembers_its_flags_until_they_are_reset(stocked, cli):
    def classes(*flags):
        return list(json.loads(cli("balance", "cars", "--json", *flags).stdout)["classes"])

    assert classes("--by", "make", "--make", "Kia", "--no-crop", "--size", 64) == ["kia"]
    assert classes() == ["kia"]
    assert len(classes("--reset", "--dry-run")) == 3


def test_a_whole_source_can_be_the_test_split(stocked, balance, tmp_path):
    street = Lot(tmp_path / "street", stocked.workspace)
    street.add_cars("Škoda", "Octavia", 3, first=100)
    street.add_cars("Kia", "Rio", 1, first=100)
    street.add("seen", drawn_car("Octavia0-0").reduce(2), listing="Octavia100")
    street.bring_in_drawings()
    manifest = balance(test_source=str(street.folder / "photos.csv"), target=0)
    assert manifest["source"].str.contains("/street/").equals(manifest["split"] == "test")
    assert "Octavia0" not in set(manifest["listing"])
    assert balance.summary.dropped["skoda_fabia"] == "not in the test source"
    with pytest.raises(VmmrError, match="is called 'nowhere'"):
        balance(test_source="nowhere")


@pytest.mark.parametrize(
    ("model", "words", "expected"),
    [
        ("A5", "Audi A5 2.0 TFSI Cabriolet", "A5 Convertible"),
        ("A5", "Audi A5 2.0 TFSI", None),
        ("TT", "Audi TT 2.0", "TT Coupe"),
        ("TT", "Audi TT RS plus", "TT RS Coupe"),
        ("TT", "Audi TT Roadster", None),
        ("Q5", "Audi Q5", None),
    ],
)
def test_an_advert_joins_the_published_class_that_its_words_bear_out(model, words, expected):
    published = ("A5 Coupe", "A5 Convertible", "TT Coupe", "TT RS Coupe")
    classes = PublishedClasses([Vehicle("Audi", name, 2012) for name in published], Names())
    found = classes.match(Vehicle("Audi", model, 2012), words)
    assert (found and found.model) == expected
    assert classes.match(Vehicle("Audi", model, 2013), words) is None


def test_mhv_enlarges_a_public_set_and_leaves_its_test_split_alone(lot, balance, tmp_path):
    lot.add_cars("Audi", "A5 Coupe", 6, photos=1, year=2012, split="train")
    lot.add_cars("Audi", "A5 Coupe", 2, photos=1, first=6, year=2012, split="test")
    lot.bring_in(as_is=True)
    before = balance(preset="mhv")
    dealer = Lot(tmp_path / "dealer", lot.workspace)
    dealer.add_cars("Audi", "A5", 10, year=2012)
    dealer.add_cars("Kia", "Rio", 5, year=2012)
    dealer.add("leak", drawn_car("A5 Coupe6-0").reduce(2), listing="A50")
    dealer.bring_in_drawings()
    after = balance()
    assert set(after["class"]) == {"audi_a5-coupe_2012"}
    assert set(after.query("split == 'test'")["path"]) == set(
        before.query("split == 'test'")["path"]
    )
    assert set(after["path"]) > set(before["path"])
    assert len(after) == len(before) + 18


@pytest.mark.parametrize(
    ("preset", "classes", "train"),
    [
        ("uwb-vmmr-5000", ["kia", "skoda"], 5000),
        ("skoda-5000", ["skoda_fabia", "skoda_octavia"], 5000),
        ("octavia-2000", ["skoda_octavia_2016"], 2000),
        ("vmmrdb", ["kia_rio_2013-2016", "skoda_octavia_2013-2016"], 56),
    ],
)
def test_presets_plan_the_papers_sets(stocked, preset, classes, train):
    assert PRESETS[preset]["min_photos"] >= 40
    options = vmmr_data.balance_options(stocked.workspace, "cars", preset, min_photos=5)
    plan = vmmr_data.balance(stocked.workspace, "cars", options, dry_run=True)
    assert list(plan.classes) == classes
    assert plan.classes[classes[-1]]["train"] == train
