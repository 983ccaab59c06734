"""Whether a picture is good enough to learn from: a few measures, and a limit on each."""

from typing import NamedTuple

import cv2
import numpy as np

from vmmr_data.core.decisions import GOOD_QUALITY
from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.curation.cleaning.options import CleanOptions

_MARGIN = 4
# A step, the steps to the coarse neighbour, and a weight that evens out the longer diagonal step.
_DIRECTIONS = ((0, 1, 4, 1.0), (1, 0, 4, 1.0), (1, 1, 3, 0.62), (1, -1, 3, 0.62))


class Measures(NamedTuple):
    width: int
    height: int
    contrast: float
    highlight: float
    shadow: float
    glare: float
    sharpness: float


def measure_quality(grey: Pixels, width: int, height: int) -> Measures:
    """Exposure goes by the extremes, not the mean, so that a black or a white car passes."""
    shares = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256])) / grey.size
    shadow, highlight = np.searchsorted(shares, (0.01, 0.99)).tolist()
    contrast = float(cv2.meanStdDev(grey)[1].item())
    return Measures(width, height, contrast, highlight, shadow, _glare(grey), _sharpness(grey))


def _glare(grey: Pixels) -> float:
    """The share that is pure white, both of the whole and of the middle third.

    A white car fills only the middle, and a white backdrop only the rest.
    """
    height, width = grey.shape
    white = grey >= 250
    middle = white[height // 3 : height - height // 3, width // 3 : width - width // 3]
    return min(np.count_nonzero(part) / part.size for part in (white, middle))


def _sharpness(grey: Pixels) -> float:
    """Fine detail as a share of coarser detail, in the direction that has least.

    A ratio does not depend on exposure or plain walls, and a shaken camera blurs one way only.
    """
    if min(grey.shape) <= 2 * _MARGIN:
        return 0.0
    exact = grey.astype(np.float32)
    return min(
        weight * _curvature(exact, down, across) / (_curvature(exact, far * down, far * across) + 1)
        for down, across, far, weight in _DIRECTIONS
    )


def _curvature(grey: Floats, down: int, across: int) -> float:
    """How far pixels differ from the mean of their two neighbours at this offset."""
    height, width = grey.shape
    before, here, after = (
        grey[_MARGIN + y : height - _MARGIN + y, _MARGIN + x : width - _MARGIN + x]
        for y, x in ((-down, -across), (0, 0), (down, across))
    )
    return cv2.norm(cv2.addWeighted(before, 0.5, after, 0.5, 0), here)


def judge_quality(measures: Measures, options: CleanOptions) -> tuple[str, float]:
    """The first fault and the measure that shows it, or `good` and the sharpness."""
    shorter, longer = sorted((measures.width, measures.height))
    checks = (
        ("too_small", shorter, shorter < options.min_side),
        ("odd_shape", longer / shorter, longer / shorter > options.max_aspect),
        ("blank", measures.contrast, measures.contrast < options.min_contrast),
        ("too_dark", measures.highlight, measures.highlight < options.min_highlight),
        ("too_bright", measures.shadow, measures.shadow > options.max_shadow),
        ("too_bright", measures.glare, measures.glare > options.max_glare),
        ("blurred", measures.sharpness, measures.sharpness < options.min_sharpness),
        (GOOD_QUALITY, measures.sharpness, True),
    )
    return next((verdict, round(score, 3)) for verdict, score, applies in checks if applies)
