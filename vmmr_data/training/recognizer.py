"""A stored model of any recipe, ready to read photos."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from vmmr_data.core.boxes import Box
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.calibration import softmax
from vmmr_data.training.encoders import Encoder, load_encoder
from vmmr_data.training.features import cached_features
from vmmr_data.training.framing import Pixels, squared
from vmmr_data.training.heads import Floats, Head
from vmmr_data.training.model import GRAPH, HEAD, load_model, read_arrays
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.runners import (
    OnnxRunner,
    Outputs,
    Runner,
    TorchRunner,
    joined,
    means_cpu,
    run_on_files,
)

if TYPE_CHECKING:
    from vmmr_data.training.networks.finished import Finished

_VECTORS_AT_ONCE = 4096


class Readings(NamedTuple):
    probabilities: Floats  # (photos, classes), calibrated
    familiarity: Floats  # (photos,): the top logit, to hold against the calibration's floors
    colors: Floats | None = None  # (photos, the model's colors)
    years: Floats | None = None  # (photos,), from year regression

    def each(self) -> Iterator["Readings"]:
        """Photo by photo, without the first axis."""
        for at in range(len(self.probabilities)):
            yield Readings._make(None if column is None else column[at] for column in self)


class Recognizer:
    def __init__(self, folder: Path, device: str = "auto", workers: int | None = None) -> None:
        self.model = load_model(folder)
        self.size = self.model.size
        self._folder, self._device, self._workers = folder, device, workers
        self._is_frozen = not self.model.settings.stages
        self._head = Head(**read_arrays(folder / HEAD)) if HEAD in self.model.weight_files else None
        if self._is_frozen and self.model.backbone_checksum != self._encoder.checksum:
            raise VmmrError(
                f"{self.model.settings.backbone} holds other weights than {folder.name} was "
                f"fitted on; restore them, or run `vmmr-data train {folder.name}`"
            )

    def prepare(self, image: Image.Image) -> Pixels:
        return squared(image, self.size)

    @property
    def batch_size(self) -> int:
        return self._runner.batch_size

    def read(self, images: Sequence[Pixels]) -> Readings:
        parts = map(self._runner, batched(images, self.batch_size))
        return Readings(**joined([self._finished(part) for part in parts]))

    def read_files(
        self,
        workspace: Workspace,
        files: Sequence[Path],
        workers: int | None,
        boxes: Sequence[Box | None] | None = None,
    ) -> Readings:
        if self._is_frozen:
            hardware = TrainOptions(device=self._device, workers=workers)  # type: ignore[arg-type]
            backbone = self.model.settings.backbone
            features = cached_features(workspace, files, backbone, hardware, boxes, True)
            starts = range(0, len(files), _VECTORS_AT_ONCE)
            parts = ({"features": features[at : at + _VECTORS_AT_ONCE]} for at in starts)
            return Readings(**joined([self._finished(part) for part in parts]))
        outputs = run_on_files(self._runner, files, self.size, workers, boxes)
        return Readings(**joined([self._finished(part) for part in outputs]))

    def module(self) -> "Finished":
        """All of it in PyTorch, from a picture's bytes to the fields of `Readings`."""
        from vmmr_data.training.networks.finished import Finished, load_network

        body = self._encoder.module() if self._is_frozen else load_network(self._folder, self.model)
        return Finished(body, self._head, self.model.calibration).eval()

    @property
    def _encoder(self) -> Encoder:
        return load_encoder(self.model.settings.backbone, self._device, self._workers)

    @cached_property
    def _runner(self) -> Runner:
        if self._is_frozen:
            return self._encoder.runner
        if (self._folder / GRAPH).exists() and means_cpu(self._device):
            return OnnxRunner(self._folder / GRAPH, self._workers)
        return TorchRunner(self.module(), self._device, self.model.settings.mixed_precision)

    def _finished(self, outputs: Outputs) -> Outputs:
        """A frozen backbone's head runs in NumPy, so that PyTorch need not load."""
        if not (self._is_frozen and self._head):
            return outputs
        logits = self._head.logits(outputs["features"])
        return {"probabilities": softmax(logits), "familiarity": logits.max(axis=1)}
