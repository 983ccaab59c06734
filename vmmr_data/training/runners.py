"""The two ways to run a network on a batch: ONNX Runtime on the CPU, and PyTorch anywhere."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from vmmr_data.core.boxes import Box
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched, map_photos, usable_cores
from vmmr_data.core.quantized import INPUT
from vmmr_data.curation.cleaning.backbones import open_session
from vmmr_data.training.framing import Pixels, load_square
from vmmr_data.training.heads import Floats

if TYPE_CHECKING:
    import torch

Outputs = dict[str, Floats]


class Runner(Protocol):
    batch_size: int

    def __call__(self, images: Sequence[Pixels]) -> Outputs: ...


def joined(parts: Sequence[Outputs]) -> Outputs:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def run_on_files(
    runner: Runner,
    files: Sequence[Path],
    size: int,
    workers: int | None,
    boxes: Sequence[Box | None] | None = None,
) -> Iterator[Outputs]:
    """A batch at a time."""
    cuts = zip(files, boxes or [None] * len(files), strict=True)
    images = map_photos(
        lambda cut: load_square(cut[0], size, cut[1]), cuts, "Encoding", len(files), workers
    )
    return map(runner, batched(images, runner.batch_size))


def means_cpu(device: str) -> bool:
    """Loading PyTorch takes seconds, so it is asked only where a GPU's driver is in sight."""
    if device != "auto":
        return device == "cpu"
    if not (shutil.which("nvidia-smi") or Path("/dev/kfd").exists() or sys.platform == "darwin"):
        return True
    from vmmr_data.core.pretrained import choose_device

    return choose_device(device).type == "cpu"


class OnnxRunner:
    """One photo a core. A photo's result then does not depend on its batch, even in int8."""

    def __init__(self, graph: Path, workers: int | None) -> None:
        try:
            self._session = open_session(graph, [])
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise VmmrError(f"{graph} is damaged; delete it ({error})") from error
        self._names = [output.name for output in self._session.get_outputs()]
        self._pool = ThreadPoolExecutor(workers or usable_cores())
        self.batch_size = 8 * (workers or usable_cores())

    def __call__(self, images: Sequence[Pixels]) -> Outputs:
        return joined(list(self._pool.map(self._run, images)))

    def _run(self, image: Pixels) -> Outputs:
        return dict(zip(self._names, self._session.run(None, {INPUT: image[None]}), strict=True))


class TorchRunner:
    def __init__(self, module: "torch.nn.Module", device: str, mixed: bool = True) -> None:
        import torch

        from vmmr_data.core.pretrained import choose_device, mixed_type

        self._device = choose_device(device)
        self._type = mixed_type(self._device, module) if mixed else torch.float32
        self._module = module.to(self._device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
        self.batch_size = 8 if self._device.type == "cpu" else 64

    def __call__(self, images: Sequence[Pixels]) -> Outputs:
        import torch

        mixed = self._type != torch.float32
        with torch.no_grad(), torch.autocast(self._device.type, self._type, mixed):
            outputs = self._module(torch.from_numpy(np.stack(images)).to(self._device))
        return {name: output.float().cpu().numpy() for name, output in outputs.items()}
