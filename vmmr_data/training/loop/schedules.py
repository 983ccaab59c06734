"""Optimizers, and how the learning rate and the picture size move over a stage."""

import math
from typing import Any

from torch import optim

from vmmr_data.training.recipes import Recipe, Stage

_WARM_UP = 0.1  # of a cosine schedule
_GROWING = 0.75  # the share of the epochs in which the pictures are below their full size


def new_optimizer(groups: list[dict[str, Any]], recipe: Recipe) -> optim.Optimizer:
    """RMSprop's and Adadelta's constants are Keras's, which the thesis used."""
    match recipe.optimizer:
        case "sgd":
            return optim.SGD(groups, momentum=0.9, nesterov=recipe.nesterov, foreach=True)
        case "adam":
            return optim.Adam(groups, fused=True)
        case "adamw":
            return optim.AdamW(groups, fused=True)
        case "rmsprop":
            return optim.RMSprop(groups, alpha=0.9, eps=1e-7, foreach=True)
        case "adadelta":
            return optim.Adadelta(groups, rho=0.95, eps=1e-7, foreach=True)


def learning_rate(recipe: Recipe, stage: Stage, epoch: int, share: float) -> float:
    """`share` of `epoch`, which counts from 0, is done."""
    match recipe.schedule:
        case "constant":
            return stage.lr
        case "tenth-every-40":
            return stage.lr * 0.1 ** (epoch // 40)
        case "tenth-over-35":
            return float(stage.lr * 0.1 ** (epoch / 35))
        case "cosine":
            done = (epoch + share) / stage.epochs
            return stage.lr * min(done / _WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2


def picture_size(recipe: Recipe, stage: Stage, epoch: int) -> int:
    """Sizes below the full one are multiples of 32, which every backbone divides evenly."""
    growing = int(_GROWING * stage.epochs)
    if epoch >= growing or recipe.first_scale == 1:
        return recipe.size
    scale = recipe.first_scale + (1 - recipe.first_scale) * epoch / growing
    return min(max(int(recipe.size * scale) // 32 * 32, 64), recipe.size)
