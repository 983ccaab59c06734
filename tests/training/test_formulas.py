"""Each formula against values that were worked out by hand, or by plain loops."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import timm
import torch
from scipy.special import softmax

from vmmr_data import TrainOptions, UsageError
from vmmr_data.training.calibration import familiarity_floors, logit_scale
from vmmr_data.training.heatmaps import grad_cam
from vmmr_data.training.loop.feed import changed
from vmmr_data.training.loop.schedules import learning_rate, picture_size
from vmmr_data.training.networks.bilinear import BilinearPooling, weighted_mask
from vmmr_data.training.networks.cascade import Cascade
from vmmr_data.training.networks.cbam import CBAM
from vmmr_data.training.networks.losses import MISSING, loss_of
from vmmr_data.training.networks.network import Network
from vmmr_data.training.networks.trunks import new_trunk
from vmmr_data.training.recipes import RECIPES

CLASSES = {
    "a": {"make": "Skoda", "model": "Fabia", "year": 2010},
    "b": {"make": "Skoda", "model": "Fabia", "year": 2014},
    "c": {"make": "Skoda", "model": "Yeti", "year": 2012},
    "d": {"make": "Kia", "model": "Rio", "year": 2012},
}


class NoCascade:
    cascade = None


def logs(*rows):
    return torch.tensor(rows).log()


def test_the_weighted_mask():
    # Each map's mean over places is 2.5, so a place counts from 1.5 on.
    sums = [[4, 4, 1, 1], [4, 1, 4, 1], [7, 1, 1, 1]]
    maps = [torch.tensor([own, own]).reshape(1, 2, 2, 2) / 2 for own in sums]
    assert weighted_mask(maps).flatten().tolist() == pytest.approx([1, 0.16, 0.16, 0.01])


@pytest.mark.parametrize("mask", [False, True])
def test_bilinear_pooling(mask):
    torch.manual_seed(0)
    maps = [torch.rand(1, channels, 2, 3) ** 4 for channels in (4, 4, 5)]
    pooling = BilinearPooling([4, 4, 5], 6, mask)
    weights = weighted_mask(maps)[0, 0].numpy() if mask else np.ones((2, 3))
    assert not mask or weights.min() < 1
    layers = [
        (own[0].numpy() * weights, linear.weight.detach().numpy())
        for own, linear in zip(maps, pooling.projections, strict=True)
    ]
    expected = []
    for (x, u), (y, v) in combinations(layers, 2):
        product = sum((u @ x[:, i, j]) * (v @ y[:, i, j]) for i in range(2) for j in range(3))
        root = np.sign(product) * np.sqrt(np.abs(product))
        expected += list(root / np.linalg.norm(root))
    # The root is rounded off near 0.
    assert pooling(maps)[0].tolist() == pytest.approx(expected, abs=0.03)


def test_the_hierarchical_loss_adds_the_makes():
    outputs = {"logits": logs([0.5, 0.25, 0.25]), "makes": logs([0.8, 0.2])}
    targets = {"classes": torch.tensor([1]), "makes": torch.tensor([0])}
    assert loss_of(outputs, targets, NoCascade, 0) == pytest.approx(-math.log(0.25 * 0.8))


@pytest.mark.parametrize(("color", "expected"), [(1, 0.5 * 0.1), (MISSING, 0.5)])
def test_a_missing_color_adds_nothing(color, expected):
    outputs = {"logits": torch.zeros(2, 2), "colors": logs([0.9, 0.1], [0.99, 0.01])}
    targets = {"classes": torch.tensor([0, 1]), "colors": torch.tensor([color, MISSING])}
    assert loss_of(outputs, targets, NoCascade, 0) == pytest.approx(-math.log(expected))


def test_the_cascade_multiplies_make_model_and_year():
    cascade = Cascade(1, CLASSES, knows_years=True)
    cascade.centre_years(torch.tensor([2008.0, 2014, 2012, 2012]), torch.arange(4))
    with torch.no_grad():
        cascade.linear.bias[:5] = logs(0.8, 0.2, 0.75, 0.25, 1)
    outputs = cascade(torch.zeros(1, 1))
    near = 1 / (1 + math.exp((1 - 9) / (2 * 2**2)))  # 2011 is 1 from 2010 and 3 from 2014
    expected = [0.8 * 0.75 * near, 0.8 * 0.75 * (1 - near), 0.8 * 0.25, 0.2]
    assert outputs["logits"].exp()[0].tolist() == pytest.approx(expected, abs=1e-3)
    assert outputs["years"].item() == pytest.approx(2011, abs=0.01)


def test_cbam_starts_as_nothing_and_then_gates():
    cbam, maps = CBAM(2), torch.tensor([[1.0, 3.0], [0.0, 2.0]]).reshape(1, 2, 1, 2)
    assert torch.equal(cbam(maps), maps)
    with torch.no_grad():
        cbam.squeeze.weight[:] = torch.tensor([1.0, 0.0])
        cbam.expand.weight[1] = math.log(3) / 5  # the first channel's mean and maximum add up to 5
    assert cbam(maps).flatten().tolist() == pytest.approx([1, 3, 0, 2 * 2 * 0.75])


def test_grad_cam():
    maps = torch.tensor([[[1.0, 2.0]], [[3.0, 1.0]]])
    gradients = torch.tensor([[[1.0, 3.0]], [[-2.0, 0.0]]])
    assert grad_cam(maps, gradients).tolist() == [[0, 3]]  # 2 × first − second, rectified


def test_the_papers_learning_rates():
    hbp, localize = RECIPES["wmhbp"], RECIPES["vlocalize-repvgg"]
    rates = [learning_rate(hbp, stage, epoch, 0) for stage in hbp.stages for epoch in (39, 40)]
    assert rates == pytest.approx([1, 0.1, 0.01, 0.001])
    assert learning_rate(localize, localize.stages[0], 70, 0) == pytest.approx(0.0001)


@pytest.mark.parametrize("epochs", [1, 2, 3, 24])
def test_growing_pictures_end_at_full_size(epochs):
    recipe = TrainOptions(recipe="student", epochs=epochs, size=200).settings()
    sizes = [picture_size(recipe, recipe.stages[0], epoch) for epoch in range(epochs)]
    assert (sizes, sizes[-1]) == (sorted(sizes), 200)


def test_with_no_ranges_a_picture_is_only_flipped():
    picture = np.random.default_rng(0).integers(0, 255, (8, 8, 3), np.uint8)
    versions = {changed(picture, RECIPES["vlocalize-cbam"], [n]).tobytes() for n in range(9)}
    assert versions == {picture.tobytes(), picture[:, ::-1].tobytes()}


def test_the_temperature_that_made_the_labels_is_found():
    chance = np.random.default_rng(0)
    logits = chance.normal(size=(4000, 5)) * 6
    truth = np.array([chance.choice(5, p=row) for row in softmax(logits / 3, axis=1)])
    assert logit_scale(logits, truth) == pytest.approx(1 / 3, abs=0.02)


def test_the_floor_lies_between_known_cars_and_strange_ones():
    assert familiarity_floors(np.array([[10.0, 2], [2, 10]]), np.array([0, 1])) == (8, 7.5)


def test_shrinking_a_resnets_filters_changes_no_feature():
    trunk = new_trunk(replace(RECIPES["finetune"], backbone="resnet18")).eval()
    plain = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True, num_classes=0)
    pixels = torch.rand(1, 64, 64, 3) * 255
    expected = plain.eval()(((pixels - trunk.mean) / trunk.spread).permute(0, 3, 1, 2))
    assert torch.allclose(trunk(pixels), expected, atol=1e-3)
    assert trunk.body.layer4[0].conv1.weight.norm() < plain.layer4[0].conv1.weight.norm() / 5


def test_repvgg_loses_its_branches_and_keeps_its_answers():
    recipe = TrainOptions("vlocalize-repvgg", backbone="repvgg_a0", pretrained=False, size=64)
    network = Network(new_trunk(recipe.settings()), recipe.settings(), CLASSES, colors=3)
    pixels = torch.rand(16, 128, 128, 3) * 255
    network.to(memory_format=torch.channels_last).train()(pixels)["logits"].sum().backward()
    before = network.eval()(pixels)
    after = network.for_inference()(pixels)
    assert not any(isinstance(layer, torch.nn.BatchNorm2d) for layer in network.modules())
    assert torch.allclose(before["colors"], after["colors"], atol=1e-3)


@pytest.mark.parametrize(
    ("backbone", "first", "not_yet"),
    [
        ("resnet18", "layer4.0.conv1", "layer3.1.conv2"),
        ("vgg11", "features.16", "features.13"),
        ("mobilenetv3_small_050", "blocks.4.0.conv_pw", "blocks.3.1.conv_pwl"),
        ("test_vit", "blocks.5.attn.qkv", "blocks.4.mlp.fc2"),
    ],
)
def test_the_last_block_of_any_backbone(backbone, first, not_yet):
    trunk = new_trunk(replace(RECIPES["finetune"], backbone=backbone, pretrained=False))
    trunk.learn_last(1)
    assert trunk.body.get_submodule(first).weight.requires_grad
    assert not trunk.body.get_submodule(not_yet).weight.requires_grad


def test_flags_change_a_recipe_and_are_refused_where_they_mean_nothing():
    stages = TrainOptions("hbp", lr=0.5, epochs=3).settings().stages
    assert [(stage.lr, stage.epochs) for stage in stages] == [(0.5, 3), (0.005, 3)]
    assert TrainOptions("wmhbp", mask=False, hierarchical_loss=False).settings() == RECIPES["hbp"]
    for wrong in ({"epochs": 3}, {"recipe": "student", "mask": True}, {"recipe": "hpb"}):
        with pytest.raises(UsageError, match="recipe"):
            TrainOptions(**wrong).settings()
