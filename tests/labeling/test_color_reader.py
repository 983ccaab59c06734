import numpy as np
import pytest
from PIL import Image, ImageEnhance

from vmmr_data.core.names import COLORS
from vmmr_data.labeling import color_reader, mobilenet
from vmmr_data.labeling.color_reader import load_color_reader, shipped_arrays


def test_the_graph_computes_what_timm_does():
    import timm
    import torch
    from safetensors.torch import load_file

    model = timm.create_model("mobilenetv3_large_100").eval()
    folder = mobilenet.model_folder(mobilenet.WEIGHTS, ["model.safetensors"])
    model.load_state_dict(load_file(folder / "model.safetensors"))
    pixels = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    mean, spread = (np.float32(model.pretrained_cfg[key]) for key in ("mean", "std"))
    x = torch.from_numpy((pixels / np.float32(255) - mean) / spread).permute(2, 0, 1)[None]
    with torch.no_grad():
        middle = model.blocks[:5](model.bn1(model.conv_stem(x)))
        coarse = model.blocks[5][0](middle)
    maps = mobilenet.feature_maps(pixels)
    np.testing.assert_allclose(maps["middle"], middle, atol=5e-3)
    np.testing.assert_allclose(maps["coarse"], coarse, atol=5e-3)


def test_the_shipped_head_is_small_and_knows_every_color():
    assert color_reader.PAINT_FINDER.stat().st_size + color_reader.LAST_LAYER.stat().st_size < 2e6
    answers = (shipped_arrays()["anchors"] @ shipped_arrays()["layer"]).argmax(axis=1)
    assert np.bincount(answers, minlength=len(COLORS)).min() >= 20


def test_crops_of_any_size_are_read_without_a_workspace(workspace):
    reader = load_color_reader(workspace)
    frame = np.full((900, 1600, 3), (200, 20, 20), np.uint8)
    found = reader.probabilities([frame, frame[:1, :1], frame[5:700, 3:9], frame[::2, ::-1]])
    assert found.shape == (4, 15)
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)
    assert {reader.colors[best] for best in found.argmax(axis=1)} == {"red"}
    assert reader.probabilities([]).shape == (0, 15)
    assert not workspace.root.exists()


@pytest.mark.parametrize(("side", "brightness", "least"), [(128, 1, 0.9), (32, 0.6, 0.85)])
def test_unseen_cars_are_read_even_small_and_dim(real_data, side, brightness, least):
    names = ("black", "blue", "green", "red", "white", "yellow")
    files = [file for name in names for file in (real_data / "colors/test" / name).iterdir()]
    small = (Image.open(file).convert("RGB").resize((side, side)) for file in files)
    crops = [np.asarray(ImageEnhance.Brightness(image).enhance(brightness)) for image in small]
    found = load_color_reader().probabilities(crops)
    right = np.array(COLORS)[found.argmax(axis=1)] == [file.parent.name for file in files]
    assert right.mean() >= least
    assert abs(right.mean() - found.max(axis=1).mean()) < 0.08
