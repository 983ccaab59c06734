"""The part of a photo that a dataset shows, its size there, and where the vehicle then lies."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from vmmr_data.augment.filters.blending import Pixels
from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.selection import Photo
from vmmr_data.core.boxes import Box, with_margin, within
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.executor import batched
from vmmr_data.core.images import KnownFile, open_photo
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.picture_cache import open_cache
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.curation.cropping.stage import find_boxes


class Frame(NamedTuple):
    region: Box  # in the upright original
    size: tuple[int, int]
    box: Box | None  # in the framed picture
    shorter_side: int  # of the whole original at this scale

    @property
    def shows_background(self) -> bool:
        if self.box is None:
            return False
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top) < 0.85 * self.size[0] * self.size[1]


def is_cropped(photo: Photo, options: BalanceOptions) -> bool:
    return not photo.as_is if options.crop is None else options.crop


def place_boxes(workspace: Workspace, photos: Iterable[Photo], options: BalanceOptions) -> None:
    if needed := {photo.id for photo in photos if is_cropped(photo, options)}:
        find_boxes(workspace, workspace.last_options(CropOptions), needed)


def frame_photos(
    workspace: Workspace, catalog: Catalog, photos: Iterable[Photo], options: BalanceOptions
) -> dict[str, Frame]:
    """By photo id, from what `clean` and `crop` recorded: nothing is decoded."""
    frames = {}
    with open_cache(workspace) as cache:
        for batch in batched(photos, 5000):
            sizes = cache.sizes(photo.sha256 for photo in batch)
            query = f"SELECT id, box FROM photos WHERE box IS NOT NULL AND id {AMONG}"
            boxes = dict(catalog.execute(query, [among(p.id for p in batch)]).fetchall())
            for photo in batch:
                size = sizes[photo.sha256]
                box = within(json.loads(boxes[photo.id]), size) if photo.id in boxes else None
                frames[photo.id] = _frame(size, box, is_cropped(photo, options), options)
    return frames


def _frame(size: tuple[int, int], box: Box | None, crop: bool, options: BalanceOptions) -> Frame:
    region = with_margin(box, options.margin, size) if box and crop else (0, 0, *size)
    left, top, right, bottom = region
    scale = min(options.size / min(right - left, bottom - top), 1)
    framed = round((right - left) * scale), round((bottom - top) * scale)
    if box:
        shifted = zip(box, (left, top, left, top), strict=True)
        box = within([(at - origin) * scale for at, origin in shifted], framed)
    return Frame(region, framed, box, int(min(size) * scale))


def load_framed(file: KnownFile, frame: Frame) -> Pixels:
    image, width, _ = open_photo(file, frame.shorter_side)
    region = within([at * image.width / width for at in frame.region], image.size)
    pixels = np.asarray(image if region == (0, 0, *image.size) else image.crop(region))
    # The decoder has usually shrunk it to within a factor of two, where averaging gains nothing.
    method = cv2.INTER_AREA if pixels.shape[1] > 1.5 * frame.size[0] else cv2.INTER_LINEAR
    return cv2.resize(pixels, frame.size, interpolation=method)
