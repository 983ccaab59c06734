"""Frozen MobileNetV3 in ONNX Runtime."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from safetensors.numpy import load_file

from vmmr_data.core.files import digest, write_atomic
from vmmr_data.core.weights import compiled_models_folder, model_folder
from vmmr_data.curation.cleaning.backbones import Floats, Pixels, open_session

WEIGHTS = "timm/mobilenetv3_large_100.ra_in1k"
INPUT_SIZE = (128, 96)
MAPS = ("fine", "middle", "coarse")

_PATCHES = (INPUT_SIZE[0] // 4, INPUT_SIZE[1] // 4)


def resized(crop: Pixels) -> Pixels:
    method = cv2.INTER_AREA if crop.shape[1] > INPUT_SIZE[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(crop, INPUT_SIZE, interpolation=method))


def feature_maps(crop: Pixels) -> dict[str, Floats]:
    """The network's maps, and as `patches` the crop itself at a quarter of the input's size.

    Each has the shape (1, channels, rows, columns). Safe to call from several threads.
    """
    pixels = resized(crop)
    maps = dict(zip(MAPS, load_mobilenet().run(MAPS, {"pixels": pixels[None]}), strict=True))
    patches = cv2.resize(pixels, _PATCHES, interpolation=cv2.INTER_AREA)
    return {"patches": patches.transpose(2, 0, 1)[None] / np.float32(255), **maps}


@cache
def load_mobilenet() -> onnxruntime.InferenceSession:
    builder = Path(__file__).with_name("mobilenet_graph.py").read_bytes()
    path = compiled_models_folder() / f"mobilenetv3-{digest(builder, INPUT_SIZE)}.onnx"
    if not path.exists():
        from filelock import FileLock

        from vmmr_data.labeling.mobilenet_graph import build_graph

        weights = load_file(model_folder(WEIGHTS, ["model.safetensors"]) / "model.safetensors")
        with FileLock(path.with_suffix(".lock")):
            write_atomic(path, build_graph(weights, INPUT_SIZE))
    return open_session(path, [])
