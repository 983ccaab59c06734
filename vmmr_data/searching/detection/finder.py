"""Runs the compiled DETR on a frame."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.numpy import load_file

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import digest, write_atomic
from vmmr_data.core.weights import compiled_models_folder, model_folder
from vmmr_data.curation.cleaning.backbones import Floats, Pixels, open_session
from vmmr_data.curation.cropping.detections import (
    DETECTOR_FILES,
    corners,
    distinct,
    intersections,
    resized,
    vehicle_classes,
)

# COCO has few vehicles seen from above or cut off by the frame, and DETR takes them for these.
_LOOKALIKES = ("boat", "train", "cell phone", "suitcase", "mouse", "remote", "toaster", "bottle")
_LEAST_PROBABILITY = 0.4
_BUILDERS = (
    Path(__file__).with_name("graphs.py"),
    Path(__file__).parents[2] / "curation" / "cleaning" / "resnet_graph.py",
)


class Detections(NamedTuple):
    boxes: Floats  # (n, 4), in the frame's pixels
    scores: Floats  # the probability of a vehicle or a lookalike
    vehicle_scores: Floats  # of a vehicle alone


class Finder:
    """Safe to share between threads."""

    def __init__(self, name: str, device: str) -> None:
        folder = model_folder(name, DETECTOR_FILES)
        config = _read_config(folder)
        labels = {int(number): label for number, label in config["id2label"].items()}
        self._vehicles = vehicle_classes(labels, name)
        self._lookalikes = [at for at, label in labels.items() if label in _LOOKALIKES]
        self._people = [at for at, label in labels.items() if label == "person"]
        self._width: int = config["d_model"]
        wanted = ["CUDAExecutionProvider"] if device in ("auto", "cuda") else []
        accelerators = [each for each in wanted if each in onnxruntime.get_available_providers()]
        self._backbone, self._transformer = (
            open_session(graph, accelerators)
            for graph in _compiled(folder, config, in_int8=not accelerators)
        )

    def find(self, pixels: Pixels, longer_side: int) -> Detections:
        [[cells]] = self._backbone.run(["layer4"], {"pixels": resized(pixels, longer_side)[None]})
        inputs = {
            "tokens": np.ascontiguousarray(cells.reshape(len(cells), -1).T),
            "positions": _positions(*cells.shape[1:], self._width),
        }
        logits, centred = self._transformer.run(None, inputs)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        vehicle, lookalike, person = (
            odds[:, classes].sum(axis=1) / odds.sum(axis=1)
            for classes in (self._vehicles, self._lookalikes, self._people)
        )
        boxes = corners(centred) * np.array(pixels.shape[1::-1] * 2, np.float32)
        is_carried = intersections(boxes, boxes[person > 0.5]).any(axis=1)  # a real suitcase
        scores = vehicle + lookalike * ~is_carried
        kept = distinct(boxes, scores, _LEAST_PROBABILITY)
        return Detections(boxes[kept], scores[kept], vehicle[kept])


load_finder = cache(Finder)


def _read_config(folder: Path) -> dict[str, Any]:
    try:
        config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    except ValueError as error:
        raise VmmrError(f"{folder / 'config.json'} is damaged: {error}") from error
    design = [config.get(key) for key in ("model_type", "position_embedding_type", "dilation")]
    if design != ["detr", "sine", False] or config.get("activation_function") != "relu":
        raise VmmrError(f"search needs a DETR with a plain ResNet backbone, which {folder} is not")
    return config


def _compiled(folder: Path, config: dict[str, Any], in_int8: bool) -> list[Path]:
    file = (folder / "model.safetensors").resolve()
    code = hashlib.sha256(b"".join(builder.read_bytes() for builder in _BUILDERS)).hexdigest()
    version = digest(code, file, file.stat().st_mtime_ns, in_int8)
    paths = [compiled_models_folder() / f"detr-{version}-{part}.onnx" for part in (1, 2)]
    with FileLock(paths[0].with_suffix(".lock")):
        if not all(path.exists() for path in paths):
            from vmmr_data.searching.detection.graphs import backbone_graph, transformer_graph

            try:
                weights = load_file(file)
                write_atomic(paths[0], backbone_graph(weights, in_int8))
                write_atomic(paths[1], transformer_graph(weights, config, in_int8))
            except (SafetensorError, KeyError) as error:
                raise VmmrError(f"{folder} is not a whole DETR: {error!r}") from error
    return paths


@cache
def _positions(rows: int, columns: int, width: int) -> Floats:
    """DETR's sine encoding of each cell's row, and then of its column."""
    places = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / (rows, columns)
    angles = 2 * np.pi * places[..., None] / 10000 ** np.linspace(0, 1, width // 4, endpoint=False)
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
    return waves.reshape(rows * columns, width).astype(np.float32)
