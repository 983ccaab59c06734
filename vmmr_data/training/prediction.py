"""The `predict` stage."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from vmmr_data.core.boxes import in_pixels, with_margin
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.walk import find_photos
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cropping.locator import DECODE_SIZE, Locator
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.training.features import Loader, encode_files, load_whole
from vmmr_data.training.model import Model, load_model
from vmmr_data.training.options import TrainOptions


@dataclass(frozen=True)
class Prediction:
    """A label that the model was not trained to tell is None, as are all where `error` is set."""

    path: str
    make: str | None = None
    model: str | None = None
    year: int | None = None
    generation: str | None = None
    color: str | None = None
    confidence: float | None = None
    error: str | None = None


def predict(
    workspace: PathLike,
    name: str,
    paths: PathLike | Sequence[PathLike],
    options: TrainOptions | None = None,
    crop: bool = True,
) -> Iterator[Prediction]:
    """Name the vehicle in each photo, in order. A folder stands for all photos under it.

    Photos are cropped to their vehicle as the dataset's were, unless `crop` is off.
    """
    workspace = Workspace(workspace)
    model = load_model(workspace.model(name))
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    photos = [photo for path in given for photo in _photos(os.fspath(path), workspace)]
    load: Loader = load_whole
    if crop and model.crop_margin is not None:
        load = partial(_load_vehicle, Locator(workspace.options(CropOptions)), model.crop_margin)
    return _predictions(model, photos, options or workspace.options(TrainOptions), load)


def _load_vehicle(locator: Locator, margin: float, file: Path, at_least: int) -> Image.Image:
    box = locator.locate(np.asarray(load_whole(file, DECODE_SIZE))).box
    share = max(min(box[2] - box[0], box[3] - box[1]), 0.01)
    image = load_whole(file, round(at_least / share))
    return image.crop(with_margin(in_pixels(box, image.size), margin, image.size))


def _photos(given: str, workspace: Workspace) -> list[str]:
    path = Path(given).expanduser()
    if not path.exists():
        raise VmmrError(f"no file or folder at {given}")
    if not path.is_dir():
        return [given]
    if not (found := find_photos(path, workspace.root).photos):
        raise VmmrError(f"{given} holds no photos")
    # Joined as text, so that each path starts exactly as it was given.
    return [os.path.join(given, file.relative_to(path)) for file in found]  # noqa: PTH118


def _predictions(
    model: Model, photos: list[str], options: TrainOptions, load: Loader
) -> Iterator[Prediction]:
    labels = list(model.classes.values())
    encoded = encode_files(
        [Path(photo).expanduser() for photo in photos], model.backbone, options, load
    )
    for photo, features in zip(photos, encoded, strict=True):
        if isinstance(features, VmmrError):
            yield Prediction(photo, error=str(features))
        else:
            probabilities = model.head.probabilities(features[None].astype(np.float32))[0]
            best = int(probabilities.argmax())
            yield Prediction(photo, **labels[best], confidence=round(float(probabilities[best]), 4))
