"""What a distant, cheap or shaken camera does."""

import math

import cv2
import numpy as np

from vmmr_data.augment.filters.blending import Pixels, size_of

# Some scalers average, and some merely pick pixels: down, then up.
_SCALERS = (
    (cv2.INTER_AREA, cv2.INTER_LINEAR),
    (cv2.INTER_AREA, cv2.INTER_CUBIC),
    (cv2.INTER_LINEAR, cv2.INTER_LINEAR),
    (cv2.INTER_AREA, cv2.INTER_LANCZOS4),
)


def blur(pixels: Pixels, sigma: float) -> Pixels:
    """`sigma` is for a shorter side of 448 pixels."""
    return cv2.GaussianBlur(pixels, (0, 0), max(sigma * min(size_of(pixels)) / 448, 0.6))


def lowres(pixels: Pixels, side: int, method: int) -> Pixels:
    down, up = _SCALERS[method]
    return cv2.resize(_shrunk(pixels, side, down), size_of(pixels), interpolation=up)


def jpeg(pixels: Pixels, side: int, quality: int) -> Pixels:
    small = cv2.cvtColor(_shrunk(pixels, side), cv2.COLOR_RGB2BGR)
    encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.resize(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)), size_of(pixels))


def motion(pixels: Pixels, length: float, degrees: float) -> Pixels:
    """`length` is a share of the width. Each round averages two shifted copies."""
    reach = length * pixels.shape[1] / 4
    across, down = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    while reach > 0.4:
        before, after = (
            cv2.warpAffine(
                pixels,
                np.array([[1, 0, way * across], [0, 1, way * down]]),
                size_of(pixels),
                borderMode=cv2.BORDER_REPLICATE,
            )
            for way in (-reach, reach)
        )
        pixels, reach = cv2.addWeighted(before, 0.5, after, 0.5, 0), reach / 2
    return pixels


def noise(pixels: Pixels, side: int, sigma: float, seed: int) -> Pixels:
    small = _shrunk(pixels, side)
    grain = np.random.default_rng(seed).standard_normal(small.shape, np.float32)
    return cv2.resize(cv2.addWeighted(small, 1, grain, sigma, 0, dtype=cv2.CV_8U), size_of(pixels))


def night(pixels: Pixels, exposure: float, tint: float, seed: int) -> Pixels:
    """Dim and grainy but for the highlights, in light from blue (-1) to sodium orange (1)."""
    levels = np.linspace(0, 1, 256)[:, None]
    light = 1 + tint * np.array([0.2, 0.03, -0.25])
    curve = (exposure * levels**1.4 + 0.3 * levels**12) * light
    table = (255 * curve).clip(0, 255).astype(np.uint8)[None]
    return noise(cv2.LUT(pixels, table), 256, 5, seed)


def _shrunk(pixels: Pixels, longer_side: int, method: int = cv2.INTER_AREA) -> Pixels:
    scale = min(longer_side / max(size_of(pixels)), 1)
    size = [max(round(side * scale), 1) for side in size_of(pixels)]
    return cv2.resize(pixels, size, interpolation=method)
