"""The default recipe on real photos: back-off, several vehicles, heat maps and ONNX."""

import json

import numpy as np
import pytest
from PIL import Image
from train_data import stanford_rows

import vmmr_data
from vmmr_data import TrainOptions
from vmmr_data.training.answers import Answerer
from vmmr_data.training.encoders import load_encoder
from vmmr_data.training.framing import load_square
from vmmr_data.training.model import Calibration, Model
from vmmr_data.training.recipes import SIGLIP
from vmmr_data.training.runners import TorchRunner

CLASSES = {
    "a": {"make": "Skoda", "model": "Fabia", "year": 2010},
    "b": {"make": "Skoda", "model": "Fabia", "year": 2014},
    "c": {"make": "Skoda", "model": "Yeti", "year": 2012},
    "d": {"make": "Kia", "model": "Rio", "year": 2012},
}


@pytest.fixture(scope="module")
def trained(six_classes):
    vmmr_data.train(six_classes, "cars")
    return six_classes


def photos_of(make, count):
    rows = [row for row in stanford_rows() if (row["make"], row["split"]) == (make, "test")]
    return [row["path"] for row in rows[:count]]


@pytest.mark.parametrize(
    ("probabilities", "familiarity", "labels", "confidence", "level", "reason"),
    [
        ([0.8, 0.1, 0.1, 0], 9, CLASSES["a"], 0.8, "year", None),
        ([0.4, 0.4, 0.1, 0.1], 9, {"make": "Skoda", "model": "Fabia"}, 0.8, "model", "unsure"),
        ([0.25, 0.25, 0.25, 0.25], 9, {"make": "Skoda"}, 0.75, "make", "unsure"),
        ([0.2, 0.2, 0.1, 0.5], 9, {}, 0, "unknown", "unsure"),
        ([1, 0, 0, 0], 5, {"make": "Skoda"}, 1, "make", "unfamiliar"),
        ([1, 0, 0, 0], 3, {}, 0, "unknown", "unfamiliar"),
    ],
)
def test_backing_off(probabilities, familiarity, labels, confidence, level, reason):
    floors = Calibration(class_floor=6, make_floor=4)
    model = Model("", TrainOptions().settings(), "", "", None, 224, CLASSES, calibration=floors)
    answer = Answerer(model).careful(np.array(probabilities), familiarity, 0.7)
    assert answer == (labels, pytest.approx(confidence), level, reason)


def test_known_cars_are_named_and_others_are_not(trained):
    jeeps = trained.dataset("cars") / "test" / "jeep_wrangler-suv_2012"
    levels = [own.level for own in vmmr_data.predict(trained, "cars", jeeps, crop=False)]
    assert levels.count("year") >= 0.9 * len(levels)
    strange = photos_of("Buick", 8) + photos_of("Hyundai", 8)
    found = list(vmmr_data.predict(trained, "cars", strange, crop=False))
    assert sum(own.model is None for own in found) >= 14
    forced = vmmr_data.predict(trained, "cars", strange[:2], crop=False, always_answer=True)
    assert [own.level for own in forced] == ["year", "year"]


def test_interiors_are_unknown(trained, dealer_rows):
    interiors = [row["file"] for row in dealer_rows if row["view"] == "interior"][::40]
    found = list(vmmr_data.predict(trained, "cars", interiors))
    assert {(own.make, own.level) for own in found} == {(None, "unknown")}
    assert [own.reason for own in found].count("interior") >= 0.8 * len(found)


def test_every_vehicle_in_a_photo(trained, exteriors, tmp_path):
    street = Image.new("RGB", (1000, 400), "grey")
    for left, photo in zip((0, 500), exteriors[:2], strict=True):
        street.paste(Image.open(photo).convert("RGB").resize((500, 375)), (left, 0))
    street.save(tmp_path / "a.jpg")
    Image.new("RGB", (300, 200), "skyblue").save(tmp_path / "b.jpg")
    *cars, sky = vmmr_data.predict(trained, "cars", tmp_path, all_vehicles=True)
    assert {own.box[0] < 480 for own in cars[:2]} == {True, False}
    assert (sky.path, sky.reason) == (str(tmp_path / "b.jpg"), "no_vehicle")


def test_int8_features_are_those_of_float32(exteriors):
    encoder = load_encoder(SIGLIP, "cpu", None)
    images = [load_square(photo, 224) for photo in exteriors[:4]]
    exact = TorchRunner(encoder.module(), "cpu", mixed=False)(images)["features"]
    cosines = (encoder.runner(images)["features"] * exact).sum(axis=1) / 2
    assert cosines.min() > 0.985


def test_explain_shows_the_car_and_not_the_wall(trained, tmp_path):
    wall = Image.new("RGB", (448, 448), "grey")
    wall.paste(Image.open(photos_of("Ferrari", 1)[0]), (224, 224))
    wall.save(tmp_path / "wall.png")
    (tmp_path / "empty.jpg").touch()
    paths = tmp_path / "empty.jpg", tmp_path / "wall.png"
    empty, found = vmmr_data.explain(trained, "cars", paths, crop=False, out=tmp_path / "out")
    assert ("is empty" in empty.error, found.make) == (True, "Ferrari")
    for picture in found.pictures.values():
        heat = np.asarray(Image.open(picture).convert("HSV"))[..., 1]
        assert heat[224:, 224:].mean() > 1.3 * heat[:224, :224].mean()


def test_export_writes_the_default_model_as_onnx(trained, tmp_path):
    summary = vmmr_data.export_onnx(trained, "cars", tmp_path / "cars.onnx")
    assert summary.difference < 1e-4
    about = json.loads((tmp_path / "cars.labels.json").read_bytes())
    assert (about["size"], about["classes"][0]["make"]) == (224, "Ferrari")
    assert b"site-packages" not in summary.path.read_bytes()
    (tmp_path / "own.onnx").touch()
    with pytest.raises(vmmr_data.UsageError, match="not an earlier export"):
        vmmr_data.export_onnx(trained, "cars", tmp_path / "own.onnx")
