"""The model folder: weights, classes, and what a photo goes through to reach them."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from vmmr_data.core.errors import NewerFormat, VmmrError
from vmmr_data.core.files import file_sha256, read_versioned_json, write_json
from vmmr_data.training.recipes import Recipe

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
METRICS = "metrics.json"
HISTORY = "history.json"
TRAINED_ON = "trained_on.parquet"
HEAD = "head.safetensors"
NETWORK = "network.safetensors"
GRAPH = "network.onnx"
EVALUATIONS = "evaluations"
CHECKSUMS = "checksums.json"
CHECKPOINTS = ".checkpoints"  # beside the models


@dataclass(frozen=True)
class Calibration:
    logit_scale: float = 1.0
    color_scale: float = 1.0
    # Below these top logits a vehicle is taken for none of the classes, and for none of the makes.
    class_floor: float = 0.0
    make_floor: float = 0.0
    knows_exteriors_only: bool = False


@dataclass(frozen=True)
class Model:
    recipe: str
    settings: Recipe
    dataset: str  # its name, which need not be the model's
    dataset_checksum: str
    crop_margin: float | None  # None where it learnt from whole photos on purpose
    size: int
    classes: dict[str, dict[str, Any]]  # in the order of the outputs
    colors: list[str] = field(default_factory=list)  # of the color head
    years: bool = False  # whether it regresses the year
    blueprint: dict[str, Any] | None = None  # of a backbone that is stored with the model
    backbone_checksum: str | None = None  # of a frozen one, which is not
    calibration: Calibration = Calibration()
    flags: dict[str, Any] = field(default_factory=dict)  # where `train` departed from the settings

    @property
    def weight_files(self) -> list[str]:
        settings = self.settings
        if not settings.stages:
            return [HEAD]
        return [NETWORK] if settings.classifier in (None, "fc") else [NETWORK, HEAD]

    @property
    def own_files(self) -> list[str]:
        return [*self.weight_files, *([GRAPH] if self.settings.distill else [])]

    @property
    def preprocessing(self) -> str:
        crop = f"cropped to the vehicle's box plus {self.crop_margin} of its size on each side, "
        return (
            f"upright sRGB, {'' if self.crop_margin is None else crop}"
            f"resized bicubically to {self.size} x {self.size} whatever its proportions"
        )

    def save(self, folder: Path) -> None:
        about = {"format": FORMAT_VERSION, "preprocessing": self.preprocessing, **asdict(self)}
        write_json(folder / DESCRIPTION, about)


def load_model(folder: Path) -> Model:
    if not (folder / DESCRIPTION).is_file():
        raise VmmrError(f"no model at {folder}; fit one with `vmmr-data train {folder.name}`")
    try:
        return msgspec.convert(read_versioned_json(folder / DESCRIPTION, FORMAT_VERSION), Model)
    except msgspec.ValidationError as error:
        raise VmmrError(f"{folder / DESCRIPTION} is damaged: {error}") from error


def stored_model(folder: Path) -> Model | None:
    """None where there is none, or its description is damaged. A newer one is still refused."""
    try:
        return load_model(folder)
    except NewerFormat:
        raise
    except VmmrError:
        return None


def write_checksums(folder: Path, model: Model) -> None:
    write_json(folder / CHECKSUMS, {name: file_sha256(folder / name) for name in model.own_files})


def damaged_files(folder: Path, model: Model) -> list[Path]:
    """Those that the model needs, and that are gone or not as `train` wrote them."""
    from pyarrow import ArrowException

    from vmmr_data.core.datasets import parquet_file

    damaged = {*model.own_files, TRAINED_ON}
    try:
        checksums = dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return [folder / CHECKSUMS]
    for name in model.own_files:
        with suppress(OSError):
            if file_sha256(folder / name) == checksums.get(name):
                damaged.remove(name)
    with suppress(OSError, ArrowException):  # it has no checksum, since `forget` rewrites it
        parquet_file((folder / TRAINED_ON).read_bytes()).read()
        damaged.remove(TRAINED_ON)
    return [folder / name for name in sorted(damaged)]


def checkpoint_job(path: Path) -> str | None:
    """A digest of its settings and data, then its dataset's name. None where it cannot be read."""
    from safetensors import SafetensorError, safe_open

    with suppress(SafetensorError, FileNotFoundError), safe_open(path, "numpy") as file:
        return str(file.metadata()["job"])
    return None


def read_arrays(path: Path) -> dict[str, Any]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return dict(load_file(path))
    except (SafetensorError, FileNotFoundError) as error:
        raise VmmrError(f"{path} is damaged or gone: {error}") from error


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    from safetensors.numpy import save

    path.write_bytes(save(arrays))  # `save_file` would let only the owner read it
