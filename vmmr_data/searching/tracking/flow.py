"""Measures how each detected vehicle moves, by the optical flow inside its box."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.searching.tracking.steps import Glimpse

# Points near a box's edge often lie on the road.
_GRID = (np.mgrid[0.15:0.85:5j, 0.3:0.8:3j].reshape(2, -1).T).astype(np.float32)
_SETTINGS = {"winSize": (9, 9), "maxLevel": 3, "criteria": (3, 8, 0.05)}
_FRAMES = 3


def velocities(boxes: Floats, glimpses: Sequence[Glimpse], size: tuple[int, int]) -> Floats:
    """In pixels a second, (boxes, 2), for boxes in the last of `glimpses`. NaN with no past."""
    back = glimpses[::-1][:_FRAMES]
    if not len(boxes) or back[0].time == back[-1].time:
        return np.full((len(boxes), 2), np.nan, np.float32)
    scale = np.array(back[0].grey.shape[::-1], np.float32) / np.array(size, np.float32)
    start = now = boxes * np.tile(scale, 2)
    for later, earlier in itertools.pairwise(back):
        now = now + np.tile(_shifts(now, later.grey, earlier.grey), 2)
    return np.asarray((start - now)[:, :2] / scale / (back[0].time - back[-1].time))


def _shifts(boxes: Floats, source: Pixels, target: Pixels) -> Floats:
    """The median move of each box's points."""
    visible = boxes.clip(0, source.shape[::-1] * 2).astype(np.float32)
    points = visible[:, None, :2] + _GRID * (visible[:, None, 2:] - visible[:, None, :2])
    moved, found, _ = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
        source, target, points.reshape(-1, 1, 2), None, **_SETTINGS
    )
    is_lost = np.repeat(found == 0, 2, axis=1).reshape(points.shape)
    moves = np.ma.array(moved.reshape(points.shape) - points, mask=is_lost)
    medians = np.ma.median(moves, axis=1)  # type: ignore[no-untyped-call]
    return np.asarray(medians.filled(0), np.float32)
