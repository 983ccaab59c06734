"""The one pass: a picture is decoded once, small, for everything that `clean` asks of it."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.images import ChangedFile, PhotoFile, UnreadableImage, open_photo
from vmmr_data.curation.cleaning.backbones import GLANCE, Backbone, Look, Pixels
from vmmr_data.curation.cleaning.duplicates.fingerprints import Fingerprints, project
from vmmr_data.curation.cleaning.quality import Measures, measure_quality

THUMBNAIL_AREA = 192 * 144

cv2.setNumThreads(0)  # the executor already keeps every core busy


class Picture(NamedTuple):
    measures: Measures
    features: NDArray[np.float16]
    fingerprint: Fingerprints
    overlay: float
    thumbnail: bytes


def measure_file(file: PhotoFile, backbone: Backbone) -> Picture | UnreadableImage | None:
    """None where the file is out of reach or has changed, which says nothing about the photo."""
    try:
        image, width, height = open_photo(file, GLANCE.decode_size)
    except UnreadableImage as error:
        return error
    except (OSError, ChangedFile):
        return None
    return measure_pixels(np.asarray(image), width, height, backbone)


def measure_pixels(pixels: Pixels, width: int, height: int, backbone: Backbone) -> Picture:
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    scale = math.sqrt(THUMBNAIL_AREA / grey.size)
    size = [min(max(round(side * scale), 48), 576) for side in grey.shape[::-1]]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    thumbnail = np.asarray(cv2.resize(grey, size, interpolation=method), np.uint8)
    features = backbone.features(GLANCE, pixels)
    return Picture(
        # A small picture is not blurred for being small.
        measure_quality(thumbnail if scale < 1 else grey, width, height),
        features,
        *project(features),
        cv2.imencode(".jpg", thumbnail, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes(),
    )


def look_at_file(look: Look, backbone: Backbone, file: PhotoFile) -> NDArray[np.float16]:
    return backbone.features(look, np.asarray(open_photo(file, look.decode_size).image))
