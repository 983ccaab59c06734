"""A quick test that spares most pairs their alignment: is light and dark laid out alike?"""

import itertools

import cv2
import numpy as np

from vmmr_data.curation.cleaning.backbones import Floats, Pixels

_SMALL = (48, 36)
_SAMPLES = (10, 14)
_SHIFTS = (-0.09, -0.045, 0, 0.045, 0.09)
_SCALES = ((1, 1), (0.87, 0.87), (0.74, 0.74), (1, 0.84), (0.84, 1))
_LEAST_CORRELATION = 0.8


def _sample_places() -> tuple[Floats, Floats]:
    """One row a window: the picture's middle, then where the middle of each likely crop lies."""
    windows = [((1, 1), 0, 0), *itertools.product(_SCALES, _SHIFTS, _SHIFTS)]
    across, down = np.meshgrid(
        np.linspace(-0.32, 0.32, _SAMPLES[1]), np.linspace(-0.28, 0.28, _SAMPLES[0])
    )
    xs = [(0.5 + x + scale[0] * across.ravel()) * _SMALL[0] - 0.5 for scale, x, _ in windows]
    ys = [(0.5 + y + scale[1] * down.ravel()) * _SMALL[1] - 0.5 for scale, _, y in windows]
    return np.array(xs, np.float32), np.array(ys, np.float32)


_PLACES = _sample_places()


def layout(grey: Pixels) -> Floats:
    """Unit vectors of shape (windows, samples)."""
    small = cv2.resize(grey, _SMALL, interpolation=cv2.INTER_AREA).astype(np.float32)
    windows = cv2.remap(cv2.GaussianBlur(small, (5, 5), 1), *_PLACES, cv2.INTER_LINEAR)
    windows -= windows.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ws,ws->w", windows, windows))
    return np.asarray(windows / (lengths[:, None] + 1e-3), np.float32)


def could_match(a: Floats, b: Floats, mirrored: bool) -> bool:
    """Whether either picture's middle is found in the other."""
    for picture, other in ((a, b), (b, a)):
        middle = picture[0].reshape(_SAMPLES)[:, :: -1 if mirrored else 1].ravel()
        if np.einsum("ws,s->w", other, middle).max() >= _LEAST_CORRELATION:
            return True
    return False
