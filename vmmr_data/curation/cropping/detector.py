"""DETR, which taught the box head and settles the photos that the head is unsure of."""

from functools import cache

import numpy as np
import torch
import transformers

from vmmr_data.core.boxes import WHOLE, Shares
from vmmr_data.core.pretrained import choose_device, load_pretrained
from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.curation.cropping.detections import (
    DETECTOR_FILES,
    areas,
    corners,
    distinct,
    network_input,
    vehicle_classes,
)

_LEAST_PROBABILITY = 0.5


class Detector:
    def __init__(self, name: str, device: str) -> None:
        kind = transformers.DetrForObjectDetection
        self._model = load_pretrained(
            kind, name, DETECTOR_FILES, choose_device(device), torch.float32
        )
        self._classes = vehicle_classes(self._model.config.id2label, name)

    def main_vehicle(self, pixels: Pixels, longer_side: int) -> tuple[Shares, float]:
        """The largest and most central vehicle and its probability; else the whole photo and 0."""
        boxes, probabilities = self._guesses(pixels, longer_side)
        centres, sizes = np.split(boxes, 2, axis=1)
        weights = sizes.prod(1) * (1 - np.linalg.norm(centres - 0.5, axis=1)) * probabilities**2
        main = np.argmax(weights * (probabilities >= _LEAST_PROBABILITY))
        if probabilities[main] < _LEAST_PROBABILITY:
            return WHOLE, 0.0
        return tuple(corners(boxes)[main].tolist()), float(probabilities[main])

    def vehicles(self, pixels: Pixels, longer_side: int) -> list[tuple[Shares, float]]:
        """Every vehicle once, with its probability, the largest first."""
        centred, probabilities = self._guesses(pixels, longer_side)
        boxes = corners(centred)
        found = distinct(boxes, probabilities, _LEAST_PROBABILITY)
        found.sort(key=lambda at: -areas(boxes[at]))
        return [(tuple(boxes[at].tolist()), float(probabilities[at])) for at in found]

    @torch.inference_mode()
    def _guesses(self, pixels: Pixels, longer_side: int) -> tuple[Floats, Floats]:
        """Each query's box, as centre and size, and its probability of being a vehicle."""
        batch = torch.from_numpy(network_input(pixels, longer_side)).to(self._model.device)
        output = self._model(pixel_values=batch)
        # A pickup's probability is divided between car and truck.
        probabilities = output.logits[0].softmax(-1)[:, self._classes].sum(-1).cpu().numpy()
        return output.pred_boxes[0].cpu().numpy(), probabilities


load_detector = cache(Detector)
