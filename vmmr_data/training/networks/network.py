"""A backbone and the heads that a recipe asks for."""

from collections.abc import Sequence
from typing import Any

import torch
from timm.utils.model import reparameterize_model
from torch import Tensor, nn
from torch.nn import functional

from vmmr_data.core.errors import VmmrError
from vmmr_data.training.hierarchy import Classes, group_numbers
from vmmr_data.training.networks.bilinear import BilinearPooling, pooled_layers
from vmmr_data.training.networks.cascade import Cascade
from vmmr_data.training.networks.trunks import Trunk, tapped
from vmmr_data.training.recipes import Recipe


class Network(nn.Module):
    """Gives `logits` and `features`, and `colors`, `years` and `imitation` where it has those."""

    def __init__(
        self,
        trunk: Trunk,
        recipe: Recipe,
        classes: Classes,
        colors: int = 0,
        years: bool = False,
        imitated: int = 0,
    ) -> None:
        super().__init__()
        self.trunk, self.pooling = trunk, None
        self.dense = nn.Sequential()
        if recipe.head == "bilinear":
            channels = [maps.shape[1] for maps in _try_out(trunk, recipe, pooled_layers(trunk))]
            self.pooling = BilinearPooling(channels, recipe.width, recipe.mask)
            width = 3 * recipe.width
        else:
            width = _try_out(trunk, recipe, [trunk])[0].shape[1]
            # Backbones differ a hundredfold in the size of their features; learning rates do not.
            self.dense.append(nn.LayerNorm(width, eps=1e-8, elementwise_affine=False))
            if recipe.optimizer != "adamw":  # the rest learn far faster from centred features
                self.dense.append(nn.BatchNorm1d(width, eps=0.1, momentum=0.3, affine=False))
            for layer in recipe.dense:
                linear = nn.Linear(width, layer)
                nn.init.kaiming_normal_(linear.weight)
                self.dense.extend([nn.Dropout(recipe.dropout), linear, nn.ReLU()])
                width = layer
        self.dropout = nn.Dropout(0 if recipe.dense else recipe.dropout)
        self.cascade = Cascade(width, classes, years) if recipe.head == "cascade" else None
        sizes = {
            "logits": 0 if self.cascade else len(classes),
            "makes": max(group_numbers(classes, "make")) + 1 if recipe.hierarchical_loss else 0,
            "colors": colors,
            "imitation": imitated,
        }
        self.heads = nn.ModuleDict({name: nn.Linear(width, n) for name, n in sizes.items() if n})

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        if self.pooling:
            with tapped(pooled_layers(self.trunk)) as maps:
                self.trunk(pixels)
            features = self.pooling(maps)
        else:
            features = self.dense(self.trunk(pixels).float()).float()
        with torch.autocast(pixels.device.type, enabled=False):  # bfloat16 cannot tell years apart
            kept = self.dropout(features)
            outputs = {name: head(kept) for name, head in self.heads.items()}
            return outputs | (self.cascade(kept) if self.cascade else {}) | {"features": features}

    def for_inference(self) -> "Network":
        """RepVGG's branches, and those of its kin, become single convolutions."""
        self.eval()
        self.trunk.body = reparameterize_model(self.trunk.body, inplace=True)
        return self


class UnitFeatures(nn.Module):
    """A frozen backbone's `features`, as unit vectors."""

    def __init__(self, trunk: Trunk) -> None:
        super().__init__()
        self.trunk = trunk

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        return {"features": functional.normalize(self.trunk(pixels).float())}


@torch.no_grad()
def _try_out(trunk: Trunk, recipe: Recipe, modules: Sequence[nn.Module]) -> list[Any]:
    with tapped(modules) as outputs:
        try:
            trunk.eval()(torch.zeros(1, recipe.size, recipe.size, 3))
        except (RuntimeError, AssertionError) as error:
            raise VmmrError(f"{recipe.backbone} cannot take {recipe.size} px: {error}") from error
    return outputs
