"""Rewrites SigLIP so that it computes the same, with no outliers to use up int8's 256 steps."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _ByToken(nn.Module):
    """A few tokens enter an MLP's second layer far larger than the rest, so each is scaled."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, tokens: Tensor) -> Tensor:
        scale = tokens.amax(-1, keepdim=True).clamp_min(0.5)
        return functional.linear(tokens / scale, self.linear.weight) * scale + self.linear.bias


@torch.no_grad()
def tame_outliers(model: Any) -> None:
    """Move half of each loud channel's size into the next weights, as SmoothQuant does."""
    readers: dict[Any, list[Any]] = {}
    for layer in model.encoder.layers:
        attention = layer.self_attn
        readers[layer.layer_norm1] = [attention.q_proj, attention.k_proj, attention.v_proj]
        readers[layer.layer_norm2] = [layer.mlp.fc1]
        layer.mlp.fc2 = _ByToken(layer.mlp.fc2)
    peaks: dict[Any, Tensor] = {}

    def note_peaks(norm: nn.Module, _: object, tokens: Tensor) -> None:
        peaks[norm] = tokens.abs().amax((0, 1))

    hooks = [norm.register_forward_hook(note_peaks) for norm in readers]
    model(pixel_values=_blotches(model.config.image_size))
    for hook, (norm, linears) in zip(hooks, readers.items(), strict=True):
        hook.remove()
        weights = torch.cat([linear.weight for linear in linears]).abs().amax(0)
        scale = (peaks[norm] / weights).sqrt().nan_to_num(1).clamp(1e-3, 1e3)
        norm.weight /= scale
        norm.bias /= scale
        for linear in linears:
            linear.weight *= scale


def _blotches(size: int) -> Tensor:
    """The loud channels are the same on any picture, so the graph depends on nobody's photos."""
    chance = torch.Generator().manual_seed(0)
    pictures = torch.zeros(4, 3, size, size)
    for picture, mode in zip(pictures, ("nearest", "bicubic") * 2, strict=True):
        for cells in (2, 7, 28):
            color, grey = (torch.randn(1, n, cells, cells, generator=chance) for n in (3, 1))
            picture += functional.interpolate(0.3 * color + 0.4 * grey, size, mode=mode)[0]
    return pictures.clamp(-1, 1)
