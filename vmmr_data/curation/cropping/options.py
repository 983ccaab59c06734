from dataclasses import dataclass
from typing import ClassVar

from vmmr_data.core.settings import TorchDevice, check_hardware, require


@dataclass(frozen=True)
class CropOptions:
    section: ClassVar[str] = "crop"

    min_confidence: float = 0.95  # below this the detector is asked; 1 asks it for every photo
    detector: str = "facebook/detr-resnet-50"  # a hub name or a folder
    device: TorchDevice = "auto"
    workers: int | None = None

    def __post_init__(self) -> None:
        require(0 <= self.min_confidence <= 1, "min_confidence must be between 0 and 1")
        check_hardware(self.device, self.workers)
