"""Every recipe learns six classes of real photos, at a size that takes seconds."""

import json

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from train_data import dataset_of, stanford_rows

import vmmr_data
from vmmr_data import TrainOptions, VmmrError
from vmmr_data.training.recipes import DEFAULT, RECIPES

SMALL = {"backbone": "resnet18", "size": 64, "epochs": 3, "batch_size": 16}
RUNS = {
    "finetune": {**SMALL, "lr": 0.001},
    "thesis-resnet50": {**SMALL, "optimizer": "rmsprop", "lr": 0.0002, "size": 96, "dense": [128]},
    "thesis-vgg16": {**SMALL, "optimizer": "adam", "lr": 0.0005, "dense": [64, 64]},
    "thesis-cascade": {**SMALL, "optimizer": "adam", "lr": 0.0005, "size": 96},
    "thesis-year": {**SMALL, "lr": 0.25, "size": 96, "epochs": 4},
    "hbp": {**SMALL, "width": 256, "backbone": "resnet34", "epochs": 1, "size": 96},
    "wmhbp": {**SMALL, "width": 256},
    "fdlsr-vgg16": {"size": 48, "epochs": 1, "dense": [256]},
    "fdlsr-resnet50": {"backbone": "resnet50", "size": 64, "epochs": 1, "classifier": "fdlsr-knn"},
    "vlocalize-cbam": SMALL,
    "vlocalize-mobilenetv3": {"size": 64, "epochs": 3, "lr": 0.002},
    "student": {"size": 96, "epochs": 3, "batch_size": 16},
}
# These differ from one above in the backbone alone.
SAME_BUT_FOR_THE_BACKBONE = {"fdlsr-resnet152", "vlocalize-resnet50", "vlocalize-vgg16"}


@pytest.fixture(scope="module")
def fit(six_classes):
    def train(recipe):
        options = TrainOptions(recipe, "cars", **RUNS[recipe])
        return vmmr_data.train(six_classes, recipe, options)

    return train


@pytest.fixture(scope="module")
def photos(six_classes):
    return sorted((six_classes.dataset("cars") / "test").glob("*/*"))


def test_no_recipe_is_left_out():
    assert {*RUNS, *SAME_BUT_FOR_THE_BACKBONE, DEFAULT, "vlocalize-repvgg"} == set(RECIPES)


@pytest.mark.parametrize("recipe", RUNS)
def test_it_learns_and_its_folder_answers_as_it_did_in_training(recipe, fit, six_classes):
    summary = fit(recipe)
    scores = vmmr_data.evaluate(six_classes, recipe)
    assert scores.top1 > 0.35  # a guess gets 0.17
    again = vmmr_data.evaluate(six_classes, recipe, split="val")
    assert again.top1 == pytest.approx(summary.validation.top1, abs=0.04)
    assert not fit(recipe).fitted


def test_repvgg_trains_from_random_weights_when_told_to(six_classes):
    small = {**SMALL, "backbone": "repvgg_a0", "size": 32, "epochs": 5, "lr": 0.0002}
    options = TrainOptions("vlocalize-repvgg", "cars", pretrained=False, **small)
    vmmr_data.train(six_classes, "repvgg", options)
    history = json.loads((six_classes.model("repvgg") / "history.json").read_bytes())
    assert history[-1]["loss"] < 0.75 * history[0]["loss"]


def test_weights_that_cannot_be_had_are_an_error(cars, cli, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    process = cli("train", "cars", "--recipe", "vlocalize-repvgg", status=1, **offline)
    assert "cannot download the model timm/repvgg_a2.rvgg_in1k" in process.stderr
    assert not cars.model("cars").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipe": "finetune", "backbone": "resnet19"}, "neither a folder nor"),
        ({"recipe": "hbp", "backbone": "mobilenetv3_large_100"}, "needs a ResNet"),
        ({"recipe": "finetune", "backbone": "google/siglip-base-patch16-224"}, "not a timm model"),
    ],
)
def test_a_wrong_backbone_is_named(six_classes, settings, message):
    with pytest.raises(VmmrError, match=message):
        vmmr_data.train(six_classes, "wrong", TrainOptions(dataset="cars", **settings))


