"""Where a network looked: Grad-CAM, guided backpropagation and WMHBP's mask."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from vmmr_data.training.framing import Pixels
from vmmr_data.training.heads import Floats
from vmmr_data.training.networks.bilinear import pooled_layers, weighted_mask
from vmmr_data.training.networks.finished import Finished
from vmmr_data.training.networks.trunks import tapped

_RECTIFIERS = ("relu", "gelu", "silu", "swish", "mish")


def grad_cam(maps: Tensor, gradients: Tensor) -> Tensor:
    """Selvaraju et al. (2017), equations 1 and 2, for (channels, rows, columns)."""
    return (gradients.mean((1, 2), keepdim=True) * maps).sum(0).relu()


def heatmaps(module: Finished, image: Pixels) -> tuple[Floats, dict[str, Floats]]:
    """The probabilities, and by method a grid from 0 to 1 of what speaks for the likeliest."""
    body: Any = module.body
    pixels = torch.tensor(image[None], device=next(module.parameters()).device).float()
    pixels.requires_grad_()
    masked = getattr(getattr(body, "pooling", None), "mask", False)
    layers = _last_layers(body)
    with tapped(layers) as maps, tapped(pooled_layers(body.trunk) if masked else []) as pooled:
        logits = module.raw(pixels)["logits"][0]
    best, probabilities = int(logits.argmax()), logits.detach().softmax(0).cpu().numpy()
    # What all classes share says nothing of this one.
    gradients = torch.autograd.grad(logits[best] - logits.mean(), maps)
    # A class token leaves the last block's patches with no say, so the block before it speaks.
    last = -1 if _grid(gradients[-1], body).any() else 0
    found = {"grad-cam": grad_cam(_grid(maps[last], body), _grid(gradients[last], body))}
    with _guided(module):
        logits = module.raw(pixels)["logits"][0]
        [slopes] = torch.autograd.grad(logits[best] - logits.mean(), pixels)
    found["guided"] = slopes[0].abs().amax(-1)
    if masked:
        found["mask"] = weighted_mask(pooled)[0, 0]
    return probabilities, {name: _to_one(grid.detach().cpu()) for name, grid in found.items()}


def _last_layers(body: Any) -> list[nn.Module]:
    if hasattr(body, "trunk"):
        return list(body.trunk.block_ends()[-2:])
    return [body.body.post_layernorm]


def _grid(output: Tensor, body: Any) -> Tensor:
    """(channels, rows, columns), whichever way the backbone lays them out."""
    backbone = body.trunk.body if hasattr(body, "trunk") else None
    if output.ndim == 3:
        patches = output[0, getattr(backbone, "num_prefix_tokens", 0) :]
        return patches.T.unflatten(1, (round(len(patches) ** 0.5), -1))  # type: ignore[no-untyped-call,no-any-return]
    channels_last = getattr(backbone, "output_fmt", "") == "NHWC"
    return output[0].permute(2, 0, 1) if channels_last else output[0]


@contextmanager
def _guided(module: nn.Module) -> Iterator[None]:
    """Springenberg et al. (2015): only positive gradients pass back through a rectifier."""

    def guide(_: nn.Module, __: object, output: Tensor) -> None:
        output.register_hook(torch.relu)  # type: ignore[no-untyped-call]

    hooks = [
        own.register_forward_hook(guide)
        for own in module.modules()
        if any(kind in type(own).__name__.lower() for kind in _RECTIFIERS)
    ]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()


def _to_one(grid: Tensor) -> Floats:
    """A few extreme pixels must not leave the rest dark."""
    top = grid.quantile(0.995).clamp_min(1e-30)
    scaled: Floats = (grid / top).clamp(0, 1).numpy()
    return scaled
