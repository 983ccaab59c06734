"""Writes a dataset's images: upright JPEGs that any loader reads alike, with no metadata."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vmmr_data.augment.balancing import Entry
from vmmr_data.augment.options import COLOR_SAFE_FILTERS, BalanceOptions
from vmmr_data.core.files import digest
from vmmr_data.core.images import open_photo

_JPEG_QUALITY = 92


class ImageFile(NamedTuple):
    path: str
    filter: str | None
    seed: int


def image_files(entry: Entry, options: BalanceOptions) -> Iterator[ImageFile]:
    """A name holds a digest of all that shapes the image, so equal names mean equal bytes."""
    photo = entry.photo
    for number, name in enumerate([None, *entry.filters]):
        recipe = digest(photo.sha256, options.size, name and (name, number, options.seed))
        file_name = "-".join(filter(None, (photo.id, name, recipe[:8])))
        path = f"{photo.split}/{entry.class_name}/{file_name}.jpg"
        yield ImageFile(path, name, int(recipe[:8], 16))


def manifest_rows(entry: Entry, options: BalanceOptions) -> Iterator[dict[str, Any]]:
    photo = entry.photo
    copied = ("split", "listing", "car", "source", "make", "model", "year")
    for file in image_files(entry, options):
        yield {
            **{name: getattr(photo, name) for name in copied},
            "path": file.path,
            "class": entry.class_name,
            "photo_id": photo.id,
            "color": photo.color if file.filter in (None, *COLOR_SAFE_FILTERS) else None,
            "box": photo.box and json.loads(photo.box),
            "augmentation": file.filter,
        }


@dataclass(frozen=True)
class ImageWriter:
    root: Path
    folder: Path
    earlier: Path  # the last version, whose images need not be made again
    options: BalanceOptions

    def __call__(self, entry: Entry) -> None:
        pixels = None
        for file in image_files(entry, self.options):
            if (self.earlier / file.path).is_file():
                shutil.copyfile(self.earlier / file.path, self.folder / file.path)
                continue
            if pixels is None:
                pixels = self._load(entry.photo.path)
            result = pixels
            if file.filter:
                from vmmr_data.augment.filters import apply_filter  # seconds to import

                result = apply_filter(file.filter, pixels, file.seed)
            settings = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
            encoded = cv2.imencode(".jpg", cv2.cvtColor(result, cv2.COLOR_RGB2BGR), settings)[1]
            (self.folder / file.path).write_bytes(encoded.tobytes())

    def _load(self, path: str) -> NDArray[np.uint8]:
        pixels = np.asarray(open_photo(self.root / path, self.options.size).image)
        scale = self.options.size / min(pixels.shape[:2])
        if scale >= 1:
            return pixels
        return np.asarray(
            cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        )
