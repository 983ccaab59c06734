"""ResNet features in ONNX Runtime, and the small fitted arrays that ship for each backbone."""

import hashlib
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors.numpy import load_file

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import write_atomic
from vmmr_data.core.weights import compiled_models_folder, model_folder

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

HEADS = Path(__file__).with_name("heads")
MAPS = ("layer3", "layer4")
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255

_ACCELERATORS = ("CUDAExecutionProvider", "CoreMLExecutionProvider")


class Look(NamedTuple):
    """One backbone at one input size: about `area` pixels, in the photo's own proportions."""

    backbone: str
    area: int
    decode_size: int

    @property
    def name(self) -> str:
        return f"{self.backbone}@{self.area}"


GLANCE = Look("resnet18", 128 * 96, 110)
# A photo goes on to the next look only where the one before left its view in doubt.
LOOKS = {
    "resnet18": (GLANCE, Look("resnet18", 224 * 168, 144)),
    "resnet50": (Look("resnet50", 224 * 224, 224),),
}


@cache
def shipped_arrays(backbone: str) -> dict[str, Floats]:
    arrays = load_file(HEADS / f"{backbone}.safetensors")
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def pretrained_weights(backbone: str) -> dict[str, Floats]:
    folder = model_folder(f"timm/{backbone}.a1_in1k", ["model.safetensors"])
    weights: dict[str, Floats] = load_file(folder / "model.safetensors")
    return weights


def resize_for(look: Look, pixels: Pixels) -> Pixels:
    aspect = min(max(pixels.shape[1] / pixels.shape[0], 0.5), 2)
    width = round(math.sqrt(look.area * aspect) / 16) * 16
    height = round(look.area / width / 16) * 16
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))


def open_session(graph: bytes | Path, accelerators: list[str]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the executor runs one photo a core, which is faster
    options.log_severity_level = 3
    providers = [*accelerators, "CPUExecutionProvider"]
    try:
        return onnxruntime.InferenceSession(graph, options, providers=providers)
    except Exception as error:  # its errors have no base class of their own
        if not isinstance(graph, Path):
            raise
        is_compiled = graph.parent == compiled_models_folder()
        hint = "; delete it, and it is compiled again" if is_compiled else ""
        raise VmmrError(
            f"cannot load the network {graph} ({type(error).__name__}){hint}"
        ) from error


class Backbone:
    """Safe to share between threads."""

    def __init__(self, session: onnxruntime.InferenceSession, name: str) -> None:
        self._session, self._name = session, name

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's worker loads its own."""
        return load_backbone, (self._name, "cpu")

    def features(self, look: Look, pixels: Pixels) -> NDArray[np.float16]:
        """The square roots of the pooled activations, which suit a linear head better."""
        pooled = self._session.run(["features"], {"pixels": resize_for(look, pixels)[None]})[0][0]
        features: NDArray[np.float16] = np.sqrt(pooled).astype(np.float16)
        return features

    def maps(self, pixels: Pixels) -> dict[str, Floats]:
        """Each of shape (1, channels, rows, columns)."""
        return dict(zip(MAPS, self._session.run(MAPS, {"pixels": pixels[None]}), strict=True))


@cache
def load_backbone(backbone: str, device: str) -> Backbone:
    """In int8 on the CPU where ranges ship for it, else in float32."""
    available = onnxruntime.get_available_providers() if device == "auto" else []
    accelerators = [provider for provider in _ACCELERATORS if provider in available]
    ranges = {
        name.removeprefix("range/"): (float(bounds[0]), float(bounds[1]))
        for name, bounds in shipped_arrays(backbone).items()
        if name.startswith("range/") and not accelerators
    }
    return Backbone(open_session(_compiled(backbone, ranges), accelerators), backbone)


def _compiled(backbone: str, ranges: Mapping[str, tuple[float, float]]) -> Path:
    builder = Path(__file__).with_name("resnet_graph.py").read_bytes()
    version = hashlib.sha256(builder + repr(sorted(ranges.items())).encode()).hexdigest()[:12]
    path = compiled_models_folder() / f"{backbone}-{version}.onnx"
    if not path.exists():
        from filelock import FileLock

        from vmmr_data.curation.cleaning.resnet_graph import build_graph

        graph = build_graph(pretrained_weights(backbone), ranges)
        with FileLock(path.with_suffix(".lock")):
            write_atomic(path, graph)
    return path
