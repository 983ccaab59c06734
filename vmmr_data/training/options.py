from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, get_args

from vmmr_data.core.settings import TorchDevice, check_hardware, require
from vmmr_data.training.recipes import DEFAULT, RECIPES, Classifier, Optimizer, Recipe

MIN_CONFIDENCE = 0.7  # of `predict`

_RANGES = {
    "size": (32, 2048),
    "epochs": (1, 10_000),
    "batch_size": (2, 65_536),
    "lr": (1e-9, 100),
    "dropout": (0, 0.95),
    "width": (1, 65_536),
    "patience": (0, 10_000),
    "seed": (0, 2**32 - 1),
}
_WIDEST_LAYER, _MOST_LAYERS = 16_384, 8
_USUAL_RATES = {"sgd": 0.005, "adam": 0.0005, "adamw": 0.0005, "rmsprop": 0.0002, "adadelta": 0.3}
_OF_THE_RUN = ("recipe", "dataset", "device", "workers")
_HEADS_THAT_TAKE = {
    **dict.fromkeys(("dense", "dropout"), ("dense", "cascade")),
    **dict.fromkeys(("width", "mask", "hierarchical_loss"), ("bilinear",)),
    "classifier": ("dense",),
}


@dataclass(frozen=True)
class TrainOptions:
    """None keeps the recipe's own setting.

    `evaluate`, `predict` and `explain` read `device` and `workers` alone.
    """

    section: ClassVar[str] = "train"

    recipe: str = DEFAULT
    dataset: str | None = None  # where it is not the model's name
    backbone: str | None = None  # a timm name, a hub name or a folder
    pretrained: bool | None = None
    size: int | None = None
    epochs: int | None = None  # of each stage
    batch_size: int | None = None
    optimizer: Optimizer | None = None
    lr: float | None = None  # of the first stage; later ones keep their ratio to it
    dense: Sequence[int] | None = None
    dropout: float | None = None
    width: int | None = None
    mask: bool | None = None
    hierarchical_loss: bool | None = None
    classifier: Classifier | None = None
    patience: int | None = None
    mixed_precision: bool | None = None
    seed: int | None = None
    device: TorchDevice = "auto"
    workers: int | None = None

    def __post_init__(self) -> None:
        for name, choices in {
            "recipe": tuple(RECIPES),
            "optimizer": get_args(Optimizer),
            "classifier": get_args(Classifier),
        }.items():
            value = getattr(self, name)
            require(value is None or value in choices, f"{name} must be {', '.join(choices)}")
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            require(
                value is None or least <= value <= most, f"{name} must be from {least} to {most:,}"
            )
        layers = self.dense or ()
        require(
            len(layers) <= _MOST_LAYERS and all(0 < n <= _WIDEST_LAYER for n in layers),
            f"dense takes up to {_MOST_LAYERS} layers, each from 1 to {_WIDEST_LAYER:,} wide",
        )
        check_hardware(self.device, self.workers)

    def settings(self) -> Recipe:
        """The named recipe with these changes."""
        recipe = RECIPES[self.recipe]
        changes: dict[str, Any] = {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.name not in _OF_THE_RUN and getattr(self, field.name) is not None
        }
        for name in changes:
            require(_takes(recipe, name), f"the recipe {self.recipe} has no setting '{name}'")
        if self.backbone and (folder := Path(self.backbone).expanduser()).is_dir():
            changes["backbone"] = str(folder.resolve())
        if self.dense is not None:
            changes["dense"] = tuple(self.dense)
        if not recipe.stages:
            changes.pop("seed", None)  # nothing in it is random
        epochs, lr = changes.pop("epochs", None), changes.pop("lr", None)
        if not lr and self.optimizer not in (None, recipe.optimizer):
            lr = _USUAL_RATES[str(self.optimizer)]
        stages = tuple(
            replace(
                stage,
                blocks=None if self.pretrained is False else stage.blocks,
                epochs=epochs or stage.epochs,
                lr=lr * (stage.lr / recipe.stages[0].lr) if lr else stage.lr,
            )
            for stage in recipe.stages
        )
        return replace(recipe, stages=stages, **changes)


def _takes(recipe: Recipe, setting: str) -> bool:
    if not recipe.stages:
        return setting in ("backbone", "seed")
    return recipe.head in _HEADS_THAT_TAKE.get(setting, (recipe.head,))
