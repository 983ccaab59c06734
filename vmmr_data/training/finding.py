"""What `predict` and `explain` look at: the photos that were named, and the vehicles in each."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from vmmr_data.core.boxes import Box, in_pixels, with_margin
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.images import Decoded
from vmmr_data.core.walk import find_photos
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cropping.locator import DECODE_SIZE, Locator
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.training.exteriors import ViewCheck
from vmmr_data.training.framing import cut_out, glimpse, main_vehicle, read_photo
from vmmr_data.training.model import Model

_SCENE_SIDE = 800  # what the detector was trained at; far vehicles need it


class Sight(NamedTuple):
    """A vehicle, or the `reason` why there is none to look at."""

    image: Image.Image | None = None
    box: Box | None = None
    reason: str | None = None


def named_photos(workspace: Workspace, paths: PathLike | Sequence[PathLike]) -> list[str]:
    """A folder stands for all photos under it. Each path starts exactly as it was given."""
    photos = []
    for named in [paths] if isinstance(paths, str | os.PathLike) else paths:
        given = os.fspath(named)
        path = Path(given).expanduser()
        if not path.exists():
            raise VmmrError(f"no file or folder at {given}")
        if not path.is_dir():
            photos.append(given)
        elif found := find_photos(path, workspace.root).photos:
            photos += [os.path.join(given, file.relative_to(path)) for file in found]  # noqa: PTH118
        else:
            raise VmmrError(f"{given} holds no photos")
    return photos


class Finder:
    """Safe to share between threads."""

    def __init__(self, workspace: Workspace, model: Model, crop: bool, check_views: bool) -> None:
        self._size, self._margin = model.size, model.crop_margin or 0
        self._options = workspace.options(CropOptions)
        self._locator = Locator(self._options) if crop and model.crop_margin is not None else None
        self._views = (
            ViewCheck() if check_views and model.calibration.knows_exteriors_only else None
        )
        self._detector_lock = threading.Lock()  # PyTorch spreads one photo over all cores

    def main(self, file: Path) -> list[Sight]:
        photo = read_photo(file, max(2 * self._size, DECODE_SIZE) if self._locator else self._size)
        view = self._view(photo.image)
        if view == "interior":
            return [Sight(reason=view)]
        if not self._locator:
            return [Sight(photo.image) if view == "exterior" else Sight(reason=view)]
        # A street with a small car in it can pass for a detail, so its crop gets a second look.
        return [self._cut(file, photo, main_vehicle(self._locator, photo), view != "exterior")]

    def every(self, file: Path) -> list[Sight]:
        """The largest first."""
        photo = read_photo(file, _SCENE_SIDE)
        with self._detector_lock:
            from vmmr_data.curation.cropping.detector import load_detector

            detector = load_detector(self._options.detector, self._options.device)
            found = detector.vehicles(np.asarray(photo.image), _SCENE_SIDE)
        boxes = [in_pixels(box, photo[1:]) for box, _ in found]
        # From inside, a car fills the photo and is detected too.
        sights = [self._cut(file, photo, box, check=len(boxes) == 1) for box in boxes]
        return sights or [Sight(reason="no_vehicle")]

    def _cut(self, file: Path, photo: Decoded, box: Box, check: bool) -> Sight:
        image = cut_out(file, photo, with_margin(box, self._margin, photo[1:]), self._size)
        view = self._view(image) if check else "exterior"
        return Sight(image, box) if view == "exterior" else Sight(reason=view)

    def _view(self, image: Image.Image) -> str:
        return self._views.view(glimpse(image)) if self._views else "exterior"
