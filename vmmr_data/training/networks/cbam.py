"""The convolutional block attention module of Woo, Park, Lee and Kweon (2018)."""

import torch
from torch import Tensor, nn


class CBAM(nn.Module):
    """Weighs channels, then places.

    Each gate is twice a sigmoid that starts at 0, so a pretrained block starts unchanged.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(channels // 16, 1)
        self.squeeze = nn.Linear(channels, hidden, bias=False)
        self.expand = nn.Linear(hidden, channels, bias=False)
        self.places = nn.Conv2d(2, 1, 7, padding=3, bias=False)
        nn.init.zeros_(self.expand.weight)
        nn.init.zeros_(self.places.weight)

    def forward(self, maps: Tensor) -> Tensor:
        pooled = torch.stack([maps.mean((2, 3)), maps.amax((2, 3))])
        channels = self.expand(self.squeeze(pooled).relu()).sum(0)
        maps = maps * (2 * channels.sigmoid()[..., None, None])
        places = self.places(torch.stack([maps.mean(1), maps.amax(1)], 1))
        gated: Tensor = maps * (2 * places.sigmoid())
        return gated
