"""Whether a picture is good enough to learn from: a few measures, and a limit on each."""

from typing import NamedTuple

import cv2
import numpy as np

from vmmr_data.core.decisions import GOOD_QUALITY
from vmmr_data.curation.cleaning.backbones import Pixels
from vmmr_data.curation.cleaning.options import CleanOptions

_TILES = (6, 4)


class Measures(NamedTuple):
    width: int
    height: int
    contrast: float
    highlight: float
    shadow: float
    sharpness: float


def measure_quality(grey: Pixels, width: int, height: int) -> Measures:
    """Exposure goes by the extremes, not the mean, so that a black or a white car passes."""
    shares = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256])) / grey.size
    shadow, highlight = np.searchsorted(shares, (0.01, 0.99)).tolist()
    contrast = float(cv2.meanStdDev(grey)[1].item())
    return Measures(width, height, contrast, highlight, shadow, _sharpness(grey))


def _sharpness(grey: Pixels) -> float:
    """Fine detail as a share of coarser detail, where the picture has most detail.

    A ratio does not depend on exposure, and a blurred background or plain wall does not lower it.
    """
    exact = grey.astype(np.float32)
    soft = cv2.GaussianBlur(exact, (5, 5), 1.0)
    bands = exact - soft, soft - cv2.blur(soft, (7, 7))
    fine, coarse = (cv2.resize(b * b, _TILES, interpolation=cv2.INTER_AREA).ravel() for b in bands)
    busiest = np.argsort(coarse)[-len(coarse) // 3 :]
    return float(np.sqrt(fine[busiest].sum() / (coarse[busiest].sum() + 1e-3)))


def judge_quality(measures: Measures, options: CleanOptions) -> tuple[str, float]:
    """The first fault and the measure that shows it, or `good` and the sharpness."""
    shorter, longer = sorted((measures.width, measures.height))
    checks = (
        ("too_small", shorter, shorter < options.min_side),
        ("odd_shape", longer / shorter, longer / shorter > options.max_aspect),
        ("blank", measures.contrast, measures.contrast < options.min_contrast),
        ("too_dark", measures.highlight, measures.highlight < options.min_highlight),
        ("too_bright", measures.shadow, measures.shadow > options.max_shadow),
        ("blurred", measures.sharpness, measures.sharpness < options.min_sharpness),
        (GOOD_QUALITY, measures.sharpness, True),
    )
    return next((verdict, round(score, 3)) for verdict, score, applies in checks if applies)
