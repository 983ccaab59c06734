"""Filters that change brightness and color."""

import cv2

from vmmr_data.augment.filters.blending import Pixels


def lighter(pixels: Pixels, added: int) -> Pixels:
    return cv2.convertScaleAbs(pixels, beta=added)


def saturation(pixels: Pixels, gain: float) -> Pixels:
    return cv2.addWeighted(pixels, gain, grayscale(pixels), 1 - gain, 0)


def invert(pixels: Pixels) -> Pixels:
    return cv2.bitwise_not(pixels)


def contrast(pixels: Pixels, gain: float) -> Pixels:
    mean = sum(cv2.mean(pixels)) / 3
    return cv2.addWeighted(pixels, gain, pixels, 0, mean * (1 - gain))


def grayscale(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def hist(pixels: Pixels) -> Pixels:
    """Equalizes brightness alone, so that hues stay."""
    luma, *chroma = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    return cv2.cvtColor(cv2.merge([cv2.equalizeHist(luma), *chroma]), cv2.COLOR_YCrCb2RGB)
