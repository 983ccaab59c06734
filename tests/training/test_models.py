import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from samples import Lot, drawn_car, encoded

import vmmr_data
from vmmr_data import VmmrError, Workspace
from vmmr_data.core.weights import model_folder
from vmmr_data.training.encoders import load_encoder


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    lot = Lot(folder / "lot", Workspace(folder / "workspace"))
    lot.add_cars("Zorg", "Q1", 5, body="van")
    lot.add_cars("Zorg", "Q2", 5, body="coupe")
    lot.bring_in_drawings()
    vmmr_data.balance(lot.workspace, "cars", vmmr_data.BalanceOptions(crop=False))
    vmmr_data.train(lot.workspace, "cars")
    return lot.workspace


@pytest.fixture
def workspace(trained, tmp_path):
    return Workspace(shutil.copytree(trained.root, tmp_path / "workspace"))


def test_predict_prints_a_line_a_photo_and_goes_on_past_a_bad_one(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.jpg").write_bytes(b"")
    (tmp_path / "new/b.JPG").write_bytes(encoded(drawn_car(1, "coupe")))
    (tmp_path / "van.png").write_bytes(encoded(drawn_car(2, "van"), "PNG"))
    process = cli("predict", "cars", "./van.png", "new", status=1)
    van, empty, coupe = map(json.loads, process.stdout.splitlines())
    assert 0.5 < van.pop("confidence") <= 1
    labels = {"make": "Zorg", "model": "Q1", "year": None, "color": None}
    assert van.items() >= {"path": "./van.png", **labels}.items()
    assert (coupe["path"], coupe["model"], empty["model"]) == ("new/b.JPG", "Q2", None)
    assert process.stderr.splitlines() == ["error: cannot read new/a.jpg: the file is empty"]


def test_a_dataset_alone_trains_and_a_model_alone_predicts(workspace, tmp_path):
    second, third = Workspace(tmp_path / "second"), Workspace(tmp_path / "third")
    shutil.copytree(workspace.datasets, second.datasets)
    assert vmmr_data.train(second, "cars").fitted
    assert vmmr_data.evaluate(second, "cars").top1 == 1
    shutil.copytree(second.models, third.models)
    found = vmmr_data.predict(third, "cars", workspace.dataset("cars") / "test" / "zorg_q2")
    assert [prediction.model for prediction in found] == ["Q2", "Q2"]


def test_a_model_is_fitted_again_only_when_its_dataset_changed(workspace):
    assert not vmmr_data.train(workspace, "cars").fitted
    vmmr_data.balance(workspace, "cars", vmmr_data.BalanceOptions(crop=False, seed=1))
    with pytest.raises(VmmrError, match="changed since training"):
        vmmr_data.evaluate(workspace, "cars")
    summary = vmmr_data.train(workspace, "cars")
    assert summary.fitted
    assert (summary.previous / "model.json").is_file()


def test_newer_and_damaged_models_are_named(workspace):
    description = workspace.model("cars") / "model.json"
    description.write_text(json.dumps({**json.loads(description.read_text()), "format": 99}))
    with pytest.raises(VmmrError, match="upgrade vmmr-data"):
        vmmr_data.evaluate(workspace, "cars")
    description.write_text("{")
    with pytest.raises(VmmrError, match="is damaged"):
        vmmr_data.evaluate(workspace, "cars")


def test_a_model_remembers_its_flags_until_a_recipe_is_named(workspace):
    (workspace.root / "vmmr.toml").write_text("[train]\nrecipe = 'finetune'\nepochs = 1")
    flags = {"dataset": "cars", "backbone": "resnet18", "size": 32}
    vmmr_data.train(workspace, "small", vmmr_data.train_options(workspace, "small", **flags))
    again = vmmr_data.train(workspace, "small")
    assert (again.fitted, again.recipe, again.dataset) == (False, "finetune", "cars")
    afresh = vmmr_data.train_options(workspace, "small", recipe="siglip-fdlsr")
    assert afresh == vmmr_data.TrainOptions(dataset="cars")


def test_train_replaces_damaged_weights_and_spares_the_version_before(workspace):
    shutil.copytree(workspace.model("cars"), workspace.model("cars.previous"))
    head = workspace.model("cars") / "head.safetensors"
    whole = head.read_bytes()
    head.write_bytes(whole[:-100])
    assert vmmr_data.train(workspace, "cars").fitted
    assert (workspace.model("cars.previous") / head.name).read_bytes() == whole
    assert vmmr_data.evaluate(workspace, "cars").top1 == 1


def test_a_model_refuses_a_backbone_whose_weights_changed(workspace, tmp_path):
    files = "config.json", "model.safetensors"
    own = shutil.copytree(model_folder("timm/resnet18.a1_in1k", files), tmp_path / "backbone")
    vmmr_data.train(workspace, "cars", vmmr_data.TrainOptions(backbone=str(own)))
    weights = own / files[1]
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    load_encoder.cache_clear()  # as in a new process
    with pytest.raises(VmmrError, match="holds other weights"):
        vmmr_data.evaluate(workspace, "cars")
    assert vmmr_data.train(workspace, "cars").fitted


def test_forget_names_every_model_and_erases_the_features(workspace):
    shutil.copytree(workspace.model("cars"), workspace.model("copy"))
    [source] = {photo["source"].rpartition("/")[0] for photo in vmmr_data.list_photos(workspace)}
    assert vmmr_data.forget(workspace, f"{source}/photos.csv").models == ["cars", "copy"]
    [cache] = workspace.cache.glob("features-*.sqlite")
    with closing(sqlite3.connect(cache)) as features:
        assert {key[:4] for [key] in features.execute("SELECT key FROM features")} == {"text"}
