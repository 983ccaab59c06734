"""A frozen backbone, SigLIP or any of timm's, by the fastest route that the device has."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vmmr_data.core.files import digest
from vmmr_data.core.progress import log
from vmmr_data.core.quantized import int8_graph, onnx_graph
from vmmr_data.core.weights import model_folder, weights_checksum
from vmmr_data.training.recipes import Recipe
from vmmr_data.training.runners import OnnxRunner, Runner, TorchRunner, means_cpu

if TYPE_CHECKING:
    import onnx
    import torch

_VERSION = 1  # raise it with any change to the features: they are cached under it


class Encoder:
    """Its `runner` gives `features`, and loads only when there are some to compute."""

    def __init__(self, backbone: str, device: str, workers: int | None) -> None:
        if "/" not in backbone and not Path(backbone).is_dir():
            from vmmr_data.training.networks.trunks import hub_name

            backbone = hub_name(backbone)
        self._backbone, self._device, self._workers = backbone, device, workers
        folder = model_folder(backbone, ("config.json", "model.safetensors"))
        config = json.loads((folder / "config.json").read_bytes())
        self.reads_text = config.get("model_type") == "siglip"
        if self.reads_text:
            self.size = int(config.get("vision_config", {}).get("image_size", 224))
        else:
            self.size = int(config.get("pretrained_cfg", {}).get("input_size", [224])[-1])
        self._in_int8 = self.reads_text and means_cpu(device)
        weights = folder / "model.safetensors"
        self.checksum = weights_checksum(weights)
        self.key = digest(self.checksum, weights.stat().st_size, self._in_int8, _VERSION)

    def module(self) -> "torch.nn.Module":
        if self.reads_text:
            from vmmr_data.training.siglip import PhotoTower

            return PhotoTower(self._backbone).eval()
        from vmmr_data.training.networks.network import UnitFeatures
        from vmmr_data.training.networks.trunks import new_trunk

        return UnitFeatures(new_trunk(Recipe(self._backbone, size=self.size))).eval()

    @cached_property
    def runner(self) -> Runner:
        if self._in_int8:
            return OnnxRunner(int8_graph(f"siglip-{self.key}", self._tamed_graph), self._workers)
        return TorchRunner(self.module(), self._device)

    def _tamed_graph(self) -> "onnx.ModelProto":
        import torch

        from vmmr_data.training.siglip_int8 import tame_outliers

        log.info("Compiling %s for this CPU, once", self._backbone)
        tower = self.module()
        tame_outliers(tower.body)
        example = torch.zeros(1, self.size, self.size, 3, dtype=torch.uint8)
        return onnx_graph(tower, example, ["features"], batches=False)


load_encoder = cache(Encoder)
