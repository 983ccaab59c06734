from dataclasses import dataclass
from typing import ClassVar

from vmmr_data.core.settings import TorchDevice, check_hardware, require


@dataclass(frozen=True)
class SearchOptions:
    section: ClassVar[str] = "search"

    min_confidence: float = 0.5
    limit: int = 500  # the most matches to list; 0 for all
    annotate: bool = False  # also write each video with its matches drawn in
    duration: float | None = None  # seconds to watch a stream for
    # Other values of these four index a file anew.
    detect_rate: float = 6.0  # frames a second that the detector sees
    detect_size: int = 640  # the longer side of those frames, in pixels
    min_size: int = 40  # a vehicle whose box never gets this long is passed over
    detector: str = "facebook/detr-resnet-50"  # a hub name or a folder
    device: TorchDevice = "auto"
    workers: int | None = None

    def __post_init__(self) -> None:
        require(0 < self.min_confidence <= 1, "min_confidence must be above 0 and at most 1")
        require(self.limit >= 0, "limit must be 0 or more")
        require(self.duration is None or self.duration > 0, "duration must be above 0 seconds")
        require(0.5 <= self.detect_rate <= 240, "detect_rate must be between 0.5 and 240")
        require(256 <= self.detect_size <= 1920, "detect_size must be between 256 and 1920")
        require(self.min_size >= 8, "min_size must be 8 pixels or more")
        check_hardware(self.device, self.workers)
