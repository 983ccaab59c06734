from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from vmmr_data.core.settings import TorchDevice, check_hardware, require

Recipe = Literal["siglip-fdlsr"]


@dataclass(frozen=True)
class TrainOptions:
    """`evaluate` and `predict` read `device` and `workers`; the model folder holds the rest."""

    section: ClassVar[str] = "train"

    recipe: Recipe = "siglip-fdlsr"
    backbone: str = "google/siglip-base-patch16-224"  # a hub name or a folder
    device: TorchDevice = "auto"
    workers: int | None = None

    def __post_init__(self) -> None:
        require(self.recipe in get_args(Recipe), f"recipe must be {', '.join(get_args(Recipe))}")
        check_hardware(self.device, self.workers)
