"""Picks the views of a vehicle that are worth recognizing."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.boxes import WHOLE, with_margin, within
from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.curation.cropping.detections import areas, intersections
from vmmr_data.searching.detection.finder import Detections

_KEPT = 4
_APART = 0.3  # seconds; closer views tell the same story
_MARGIN = 0.2  # of the box on each side, of which a model takes what it was trained with
_LONGEST_SIDE = 400
_AMPLE = 224  # a larger vehicle is no easier to recognize


class View(NamedTuple):
    quality: float
    time: float
    pixels: Pixels
    box: tuple[float, ...]  # the vehicle within `pixels`


def qualities(found: Detections, size: tuple[int, int]) -> Floats:
    """High for a large vehicle that neither the frame's edge nor another vehicle cuts."""
    boxes, own = found.boxes, areas(found.boxes).clip(1)
    is_nearer = boxes[None, :, 3] > boxes[:, None, 3]
    shared = intersections(boxes, boxes) * np.where(is_nearer, 1, 0.5) * (1 - np.eye(len(boxes)))
    hidden = (shared.sum(axis=1) / own).clip(max=0.9)
    whole = np.where(at_edges(boxes, size).any(axis=1), 0.4, 1)
    return np.asarray(np.sqrt(own).clip(max=_AMPLE) * (1 - hidden) ** 3 * whole * found.scores)


def at_edges(boxes: Floats, size: tuple[int, int]) -> NDArray[np.bool_]:
    """For each side of each box, whether it lies on the frame's edge."""
    return np.asarray(np.abs(boxes / (size * 2) - WHOLE) < 0.01)


def offer(views: list[View], quality: float, time: float, pixels: Pixels, box: Floats) -> None:
    """Keep this view among a track's `views`, best first, if it beats the one it competes with."""
    rivals = [at for at, view in enumerate(views) if time - view.time < _APART]
    if rivals or len(views) == _KEPT:
        rival = rivals[0] if rivals else -1
        if quality <= views[rival].quality:
            return
        del views[rival]
    views.append(View(quality, time, *cut_out(pixels, box)))
    views.sort(key=lambda view: -view.quality)


def cut_out(pixels: Pixels, box: Floats) -> tuple[Pixels, tuple[float, ...]]:
    size = pixels.shape[1::-1]
    left, top, right, bottom = with_margin(within(box.tolist(), size), _MARGIN, size)
    scale = min(_LONGEST_SIDE / max(right - left, bottom - top), 1)
    scaled = [max(round(side * scale), 1) for side in (right - left, bottom - top)]
    crop = cv2.resize(pixels[top:bottom, left:right], scaled, interpolation=cv2.INTER_AREA)
    return np.asarray(crop), tuple(((box - (left, top, left, top)) * scale).tolist())