def test_the_default_recipe_takes_a_timm_backbone(six_classes):
    vmmr_data.train(six_classes, "frozen", TrainOptions(dataset="cars", backbone="resnet18"))
    assert vmmr_data.evaluate(six_classes, "frozen").top1 > 0.7


def test_the_fdlsr_recipes_compare_four_classifiers(cars):
    options = TrainOptions("fdlsr-resnet50", backbone="resnet18", size=64, epochs=1, dense=[128])
    summary = vmmr_data.train(cars, "cars", options)
    assert set(summary.classifiers) == {"fc", "svm", "fdlsr-svm", "fdlsr-knn"}
    assert summary.classifiers["fdlsr-svm"] == summary.validation.top1
    history = json.loads((cars.model("cars") / "history.json").read_bytes())
    assert [epoch["stage"] for epoch in history] == ["head", "last block"]


def test_year_regression_tells_an_old_golf_from_a_new_one(real_data, tmp_path):
    golfs = dataset_of(tmp_path, [row for row in stanford_rows() if "Golf" in row["model"]])
    options = TrainOptions(
        "thesis-year", **{**SMALL, "size": 96, "epochs": 8, "batch_size": 8}, lr=0.25
    )
    assert vmmr_data.train(golfs, "cars", options).year_error < 8  # their mean is 10.5 off
    old = golfs.dataset("cars") / "test" / "volkswagen_golf-hatchback_1991"
    found = vmmr_data.predict(golfs, "cars", old, crop=False, always_answer=True)
    assert 1985 < np.mean([own.estimated_year for own in found]) < 2000


def test_a_transformer_of_one_size_trains_and_explains(six_classes, photos):
    tiny = {"backbone": "test_vit", "pretrained": False, "size": 96, "epochs": 2}
    vmmr_data.train(six_classes, "vit", TrainOptions("finetune", "cars", **tiny))
    [found] = vmmr_data.explain(six_classes, "vit", photos[0], crop=False)
    assert np.asarray(Image.open(found.pictures["grad-cam"]).convert("HSV"))[..., 1].max() > 100


def test_the_color_head_learns_from_the_photos_that_have_a_color(fit, six_classes, photos):
    fit("vlocalize-mobilenetv3")
    for make, color in (("ferrari", "red"), ("jeep", "black")):
        own = [photo for photo in photos if make in photo.parent.name]
        found = vmmr_data.predict(six_classes, "vlocalize-mobilenetv3", own, crop=False)
        assert np.mean([prediction.color == color for prediction in found]) > 0.6


@pytest.mark.parametrize("recipe", ["wmhbp", "thesis-cascade"])
def test_the_onnx_graph_stands_alone(recipe, fit, six_classes, photos):
    fit(recipe)
    session = onnxruntime.InferenceSession(vmmr_data.export_onnx(six_classes, recipe).path)
    about = json.loads(session.get_modelmeta().custom_metadata_map["vmmr"])
    some, size = photos[::5], (about["size"],) * 2
    pixels = np.stack([Image.open(photo).resize(size, Image.Resampling.BICUBIC) for photo in some])
    [probabilities] = session.run(["probabilities"], {"pixels": pixels})
    ours = vmmr_data.predict(six_classes, recipe, some, crop=False, always_answer=True)
    classes = [(own["model"], own["year"]) for own in about["classes"]]
    misses = [
        row[classes.index((own.model, own.year))] - own.confidence
        for row, own in zip(probabilities, ours, strict=True)
    ]
    assert np.median(np.abs(misses)) < 0.03  # `predict` may compute in 16 bits


def test_explain_draws_wmhbps_mask_too(fit, six_classes, photos):
    fit("wmhbp")
    [found] = vmmr_data.explain(six_classes, "wmhbp", photos[0], crop=False)
    assert set(found.pictures) == {"grad-cam", "guided", "mask"}
    pictures = [Image.open(path) for path in found.pictures.values()]
    assert {picture.size for picture in pictures} == {Image.open(photos[0]).size}
    assert len({picture.tobytes() for picture in pictures}) == 3
