"""Real, barely trained models: which photos are scored, and what is said of them."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from samples import drawn_car, encoded
from typer.testing import CliRunner

import vmmr_data
from vmmr_data import VmmrError, Workspace
from vmmr_data.cli.app import app
from vmmr_data.core.datasets import open_dataset
from vmmr_data.training.evaluation.cases import likely_source
from vmmr_data.training.evaluation.outside import outside_cases
from vmmr_data.training.evaluation.stage import evaluate
from vmmr_data.training.recognizer import Recognizer

NOT_UTF8 = "\udce9" if sys.platform == "linux" else "e"  # other systems refuse such a name


def rows(workspace, dataset, *splits):
    manifest = open_dataset(workspace.dataset(dataset)).manifest.to_pylist()
    return [row for row in manifest if row["split"] in splits]


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else encoded(data))
    return folder


def dump(workspace):
    with closing(sqlite3.connect(workspace.catalog_file)) as catalog:
        return list(catalog.iterdump()), sorted((workspace.root / "raw").rglob("*"))


def test_the_command_scores_the_test_split_and_the_report_shows_it(workspace):
    command = ["evaluate", "cars", "-w", str(workspace.root), "--json"]
    found, test = (
        json.loads(CliRunner().invoke(app, command).stdout),
        rows(workspace, "cars", "test"),
    )
    recognizer = Recognizer(workspace.model("cars"))
    files = [workspace.dataset("cars") / row["path"] for row in test]
    given = recognizer.read_files(workspace, files, 1).probabilities.argmax(axis=1)
    names = list(recognizer.model.classes)
    right = sum(names[n] == row["class"] for n, row in zip(given, test, strict=True))
    assert (found["photos"], found["cars"]) == (len(test), len({row["car"] for row in test}))
    assert (found["top1"], found["top5"], found["warnings"]) == (right / len(test), 1, [])
    assert list(found["classes"]) == names
    assert list(found["accuracy"]) == ["make", "model", "year", "color"]
    assert [Path(source).name for source in found["sources"]] == ["june.csv", "may.csv"]
    assert not vmmr_data.train(workspace, "cars", _options(workspace)).fitted
    page = vmmr_data.report(workspace).path.read_text()
    assert all(words in page for words in ("Loss by epoch", "cars on the test split"))


def test_a_model_with_a_name_of_its_own_finds_its_dataset(workspace):
    workspace.model("cars").rename(workspace.model("small"))
    photos = evaluate(workspace, "small").photos
    summary = vmmr_data.report(workspace, "small")
    assert (photos, summary.dataset) == (len(rows(workspace, "cars", "test")), "cars")
    assert "small on the test split" in summary.path.read_text()


def _options(workspace):
    return vmmr_data.TrainOptions(recipe="vlocalize-mobilenetv3", size=64, epochs=1)


def test_last_months_model_is_not_scored_on_its_own_cars(workspace):
    trained = {row["listing"] for row in rows(workspace, "cars.previous", "train", "val")}
    test = rows(workspace, "cars", "test")
    seen = sum(row["listing"] in trained for row in test)
    found = evaluate(workspace, "cars", against="cars.previous")
    compared = found.comparison
    assert seen > 0
    assert (found.photos, compared.overall.change.photos) == (len(test), len(test) - seen)
    assert compared.left_out == {"of cars that cars.previous trained on": seen}
    new = compared.classes["audi_a4_2016"]
    assert (new.unknown_to, new.other_top1) == (["cars.previous"], 0)
    assert "Against cars.previous" in str(found)
    kept = evaluate(workspace, "cars", against="cars.previous", keep_seen=True).comparison
    assert kept.overall.change.photos == len(test)
    assert f"counted in the comparison: {seen} photos" in kept.warnings[0]
    assert evaluate(workspace, "cars.previous").photos == len(
        rows(workspace, "cars.previous", "test")
    )
    with pytest.raises(VmmrError, match="trained on every car"):
        evaluate(workspace, "cars", split="val", against="cars.previous")
    stored = (workspace.model("cars") / "metrics.json").read_bytes()
    assert "may look better" in evaluate(workspace, "cars", split="val").warnings[0]
    assert (workspace.model("cars") / "metrics.json").read_bytes() == stored


def test_a_leak_that_came_to_light_after_training_is_left_out(workspace):
    pair = [rows(workspace, "cars", split)[0]["listing"] for split in ("train", "test")]
    with workspace.catalog() as catalog:
        catalog.execute("UPDATE listings SET vin = 'SAME' WHERE id IN (?, ?)", pair)
    assert evaluate(workspace, "cars").left_out == {"of cars that cars trained on": 2}


def test_a_street_folder_without_years_and_with_copies_of_training(workspace, tmp_path, caplog):
    first, _, second, _, third = rows(workspace, "cars", "train")[-5:]
    new, near = encoded(drawn_car("new")), ImageOps.mirror(Image.open(second["source"]))
    street = put(
        tmp_path / "street",
        {
            "kia/rio/a.jpg": new,
            "kia/rio/again.jpg": new,
            "kia/rio/smaller.jpg": drawn_car("new").reduce(2),
            "kia/rio/broken.jpg": b"no photo",
            f"kia/soul/{NOT_UTF8}.jpg": drawn_car("soul"),
            "ŠKODA/Octavia/c.jpg": drawn_car("c", "coupe"),
            "ŠKODA/Octavia/bytes.jpg": Path(first["source"]).read_bytes(),
            "ŠKODA/Octavia/image.jpg": (workspace.dataset("cars") / third["path"]).read_bytes(),
            "ŠKODA/Octavia/stock 1234/near.jpg": near,
            "ŠKODA/Octavia/stock 1234/other.jpg": drawn_car("other", "coupe"),
            "kia/rio/disputed.jpg": drawn_car("disputed"),
            "kia/soul/disputed.jpg": drawn_car("disputed"),
            "nameless.jpg": drawn_car("nameless"),
        },
    )
    before = dump(workspace)
    found = evaluate(workspace, "cars", photos=street)
    assert {Path(o.path).stem: (o.how, o.original) for o in found.overlaps} == {
        "bytes": ("same bytes", first["photo_id"]),
        "image": ("same bytes", third["photo_id"]),
        "near": ("near copy", second["photo_id"]),
        "other": ("same car", str(street / "ŠKODA/Octavia/stock 1234/near.jpg")),
    }
    assert (found.by, found.photos, found.cars) == ("model", 4, 3)
    assert found.unknown_classes == {"kia_soul": 1}
    assert found.left_out == {
        "with no model": 1,
        "unreadable": 1,
        "repeated": 1,
        "under conflicting labels": 2,
        "of cars that cars trained on": 4,
    }
    assert all(words in caplog.text for words in ("overlap training", "does not know", "broken"))
    assert dump(workspace) == before
    assert "<b>kia_soul</b> taken for" in vmmr_data.report(workspace).path.read_text()
    shutil.rmtree(workspace.cache)
    kept = evaluate(workspace, "cars", photos=street, keep_seen=True)
    assert (kept.photos, kept.unseen_top1.value, kept.overlaps) == (8, found.top1, found.overlaps)


def test_a_table_gives_vins_boxes_and_splits(workspace, tmp_path):
    listing = next(r["listing"] for r in rows(workspace, "cars", "train") if r["make"] == "Kia")
    description = workspace.model("cars") / "model.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"crop_margin": 0.1}))
    table = f"""path;title;vin;split;box;url
        a.jpg;2016 Kia Rio;KNADN512BG600000{listing[3]};;;
        b.jpg;2016 Kia Soul;;test;50 40 150 90;
        c.jpg;2016 Kia Rio;;train;;
        d.jpg;2016 Kia Rio;;;;
        ;2016 Kia Rio;;;;http://127.0.0.1/e.jpg"""
    files = {f"{name}.jpg": drawn_car(name) for name in "abc"} | {"t.csv": table.encode()}
    found = evaluate(workspace, "cars", photos=put(tmp_path / "street", files) / "t.csv")
    assert [overlap.how for overlap in found.overlaps] == ["same VIN"]
    assert (found.photos, found.confused[0].mistakes[0].box) == (1, (40, 35, 160, 95))
    assert {"in the source's train split", "known by address alone"} < found.left_out.keys()


