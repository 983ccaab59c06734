"""A small head on ResNet-18 places the box; the detector takes over where the head is unsure."""

import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vmmr_data.core.boxes import Shares
from vmmr_data.curation.cleaning.backbones import (
    GLANCE,
    Backbone,
    Floats,
    Pixels,
    load_backbone,
    open_session,
)
from vmmr_data.curation.cropping.options import CropOptions

HEAD = Path(__file__).with_name("boxes.onnx")
INPUT_SIZE = (192, 160)
DECODE_SIZE = 200  # enough for the detector too

_DETECTOR_SIDE = 384


class Located(NamedTuple):
    box: Shares
    by: str
    score: float


def feature_maps(backbone: Backbone, pixels: Pixels) -> dict[str, Floats]:
    return backbone.maps(np.asarray(cv2.resize(pixels, INPUT_SIZE, interpolation=cv2.INTER_AREA)))


class Locator:
    """Safe to share between threads."""

    def __init__(self, options: CropOptions) -> None:
        self._options = options
        self._backbone = load_backbone(GLANCE.backbone, "cpu")
        self._head = open_session(HEAD, [])
        self._detector_lock = threading.Lock()  # PyTorch spreads one photo over all cores

    def __reduce__(self) -> tuple[object, ...]:
        return Locator, (self._options,)

    def glance(self, pixels: Pixels) -> Located:
        """The head's box, however unsure it is."""
        [box], [confidence] = self._head.run(None, feature_maps(self._backbone, pixels))
        return Located(tuple(box.tolist()), "box head", round(float(confidence), 3))

    def locate(self, pixels: Pixels) -> Located:
        located, least = self.glance(pixels), self._options.min_confidence
        if located.score >= least and least < 1:
            return located
        with self._detector_lock:
            from vmmr_data.curation.cropping.detector import load_detector

            detector = load_detector(self._options.detector, self._options.device)
            box, score = detector.main_vehicle(pixels, _DETECTOR_SIDE)
        return Located(box, "detector" if score else "no vehicle found", round(score, 3))
