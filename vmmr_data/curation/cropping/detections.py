"""What goes into DETR and what comes out, whichever runtime computes it."""

from collections.abc import Mapping

import cv2
import numpy as np

from vmmr_data.core.errors import VmmrError
from vmmr_data.curation.cleaning.backbones import IMAGENET_MEAN, IMAGENET_SPREAD, Floats, Pixels

DETECTOR_FILES = ("config.json", "model.safetensors")

_VEHICLES = ("car", "truck", "bus", "motorcycle")
_SAME_BOX = 0.7  # intersection over union
_INSIDE = 0.9  # the share of a box that lies in another
_LARGE_PART = 0.4  # of that other's area; a smaller box is a vehicle in front of a bus


def vehicle_classes(labels: Mapping[int, str], detector: str) -> list[int]:
    if classes := [number for number, label in labels.items() if label in _VEHICLES]:
        return classes
    raise VmmrError(f"the detector {detector} has no class named {' or '.join(_VEHICLES)}")


def resized(pixels: Pixels, longer_side: int) -> Pixels:
    scale = longer_side / max(pixels.shape)
    size = [max(round(side * scale), 32) for side in pixels.shape[1::-1]]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def network_input(pixels: Pixels, longer_side: int) -> Floats:
    """Shape (1, 3, height, width)."""
    scaled = (resized(pixels, longer_side) - IMAGENET_MEAN) / IMAGENET_SPREAD
    return np.asarray(scaled.transpose(2, 0, 1)[None])


def corners(centred: Floats) -> Floats:
    centres, sizes = np.split(centred, 2, axis=1)
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=1).clip(0, 1)


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1))


def intersections(these: Floats, those: Floats) -> Floats:
    """The area that each of `these` shares with each of `those`."""
    starts = np.maximum(these[:, None, :2], those[None, :, :2])
    ends = np.minimum(these[:, None, 2:], those[None, :, 2:])
    return areas(np.concatenate([starts, ends], axis=-1))


def overlaps(these: Floats, those: Floats) -> Floats:
    """Intersection over union, for each pair."""
    shared = intersections(these, those)
    return np.asarray(shared / (areas(these)[:, None] + areas(those) - shared).clip(1e-12))


def distinct(boxes: Floats, probabilities: Floats, least: float) -> list[int]:
    """The positions of the likeliest box of each vehicle."""
    sizes = areas(boxes).clip(1e-12)
    smaller, larger = np.minimum.outer(sizes, sizes), np.maximum.outer(sizes, sizes)
    is_part = (intersections(boxes, boxes) > _INSIDE * smaller) & (smaller > _LARGE_PART * larger)
    same = is_part | (overlaps(boxes, boxes) > _SAME_BOX)
    kept: list[int] = []
    for at in np.argsort(-probabilities, kind="stable").tolist():
        if probabilities[at] >= least and not same[at, kept].any():
            kept.append(at)
    return kept
