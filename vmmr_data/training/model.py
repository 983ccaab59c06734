"""The model folder: a fitted head, its classes, and what a photo goes through to reach it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import read_versioned_json, write_json

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
METRICS = "metrics.json"
_WEIGHTS = "head.safetensors"

Floats = NDArray[np.float32]


class Examples(NamedTuple):
    features: Floats
    truth: NDArray[np.intp]  # class numbers
    cars: NDArray[np.str_]


class Head(NamedTuple):
    """`means` and `texts` carry their weights, so the two parts add up to logits."""

    projection: Floats  # (classes, features)
    means: Floats  # (classes, classes)
    texts: Floats  # (classes, features)

    def logit_parts(self, features: Floats) -> Floats:
        """Shape (photos, classes, 2): what the training photos say, and what the names say."""
        projected = features @ self.projection.T
        projected /= np.linalg.norm(projected, axis=1, keepdims=True)
        return np.stack([projected @ self.means.T, features @ self.texts.T], axis=-1)

    def probabilities(self, features: Floats) -> Floats:
        logits = self.logit_parts(features).sum(axis=-1)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Model:
    recipe: str
    backbone: str
    classes: dict[str, dict[str, Any]]  # in the order of the head's rows
    dataset_checksum: str
    crop_margin: float | None  # None where it learnt from whole photos on purpose
    head: Head

    def save(self, folder: Path) -> None:
        arrays = {k: np.ascontiguousarray(v, np.float32) for k, v in self.head._asdict().items()}
        (folder / _WEIGHTS).write_bytes(save(arrays))
        write_json(
            folder / DESCRIPTION,
            {
                "format": FORMAT_VERSION,
                "recipe": self.recipe,
                "backbone": self.backbone,
                "preprocessing": "upright sRGB, cropped to the vehicle with crop_margin, resized "
                "bicubically to the backbone's square input, scaled to [-1, 1]",
                "crop_margin": self.crop_margin,
                "dataset_checksum": self.dataset_checksum,
                "classes": self.classes,
            },
        )


def load_model(folder: Path) -> Model:
    if not (folder / DESCRIPTION).is_file():
        raise VmmrError(f"no model at {folder}; fit one with `vmmr-data train {folder.name}`")
    about = read_versioned_json(folder / DESCRIPTION, FORMAT_VERSION)
    try:
        head = Head(**load((folder / _WEIGHTS).read_bytes()))
    except SafetensorError as error:
        raise VmmrError(f"{folder / _WEIGHTS} is damaged: {error}") from error
    keys = ("recipe", "backbone", "classes", "dataset_checksum", "crop_margin")
    return Model(**{key: about[key] for key in keys}, head=head)