def test_a_model_from_elsewhere_says_what_it_cannot_check(workspace, tmp_path):
    other = Workspace(tmp_path / "other")
    shutil.copytree(workspace.model("cars"), other.model("cars"))
    copy = Image.open(rows(workspace, "cars", "train")[0]["source"])
    street = put(tmp_path / "street", {"kia/a.jpg": drawn_car("a"), "audi/b.jpg": copy})
    found = evaluate(other, "cars", photos=street)
    assert (found.by, found.photos) == ("make", 2)
    assert "this workspace lacks" in found.warnings[0]
    with pytest.raises(VmmrError, match="dataset"):
        evaluate(other, "cars")


@pytest.mark.parametrize("folder", ["2012 Audi TT RS Coupe", "Audi/TT RS Coupe/2012"])
@pytest.mark.parametrize("known", ["TT RS Coupe", "TT"])
def test_outside_photos_take_the_spelling_that_the_model_knows(tmp_path, folder, known):
    street = put(tmp_path / "street", {f"{folder}/1.jpg": b""})
    classes = [{"make": "Audi", "model": known, "year": 2012}]
    [case] = outside_cases(Workspace(tmp_path / "w"), street, "test", classes, None).kept
    assert case.labels.items() >= classes[0].items()


def test_without_a_catalog_a_source_is_still_a_site_or_folder():
    addresses = ["/data/a", "/data/b/cars.csv", "https://dealer.example"]
    photos = ["/data/a/kia/1.jpg", "/data/b/x/1.jpg", "https://dealer.example/1.jpg"]
    assert [likely_source(photo, addresses) for photo in photos] == [
        *addresses[:2],
        "dealer.example",
    ]
