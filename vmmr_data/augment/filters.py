"""The eleven filters of "Automatic vehicle make and model recognition"."""

from collections.abc import Callable
from typing import Any

import albumentations as A
import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Filter = Callable[[Pixels, np.random.Generator], Pixels]


def _albumentation(transform: type[A.BasicTransform], **settings: Any) -> Filter:
    def apply(pixels: Pixels, chance: np.random.Generator) -> Pixels:
        # A transform owns its random stream, so each image gets one of its own.
        instance = transform(p=1, **settings)
        instance.set_random_seed(int(chance.integers(2**32)))
        return np.asarray(instance(image=pixels)["image"])

    return apply


def _blend(under: NDArray[Any], over: Pixels, opacity: NDArray[Any]) -> Pixels:
    opacity = opacity.astype(np.float32)
    return np.asarray(cv2.blendLinear(over, under, opacity, 1 - opacity))


def _fog(pixels: Pixels, chance: np.random.Generator) -> Pixels:
    """Uneven haze that thickens with distance, which in a street photo means towards the top."""
    height, width = pixels.shape[:2]
    depth = np.linspace(1.3, 0.6, 5)[:, None] * chance.uniform(0.8, 1.2, (5, 6))
    opacity = 1 - np.exp(-chance.uniform(0.5, 1.1) * depth)
    haze = np.full_like(pixels, chance.integers(190, 230))
    return _blend(pixels, haze, cv2.resize(opacity, (width, height), interpolation=cv2.INTER_CUBIC))


def _rain(pixels: Pixels, chance: np.random.Generator) -> Pixels:
    """Faint streaks of many lengths, all blown one way."""
    height, width = pixels.shape[:2]
    streaks = np.zeros((height, width), np.uint8)
    wind = np.array([chance.uniform(-0.35, 0.35), 1])
    for strength, length, count in ((60, 0.035, 500), (100, 0.06, 160), (140, 0.1, 40)):
        starts = chance.uniform((0, -0.1 * height), (width, height), (count, 2))
        ends = starts + wind * chance.uniform(0.5, 1.3, (count, 1)) * length * height
        lines = np.stack([starts, ends], axis=1).astype(np.int32)
        cv2.polylines(streaks, list(lines), False, strength, 1, cv2.LINE_AA)
    opacity = cv2.GaussianBlur(streaks, (3, 3), 0.7) / np.float32(255)
    return _blend(cv2.GaussianBlur(pixels, (3, 3), 0.6), np.full_like(pixels, 215), opacity)


def _drops(pixels: Pixels, chance: np.random.Generator) -> Pixels:
    """Water on the lens: each drop shows its surroundings blurred and upside down."""
    result, soft = pixels.copy(), cv2.GaussianBlur(pixels, (7, 7), 0)
    height, width = pixels.shape[:2]
    for _ in range(chance.integers(12, 30)):
        across = max(int(min(height, width) * chance.uniform(0.015, 0.05)), 1)
        down = int(across * chance.uniform(1, 1.35))
        x, y = chance.integers(width), chance.integers(height)
        rows, columns = np.mgrid[
            max(y - down, 0) : min(y + down + 1, height),
            max(x - across, 0) : min(x + across + 1, width),
        ]
        radius = np.hypot((columns - x) / across, (rows - y) / down)
        seen = soft[
            (3 * y - 2 * rows).clip(0, height - 1), (3 * x - 2 * columns).clip(0, width - 1)
        ]
        lit = (seen * 0.9 + 22 * (1 + (rows - y) / down)[..., None]).clip(0, 255).astype(np.uint8)
        result[rows, columns] = _blend(result[rows, columns], lit, (4 - 4 * radius).clip(0, 0.9))
    return result


_FILTERS: dict[str, Filter] = {
    "lighter": _albumentation(
        A.RandomBrightnessContrast, brightness_limit=(0.08, 0.25), contrast_limit=0
    ),
    "saturation": _albumentation(
        A.ColorJitter, brightness=(1, 1), contrast=(1, 1), saturation=(1.3, 2), hue=(0, 0)
    ),
    "blur": _albumentation(A.GaussianBlur, sigma_limit=(1, 2.5)),
    "invert": _albumentation(A.InvertImg),
    "contrast": _albumentation(
        A.ColorJitter, brightness=(1, 1), contrast=(1.2, 1.6), saturation=(1, 1), hue=(0, 0)
    ),
    "affine": _albumentation(
        A.Affine,
        scale=(0.88, 1.02),
        translate_percent=(-0.03, 0.03),
        rotate=(-7, 7),
        shear=(-6, 6),
        border_mode=cv2.BORDER_REPLICATE,
    ),
    "grayscale": _albumentation(A.ToGray),
    "hist": _albumentation(A.Equalize, by_channels=False),
    "foggy": _fog,
    "rainy": _rain,
    "drops": _drops,
}


def apply_filter(name: str, pixels: Pixels, seed: int) -> Pixels:
    """The same seed gives the same pixels, in any thread."""
    return _FILTERS[name](pixels, np.random.default_rng(seed))
