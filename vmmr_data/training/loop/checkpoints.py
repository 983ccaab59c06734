"""All that the loop needs to go on exactly where it was cut off, in one safetensors file."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from vmmr_data.core.files import write_atomic

_WORK_PER_WRITE = 30  # writing takes at most about a thirtieth of the time

Tensors = dict[str, Tensor]


@dataclass
class Position:
    stage: int = 0
    epoch: int = 0
    step: int = 0
    loss: float = 0.0  # summed over the steps of this epoch
    best: tuple[float, float] | None = None
    epochs_since_best: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)
    scaler: dict[str, Any] = field(default_factory=dict)


class Checkpoint:
    """One of another `job` (other settings or data) counts as none."""

    def __init__(self, path: Path, job: str) -> None:
        self.path, self._job = path, job
        self._due = time.monotonic() + 2

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._due

    def write(self, position: Position, parts: Mapping[str, Tensors]) -> None:
        start = time.monotonic()
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, own in parts.items()
            for name, tensor in own.items()
        }
        about = {"job": self._job, "position": msgspec.json.encode(position).decode()}
        write_atomic(self.path, save(tensors, about))
        self._due = time.monotonic() + _WORK_PER_WRITE * (time.monotonic() - start)

    def read(self) -> tuple[Position, dict[str, Tensors]]:
        parts: dict[str, Tensors] = {}
        try:
            with safe_open(self.path, "pt") as file:
                if file.metadata()["job"] == self._job:
                    for key in file.keys():  # noqa: SIM118 (it is no dict)
                        part, _, name = key.partition("/")
                        parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
                    return msgspec.json.decode(file.metadata()["position"], type=Position), parts
        except (FileNotFoundError, SafetensorError):
            pass
        return Position(), {}


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> Tensors:
    state = optimizer.state_dict()["state"]
    return {f"{n}/{key}": value for n, own in state.items() for key, value in own.items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    weights = [own for group in optimizer.param_groups for own in group["params"]]
    state: dict[int, Tensors] = {}
    for name, tensor in tensors.items():
        number, key = name.split("/")
        if tensor.ndim:  # fused optimizers take for granted that it is laid out as its weights are
            tensor = torch.empty_like(weights[int(number)]).copy_(tensor)
        state.setdefault(int(number), {})[key] = tensor
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
