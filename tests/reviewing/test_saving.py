import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from PIL import Image
from samples import drawn_car, reasons

import vmmr_data
from vmmr_data.augment.cars import cars_of_listings
from vmmr_data.labeling.stage import label


def test_decisions_outlive_import_clean_label_and_balance(lot, serve, exteriors):
    for number, file in enumerate(exteriors[:7]):
        lot.add(f"car{number}", file, make="Kia", model="Rio", color="white")
    lot.add("drawing", drawn_car(0), make="Kia", model="Rio")
    photos = lot.clean()
    vmmr_data.crop(lot.workspace, vmmr_data.CropOptions(min_confidence=0))
    client = serve()
    client.save(
        {"listings": ["car0"], "values": {"color": "pink", "year": "1999"}},
        {"photos": [photos["car1"]["id"]], "values": {"status": "rejected"}},
        {"photos": [photos["car2"]["id"]], "values": {"view": "interior"}},
        {"photos": [photos["drawing"]["id"]], "values": {"status": "kept"}},
    )
    lot.rows["car0"] |= {"color": "black", "year": 2005}
    lot.clean(min_side=100)
    label(lot.workspace)
    vmmr_data.balance(lot.workspace, "cars", vmmr_data.BalanceOptions(size=64, target=0))
    photos = lot.photos()
    assert (photos["car0"]["color"], photos["car0"]["year"]) == ("pink", 1999)
    verdicts = client.column("reason", "car1", "car2", "drawing")
    assert verdicts == ["manual", "interior", None]
    assert "car0" not in client.shown("colors")


def test_a_persons_word_on_copies_outlives_clean(lot, serve):
    car = drawn_car(1)
    lot.add("large", car)
    lot.add("small", car.reduce(2))
    lot.add("mirrored", car.reduce(2).transpose(Image.Transpose.FLIP_LEFT_RIGHT))
    lot.bring_in_drawings()
    ids = {name: photo["id"] for name, photo in lot.clean().items()}
    client = serve()

    def tile(name):
        [card] = client.ask("duplicates/cards", [list(ids.values())])
        return next(tile for tile in card["tiles"] if tile["photo"]["id"] == ids[name])

    client.save(tile("mirrored")["decline"])
    client.save(tile("small")["accept"])
    decided = {"large": "duplicate", "small": None, "mirrored": None}
    assert reasons(lot.photos()) == decided
    assert reasons(lot.clean(min_match=1)) == decided
    lot.add("later", car.resize((car.width * 2, car.height * 2)))
    lot.bring_in_drawings()
    assert reasons(lot.clean()) == decided | {"later": "duplicate"}
    with lot.workspace.catalog() as catalog:  # what looks this alike still shares a split
        cars = cars_of_listings(catalog)
    assert (len(cars), len(set(cars.values()))) == (4, 1)

    vmmr_data.correct(lot.workspace, list(ids.values()), reset=True, view="exterior")
    assert [name for name, why in reasons(lot.clean()).items() if not why] == ["later"]


def test_undo_brings_back_earlier_decisions_and_spares_later_ones(client):
    vmmr_data.correct(client.workspace, client.column("id", "Rio0-0"), color="green")
    client.save({"listings": ["Rio0"], "values": {"color": "red", "year": "2001"}})
    vmmr_data.correct(client.workspace, "Rio0", year=2002)
    client.undo()
    assert client.column("color", "Rio0-0", "Rio0-1") == ["green", None]
    assert client.column("year", "Rio0-0") == [2002]
    assert client.request("undo", []).text == "there is nothing to undo"


def test_undo_leaves_no_trace_of_a_forgotten_listing(client):
    vmmr_data.correct(client.workspace, "Rio0", color="green")
    client.save({"listings": ["Rio0"], "reset": True})
    vmmr_data.forget(client.workspace, "Rio0")
    client.undo()
    with client.workspace.catalog() as catalog:
        assert not catalog.value("SELECT 1 FROM decisions WHERE author = 'person'")


def test_a_wrong_change_is_named_and_nothing_of_its_step_is_saved(client):
    before = client.photos()
    good = {"listings": ["Rio0"], "values": {"color": "red"}}
    for wrong, cause in [
        ({"listings": ["Rio1"], "values": {"color": "shiny"}}, "color must be one of"),
        ({"listings": ["Rio1"], "values": {"path": "x"}}, "only make, model"),
        ({"listings": ["Rio1"]}, "nothing to save"),
        ({"photos": ["nobody"], "values": {"year": "2001"}}, "'nobody' is not in the workspace"),
        ({"photos": [before["broken"]["id"]], "values": {"status": "kept"}}, "it is corrupt"),
        ({"photos": "all"}, "Expected `array`"),
        ({"pictures": [[]]}, "are gone"),
    ]:
        response = client.request("save", [good, wrong])
        assert (response.status_code, cause in response.text) == (400, True), response.text
    assert client.photos() == before


def test_it_works_beside_a_stage(client):
    change = {"listings": ["Rio0"], "values": {"model": "Ceed"}}
    with client.workspace.lock("clean"), ThreadPoolExecutor() as pool:
        with closing(sqlite3.connect(client.workspace.catalog_file)) as stage:
            stage.execute("BEGIN IMMEDIATE")
            saving = pool.submit(client.save, change)
            assert len(client.cards("colors")) == 3
            assert not saving.done()
        saving.result()
        photo = client.photos()["Rio0-0"]
        assert (photo["model"], photo["path"][:12]) == ("Ceed", "raw/kia/rio/")
    assert client.column("path", "Rio0-0")[0].startswith("raw/kia/ceed/")


@pytest.mark.parametrize("model", ["Rio", "Pride"])
def test_aliases_that_change_meanwhile_hold(client, model):
    client.save({"listings": ["Rio0"], "values": {"color": "red"}})
    (client.workspace.root / "vmmr.toml").write_text('[aliases.models.Kia]\nRio = "Pride"')
    vmmr_data.status(client.workspace.root)
    client.save({"listings": ["Ceed0"], "values": {"model": model}})
    with client.workspace.catalog() as catalog:
        models = catalog.column("SELECT DISTINCT model FROM photos WHERE make = 'Kia' ORDER BY 1")
    assert models == ["Pride", "Zephyra"]
