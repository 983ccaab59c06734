"""Hierarchical bilinear pooling and the weighted mask.

From "Hierarchical Scheme for Vehicle Make and Model Recognition", with the signed square root and
the normalization of the original HBP, which its text leaves out.
"""

from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn import functional

from vmmr_data.training.networks.trunks import Trunk

_THRESHOLD, _TIGHTNESS, _BACKGROUND = 0.6, 2, 0.1  # β, θ, and the weight of what is below β
_ROUNDING = 0.01


def pooled_layers(trunk: Trunk) -> list[nn.Module]:
    """The last three blocks. ResNet-18 ends in two, so the middle of its last is the third."""
    blocks = trunk.resnet_blocks("bilinear pooling", "layer4")
    return blocks[-3:] if len(blocks) > 2 else [blocks[0], blocks[-1].act1, blocks[-1]]


def weighted_mask(maps: Sequence[Tensor]) -> Tensor:
    """Equations 4 and 5. Shape (photos, 1, rows, columns)."""
    strength = torch.stack([own.float().sum(1, keepdim=True) for own in maps])
    strong = strength > _THRESHOLD * strength.mean((3, 4), keepdim=True)
    return torch.where(strong, 1.0, _BACKGROUND).mean(0) ** _TIGHTNESS


class BilinearPooling(nn.Module):
    """Equations 3 and 6, up to the classifier: three maps give a vector of 3 × `width`."""

    def __init__(self, channels: Sequence[int], width: int, mask: bool) -> None:
        super().__init__()
        self.mask = mask
        self.projections = nn.ModuleList(nn.Linear(n, width, bias=False) for n in channels)

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        if self.mask:
            weights = weighted_mask(maps)
            maps = [own * weights for own in maps]
        projected = [
            project(own.flatten(2).transpose(1, 2))
            for project, own in zip(self.projections, maps, strict=True)
        ]
        products = [(a * b).sum(1, dtype=torch.float32) for a, b in combinations(projected, 2)]
        return torch.cat([functional.normalize(_signed_root(own)) for own in products], 1)


def _signed_root(products: Tensor) -> Tensor:
    """Rounded off at 0, where the root's endless slope would let one value steer a whole step."""
    sizes = products.abs()
    return products / (sizes + _ROUNDING * sizes.mean(1, keepdim=True) + 1e-20).sqrt()
