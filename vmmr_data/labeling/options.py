from dataclasses import dataclass
from typing import ClassVar

from vmmr_data.core.settings import TorchDevice, check_hardware, require


@dataclass(frozen=True)
class LabelOptions:
    section: ClassVar[str] = "label"

    min_confidence: float = 0.6  # a color is accepted above this
    second_pass: bool = True
    suspects: bool = False  # SigLIP takes ten to twenty times as long as the colors do
    device: TorchDevice = "auto"  # SigLIP's
    workers: int | None = None

    def __post_init__(self) -> None:
        require(0 <= self.min_confidence <= 1, "min_confidence must be between 0 and 1")
        check_hardware(self.device, self.workers)
