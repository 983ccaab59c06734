"""Filters that must know where the vehicle is."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vmmr_data.augment.filters.blending import Pixels, blend, size_of
from vmmr_data.core.boxes import Box, with_margin, within


def affine(pixels: Pixels, box: Box | None, **parameters: float) -> Pixels:
    matrix = _matrix(box, size_of(pixels), **parameters)
    return cv2.warpAffine(pixels, matrix, size_of(pixels), borderMode=cv2.BORDER_REPLICATE)


def moved_box(box: Box, size: tuple[int, int], **parameters: float) -> Box:
    matrix = _matrix(box, size, **parameters)
    corners = _corners(box) @ matrix[:, :2].T + matrix[:, 2]
    return within([*corners.min(axis=0), *corners.max(axis=0)], size)


def _matrix(
    box: Box | None, size: tuple[int, int], degrees: float, shear: float, scale: float
) -> NDArray[Any]:
    """Turns and shears about the centre, and shrinks as far as it takes to keep the box whole."""
    centre = np.divide(size, 2)
    linear = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2] @ [[1, shear], [0, 1]]
    reach = np.abs((_corners(box or (0, 0, *size)) - centre) @ linear.T) / centre
    linear *= min(scale, 1 / reach.max())
    return np.column_stack([linear, centre - linear @ centre])


def _corners(box: Box) -> NDArray[Any]:
    return np.array([(x, y) for x in box[::2] for y in box[1::2]])


def background(pixels: Pixels, box: Box, seed: int) -> Pixels:
    """Random patches outside the box. Other photos would bring other cars, and other splits."""
    chance, size = np.random.default_rng(seed), size_of(pixels)

    def patches(most: int, method: int) -> Pixels:
        cells = chance.integers(3, most, size=2)
        colors = chance.normal(chance.uniform(30, 225, (*cells, 1)), 22, (*cells, 3))
        return cv2.resize(colors.clip(0, 255).astype(np.uint8), size, interpolation=method)

    scenery = cv2.addWeighted(
        patches(12, cv2.INTER_NEAREST), 0.7, patches(60, cv2.INTER_LINEAR), 0.3, 0
    )
    left, top, right, bottom = with_margin(box, 0.025, size)
    opacity = np.ones(size[::-1], np.float32)
    opacity[top:bottom, left:right] = 0
    feather = max(min(right - left, bottom - top) // 30, 1)
    return blend(pixels, scenery, cv2.blur(opacity, (feather, feather)))
