"""The model folder: weights, classes, and what a photo goes through to reach them."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import read_versioned_json, write_json
from vmmr_data.training.recipes import Recipe

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
METRICS = "metrics.json"
HISTORY = "history.json"
TRAINED_ON = "trained_on.parquet"
HEAD = "head.safetensors"
NETWORK = "network.safetensors"
GRAPH = "network.onnx"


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


def is_whole(folder: Path, model: Model) -> bool:
    """As far as shows from the headers of its files."""
    import onnx
    from pyarrow import parquet
    from safetensors import safe_open

    try:
        for name in model.weight_files:
            safe_open(folder / name, "numpy")
        parquet.read_metadata(folder / TRAINED_ON)
        if model.settings.distill:
            onnx.checker.check_model(folder / GRAPH)
    except Exception:  # each library has errors of its own, and all mean the same here
        return False
    return True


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
