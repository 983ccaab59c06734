from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from vmmr_data.core.settings import check_workers, require

BackboneName = Literal["resnet18", "resnet50"]
Device = Literal["auto", "cpu"]


@dataclass(frozen=True)
class CleanOptions:
    """`docs/clean.md` defines each measure."""

    section: ClassVar[str] = "clean"

    min_side: int = 96
    max_aspect: float = 3.5
    min_contrast: float = 3.0
    min_highlight: float = 50.0
    max_shadow: float = 150.0
    max_glare: float = 0.6
    min_sharpness: float = 0.17
    min_match: float = 0.9
    backbone: BackboneName = "resnet18"
    device: Device = "auto"
    workers: int | None = None

    def __post_init__(self) -> None:
        for name in ("min_side", "min_contrast", "min_highlight", "max_shadow", "min_sharpness"):
            require(getattr(self, name) >= 0, f"{name} must be 0 or more")
        require(0 <= self.max_glare <= 1, "max_glare must be between 0 and 1")
        require(self.max_aspect >= 1, "max_aspect must be 1 or more")
        require(0.5 <= self.min_match <= 1, "min_match must be between 0.5 and 1")
        require(self.backbone in get_args(BackboneName), "backbone must be resnet18 or resnet50")
        require(self.device in get_args(Device), "device must be auto or cpu")
        check_workers(self.workers)
