"""A network as it is stored and used: with its fitted head and calibration, and no side outputs."""

from pathlib import Path

import torch
from torch import Tensor, nn

from vmmr_data.core.errors import VmmrError
from vmmr_data.training.heads import Head
from vmmr_data.training.model import NETWORK, Calibration, Model, read_arrays, write_arrays
from vmmr_data.training.networks.network import Network
from vmmr_data.training.networks.trunks import Trunk


class Finished(nn.Module):
    def __init__(self, body: nn.Module, head: Head | None, calibration: Calibration) -> None:
        super().__init__()
        self.body, self._calibration = body, calibration
        arrays = head.arrays() if head else {}
        self.head = nn.ParameterDict({name: torch.tensor(own) for name, own in arrays.items()})
        self.requires_grad_(False)

    def raw(self, pixels: Tensor) -> dict[str, Tensor]:
        outputs: dict[str, Tensor] = self.body(pixels)
        if self.head:
            with torch.autocast(pixels.device.type, enabled=False):
                outputs["logits"] = Head(**self.head).logits(outputs["features"], torch)
        return outputs | {"logits": outputs["logits"] * self._calibration.logit_scale}

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        raw = self.raw(pixels)
        logits = raw["logits"]
        outputs = {"probabilities": logits.softmax(1), "familiarity": logits.amax(1)}
        if "colors" in raw:
            outputs["colors"] = (raw["colors"] * self._calibration.color_scale).softmax(1)
        if "years" in raw:
            outputs["years"] = raw["years"]
        return outputs


def save_network(folder: Path, network: Network) -> None:
    weights = network.state_dict().items()
    write_arrays(folder / NETWORK, {k: own.cpu().contiguous().numpy() for k, own in weights})


def load_network(folder: Path, model: Model) -> Network:
    trunk = Trunk(model.blueprint or {}, model.settings, None)
    network = Network(trunk, model.settings, model.classes, len(model.colors), model.years)
    weights = {name: torch.from_numpy(own) for name, own in read_arrays(folder / NETWORK).items()}
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise VmmrError(f"{folder / NETWORK} does not belong to this model") from error
    return network.for_inference()
