"""Training pictures for the box head: photos boxed by DETR, then reframed and recolored."""

import json
import random
from pathlib import Path

import cv2
import numpy as np

from vmmr_data.core.executor import map_photos
from vmmr_data.core.images import open_photo
from vmmr_data.curation.cropping.detector import load_detector
from vmmr_data.curation.cropping.locator import INPUT_SIZE
from vmmr_data.curation.cropping.options import CropOptions


def teacher_boxes(examples, cache: Path):
    """DETR's main vehicle in each exterior, as shares of the photo; None where it finds none."""
    known = json.loads(cache.read_text()) if cache.exists() else {}

    def find(example):
        pixels = np.asarray(open_photo(example.path).image)
        side = 320 if example.source == "stanford" else 640  # those are small to begin with
        box, score = load_detector(CropOptions.detector, "auto").main_vehicle(pixels, side)
        return str(example.path), box if score else None

    due = [e for e in examples if e.view == "exterior" and str(e.path) not in known]
    known.update(map_photos(find, due, "Detecting", len(due), workers=1))
    cache.write_text(json.dumps(known))
    return [known.get(str(example.path)) for example in examples]


def reframed(pixels, box, chance: random.Random):
    """Another framing of the photo at the head's input size, and the box in it."""
    box = np.array(box).reshape(2, 2)
    extent = box[1] - box[0]
    is_far = chance.random() < 0.2
    zoom = chance.uniform(1.6, 3.2) if is_far else chance.uniform(0.95, 1.7)
    size = extent * zoom * np.exp([chance.uniform(-0.15, 0.15), chance.uniform(-0.1, 0.45)])
    size = size if is_far else np.minimum(size, 1.3)
    start = box[0] - (size - extent) * [chance.uniform(0.1, 0.9), chance.uniform(0.1, 0.9)]
    scale = np.divide(INPUT_SIZE, size) * 2  # twice as large, to shrink without aliasing
    matrix = np.column_stack([np.diag(scale / pixels.shape[1::-1]), -start * scale])
    # A mirrored border puts parts of neighbours beside the car; too much would show a twin.
    border = cv2.BORDER_REPLICATE if is_far else cv2.BORDER_REFLECT
    framed = cv2.warpAffine(pixels, matrix, np.multiply(INPUT_SIZE, 2), borderMode=border)
    box = ((box - start) / size).clip(0, 1).ravel()
    if chance.random() < 0.5:
        framed, box = framed[:, ::-1], box[[2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
    channels = chance.sample(range(3), 3) if chance.random() < 0.4 else [0, 1, 2]
    return cv2.convertScaleAbs(framed[..., channels], alpha=chance.uniform(0.6, 1.3)), box
