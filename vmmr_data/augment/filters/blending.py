from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # uint8, which OpenCV's stubs do not carry through a call


def blend(under: Pixels, over: Pixels, opacity: NDArray[Any]) -> Pixels:
    opacity = opacity.astype(np.float32, copy=False)
    return cv2.blendLinear(over, under, opacity, 1 - opacity)


def size_of(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]
