"""Reads a vehicle's color from its crop: MobileNetV3, then a head that SigLIP taught.

The head has two parts. `colors.onnx` finds the paint and describes it in one vector, and never
changes. The last layer, in `colors.safetensors`, is what `label` fine-tunes.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.files import digest
from vmmr_data.core.names import COLORS
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import Floats, Pixels, open_session
from vmmr_data.labeling.mobilenet import feature_maps, load_mobilenet, resized

PAINT_FINDER = Path(__file__).with_name("colors.onnx")
LAST_LAYER = Path(__file__).with_name("colors.safetensors")

_NOTE = "color layer"


@cache
def shipped_arrays() -> dict[str, Floats]:
    """`layer` (features, colors), and `anchors` (n, features): examples of every color."""
    return {name: array.astype(np.float32) for name, array in load_file(LAST_LAYER).items()}


@cache
def head_version() -> str:
    return digest(*(file.read_bytes().hex() for file in (PAINT_FINDER, LAST_LAYER)))


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


class ColorReader:
    """Safe to share between threads."""

    colors = COLORS

    def __init__(self, layer: Floats | None = None) -> None:
        load_mobilenet()
        self._finder = open_session(PAINT_FINDER, [])
        self._layer = shipped_arrays()["layer"] if layer is None else layer

    def __reduce__(self) -> tuple[object, ...]:
        return ColorReader, (None if self._layer is shipped_arrays()["layer"] else self._layer,)

    def describe(self, crop: Pixels) -> NDArray[np.float16]:
        """The mean vector of the crop and its mirror image. The last number is 1, for the bias."""
        pixels = resized(crop)
        views = (feature_maps(view) for view in (pixels, pixels[:, ::-1]))
        vectors = [self._finder.run(None, maps)[0][0] for maps in views]
        return np.asarray(np.mean(vectors, axis=0), np.float16)

    def probabilities(self, crops: Sequence[Pixels]) -> Floats:
        """Calibrated, of shape (crops, colors). A crop is RGB, of any size, and cut to the box."""
        vectors = np.array([self.describe(crop) for crop in crops], np.float32)
        return softmax(vectors.reshape(len(crops), len(self._layer)) @ self._layer)


def load_color_reader(workspace: Workspace | None = None) -> ColorReader:
    """As `label` tuned it in the workspace, if that did better on held-out seeds; else shipped."""
    if workspace is None or not workspace.catalog_file.exists():
        return ColorReader()
    with workspace.catalog() as catalog:
        layer = json.loads(catalog.note(_NOTE) or "{}").get(head_version())
    return ColorReader(layer and np.array(layer, np.float32))


def store_layer(catalog: Catalog, layer: Floats | None) -> None:
    catalog.set_note(_NOTE, json.dumps({} if layer is None else {head_version(): layer.tolist()}))
