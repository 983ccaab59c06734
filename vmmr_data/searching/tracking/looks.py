"""A vehicle's mix of colors, to tell it from one that crosses its way."""

import cv2
import numpy as np

from vmmr_data.core.boxes import with_margin, within
from vmmr_data.curation.cleaning.backbones import Floats, Pixels

_BINS = np.mgrid[20:240:5j, 98:158:3j, 98:158:3j].reshape(3, -1).T.astype(np.float32)  # in Lab
_BIN_WIDTHS = np.array([40, 18, 18], np.float32)


def look(pixels: Pixels, box: Floats) -> Floats:
    """A histogram of the box's middle. Its bins are soft, so a change of exposure moves little."""
    size = pixels.shape[1::-1]
    left, top, right, bottom = with_margin(within(box.tolist(), size), -0.1, size)
    small = cv2.resize(pixels[top:bottom, left:right], (20, 20), interpolation=cv2.INTER_NEAREST)
    colors = cv2.cvtColor(small, cv2.COLOR_RGB2Lab).reshape(-1, 3) / _BIN_WIDTHS
    bins = _BINS / _BIN_WIDTHS
    closeness = 2 * colors @ bins.T - (bins**2).sum(axis=1)
    weights = np.exp(closeness - closeness.max(axis=1, keepdims=True))
    return np.asarray((weights / weights.sum(axis=1, keepdims=True)).mean(axis=0), np.float32)


def unlikeness(these: Floats, those: Floats) -> Floats:
    """The Hellinger distance of each pair."""
    return np.asarray(np.sqrt((1 - np.sqrt(these) @ np.sqrt(those).T).clip(0)))
