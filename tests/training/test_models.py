import json
import shutil

import pytest
from samples import Lot, drawn_car, encoded

import vmmr_data
from vmmr_data import VmmrError, Workspace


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
