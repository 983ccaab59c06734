"""Carries boxes from frame to frame by the optical flow inside them."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from vmmr_data.curation.cleaning.backbones import Floats, Pixels

# Points near a box's edge often lie on the road.
_GRID = (np.mgrid[0.25:0.75:3j, 0.3:0.8:3j].reshape(2, -1).T).astype(np.float32)
_SETTINGS = {"winSize": (11, 11), "maxLevel": 3, "criteria": (3, 10, 0.05)}


def follow(boxes: Floats, greys: Sequence[Pixels], size: tuple[int, int]) -> Floats:
    """Where `boxes` of the first picture are in each later one: (boxes, pictures - 1, 4).

    The boxes are in the pixels of a frame of this `size`, and may leave it.
    """
    scale = np.array(greys[0].shape[::-1] * 2, np.float32) / np.array(size * 2, np.float32)
    paths = np.zeros((len(boxes), len(greys) - 1, 4), np.float32)
    now, shifts = boxes * scale, np.zeros((len(boxes), 2), np.float32)
    for at, (before, after) in enumerate(itertools.pairwise(greys) if len(boxes) else ()):
        shifts = _shifts(now, shifts, before, after)
        now = now + np.tile(shifts, 2)
        paths[:, at] = now / scale
    return paths


def _shifts(boxes: Floats, last: Floats, before: Pixels, after: Pixels) -> Floats:
    """The median move of each box's points. A box whose points are lost moves as it last did."""
    visible = boxes.clip(0, before.shape[::-1] * 2).astype(np.float32)
    points = visible[:, None, :2] + _GRID * (visible[:, None, 2:] - visible[:, None, :2])
    moved, found, _ = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
        before, after, points.reshape(-1, 1, 2), None, **_SETTINGS
    )
    is_found = found.reshape(len(boxes), -1, 1) > 0
    moves = np.where(is_found, moved.reshape(points.shape) - points, last[:, None])
    return np.asarray(np.median(moves, axis=1), np.float32)
