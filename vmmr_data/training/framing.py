"""From a photo to the square that a model sees, cropped as its training photos were."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vmmr_data.core.boxes import Box, in_pixels, with_margin, within
from vmmr_data.core.executor import map_photos
from vmmr_data.core.images import Decoded, PhotoFile, UnreadableImage, open_photo
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cropping.locator import DECODE_SIZE, Locator
from vmmr_data.curation.cropping.options import CropOptions

if TYPE_CHECKING:
    from vmmr_data.training.model import Model

Pixels = NDArray[np.uint8]


def squared(image: Image.Image, size: int) -> Pixels:
    return np.asarray(image.resize((size, size), Image.Resampling.BICUBIC))


def read_photo(file: PhotoFile, at_least: int) -> Decoded:
    try:
        return open_photo(file, at_least)
    except OSError as error:
        raise UnreadableImage(f"cannot read {error.filename or file}: {error.strerror}") from None


def cut_out(file: Path, photo: Decoded, box: Box, at_least: int) -> Image.Image:
    """`box` is in the original's pixels. The file is read again if `photo` is too coarse for it."""
    share = min(box[2] - box[0], box[3] - box[1]) / min(photo.width, photo.height)
    image = photo.image
    if image.width < photo.width and share * min(image.size) < at_least:
        image = read_photo(file, round(at_least / share)).image
    return image.crop(within([at * image.width / photo.width for at in box], image.size))


def load_square(file: Path, size: int, box: Box | None = None) -> Pixels:
    if box is None:
        return squared(read_photo(file, size).image, size)
    photo = read_photo(file, 2 * size)
    return squared(cut_out(file, photo, within(box, photo[1:]), size), size)


def glimpse(image: Image.Image) -> Pixels:
    """As small as the box head and the view classifier are used to."""
    return np.asarray(image.reduce(max(min(image.size) // DECODE_SIZE, 1)))


def main_vehicle(locator: Locator, photo: Decoded) -> Box:
    return in_pixels(locator.locate(glimpse(photo.image)).box, photo[1:])


def vehicle_box(locator: Locator, file: Path, margin: float) -> Box:
    photo = read_photo(file, DECODE_SIZE)
    return with_margin(main_vehicle(locator, photo), margin, photo[1:])


def find_boxes(
    workspace: Workspace, model: "Model", files: Sequence[Path], workers: int | None
) -> list[Box | None]:
    if model.crop_margin is None:
        return [None] * len(files)
    find = partial(vehicle_box, Locator(workspace.options(CropOptions)), margin=model.crop_margin)
    return list(map_photos(find, files, "Cropping", len(files), workers))
