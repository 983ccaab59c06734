"""DETR, which taught the box head and settles the photos that the head is unsure of."""

from functools import cache

import cv2
import numpy as np
import torch
import transformers

from vmmr_data.core.boxes import WHOLE, Shares
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.pretrained import choose_device, load_pretrained
from vmmr_data.curation.cleaning.backbones import IMAGENET_MEAN, IMAGENET_SPREAD, Pixels

_FILES = ("config.json", "model.safetensors")
_VEHICLES = ("car", "truck", "bus", "motorcycle")
_LEAST_PROBABILITY = 0.5


class Detector:
    def __init__(self, name: str, device: str) -> None:
        kind = transformers.DetrForObjectDetection
        self._model = load_pretrained(kind, name, _FILES, choose_device(device), torch.float32)
        labels = self._model.config.id2label.items()
        self._classes = [number for number, label in labels if label in _VEHICLES]
        if not self._classes:
            raise VmmrError(f"the detector {name} has no class named {' or '.join(_VEHICLES)}")

    @torch.inference_mode()
    def main_vehicle(self, pixels: Pixels, longer_side: int) -> tuple[Shares, float]:
        """The largest and most central vehicle and its probability; else the whole photo and 0."""
        scale = longer_side / max(pixels.shape)
        size = [max(round(side * scale), 32) for side in pixels.shape[1::-1]]
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        scaled = (cv2.resize(pixels, size, interpolation=method) - IMAGENET_MEAN) / IMAGENET_SPREAD
        batch = torch.from_numpy(scaled).permute(2, 0, 1)[None].to(self._model.device)
        output = self._model(pixel_values=batch)
        # A pickup's probability is divided between car and truck.
        probabilities = output.logits[0].softmax(-1)[:, self._classes].sum(-1).cpu().numpy()
        centres, sizes = np.split(output.pred_boxes[0].cpu().numpy(), 2, axis=1)
        weights = sizes.prod(1) * (1 - np.linalg.norm(centres - 0.5, axis=1)) * probabilities**2
        main = np.argmax(weights * (probabilities >= _LEAST_PROBABILITY))
        if probabilities[main] < _LEAST_PROBABILITY:
            return WHOLE, 0.0
        corners = np.concatenate([centres[main] - sizes[main] / 2, centres[main] + sizes[main] / 2])
        return tuple(corners.clip(0, 1).tolist()), float(probabilities[main])


load_detector = cache(Detector)
