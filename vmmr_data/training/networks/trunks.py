"""Any timm backbone, from RGB bytes to one vector a photo."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.weights import model_folder
from vmmr_data.training.networks.cbam import CBAM
from vmmr_data.training.recipes import Recipe

_FILES = ("config.json", "model.safetensors")


class Trunk(nn.Module):
    """`blueprint` is what it takes to build this backbone again, with no hub."""

    mean: Tensor
    spread: Tensor

    def __init__(self, blueprint: dict[str, Any], recipe: Recipe, weights: Path | None) -> None:
        super().__init__()
        self.blueprint = blueprint
        source = f"local-dir:{weights}" if weights else blueprint["architecture"]
        try:
            self.body: Any = timm.create_model(
                source, pretrained=bool(weights), num_classes=0, **blueprint["arguments"]
            )
        except Exception as error:
            raise VmmrError(f"cannot load {recipe.backbone} as a timm model: {error}") from error
        if isinstance(self.body, timm.models.VGG) and not recipe.vgg_dense:
            self.body.set_submodule("pre_logits", nn.Identity())
        if isinstance(self.body, timm.models.ResNet) and weights and recipe.stages:
            _shrink_filters(self.body)
        _unstride_thin_layers(self.body)
        if recipe.cbam:
            for block in self.resnet_blocks("CBAM", "layer1", "layer2", "layer3", "layer4"):
                last = block.conv3 if hasattr(block, "conv3") else block.conv2
                block.se = CBAM(last.out_channels)
        for name in ("mean", "spread"):
            self.register_buffer(name, torch.tensor(blueprint[name]) * 255, persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """`pixels`: (photos, height, width, 3), from 0 to 255."""
        scaled = ((pixels - self.mean) / self.spread).permute(0, 3, 1, 2)
        vectors: Tensor = self.body.forward_head(self.body.forward_features(scaled), True)
        return vectors

    def resnet_blocks(self, purpose: str, *layers: str) -> list[Any]:
        if not isinstance(self.body, timm.models.ResNet):
            raise VmmrError(f"{purpose} needs a ResNet, not {self.blueprint['architecture']}")
        return [block for layer in layers for block in getattr(self.body, layer)]

    def block_ends(self) -> list[nn.Module]:
        """The last module of each block, as timm divides the backbone."""
        if not (parts := getattr(self.body, "feature_info", None)):
            raise VmmrError(f"timm does not divide {self.blueprint['architecture']} into blocks")
        return [self.body.get_submodule(part["module"]) for part in parts]

    def learn_last(self, blocks: int | None) -> None:
        """Freeze all but the last `blocks`, and CBAM, which has no pretrained weights."""
        self.body.requires_grad_(blocks is None)
        if blocks:
            for module in self._last_blocks(blocks):
                module.requires_grad_(True)
        for module in self.modules():
            if isinstance(module, CBAM):
                module.requires_grad_(True)

    def _last_blocks(self, blocks: int) -> list[nn.Module]:
        modules = list(self.body.modules())
        ends = [modules.index([*end.modules()][-1]) + 1 for end in self.block_ends()]
        # VGG's last pooling counts as a block for timm, and has nothing to learn.
        starts = [
            start
            for start, stop in zip([0, *ends], ends, strict=False)
            if any(list(module.parameters(recurse=False)) for module in modules[start:stop])
        ]
        return modules[starts[-blocks:][0] :]

    def train(self, mode: bool = True) -> "Trunk":
        """A frozen normalization keeps its statistics too."""
        super().train(mode)
        for module in self.body.modules():
            own = list(module.parameters(recurse=False))
            if own and not own[0].requires_grad:
                module.training = False
        return self


def _unstride_thin_layers(body: nn.Module) -> None:
    """Skip pixels before a strided 1×1 convolution of few channels, as in RepVGG's stem.

    The result is the same, but oneDNN's own backward pass for it crashes the process on AVX-512.
    """
    for conv in body.modules():
        if isinstance(conv, nn.Conv2d) and conv.in_channels < 16:
            shape = conv.kernel_size, conv.stride, conv.padding
            if shape == ((1, 1), (2, 2), (0, 0)):
                conv.stride = (1, 1)
                conv.register_forward_pre_hook(lambda _, inputs: inputs[0][..., ::2, ::2])


@torch.no_grad()
def _shrink_filters(resnet: nn.Module) -> None:
    """Bring filters down to length 1, and let the normalization after each make up for it.

    The outputs stay the same. But timm's newer ResNets have filters twelve times as long as those
    that the papers started from, and would learn 150 times more slowly at the papers' rates.
    """
    layers = [layer for layer in resnet.modules() if not list(layer.children())]
    for conv, norm in pairwise(layers):
        if type(conv) is nn.Conv2d and type(norm) is nn.BatchNorm2d and conv.bias is None:
            assert norm.running_mean is not None and norm.running_var is not None
            scale = 1 / max(float(conv.weight.flatten(1).norm(dim=1).mean()), 1)
            before = norm.running_var + norm.eps
            conv.weight.mul_(scale)
            norm.running_mean *= scale
            norm.running_var *= scale**2
            norm.weight.mul_(((norm.running_var + norm.eps) / before).sqrt() / scale)


def new_trunk(recipe: Recipe) -> Trunk:
    """With pretrained weights or an error, unless the recipe asks for random ones."""
    if recipe.pretrained:
        folder = model_folder(hub_name(recipe.backbone), _FILES)
        config = json.loads((folder / _FILES[0]).read_bytes())
        if "architecture" not in config:
            raise VmmrError(f"{recipe.backbone} is not a timm model")
        architecture, usual = config["architecture"], config.get("pretrained_cfg", config)
        arguments = config.get("model_args", {})
    else:
        folder, arguments = None, {}
        architecture = Path(recipe.backbone).name.partition(".")[0]
        if not timm.is_model(architecture):
            raise VmmrError(f"timm has no model named {architecture}")
        usual = _timm_settings(architecture).to_dict()
    if usual.get("fixed_input_size"):
        arguments["img_size"] = recipe.size
    blueprint = {"architecture": architecture, "arguments": arguments}
    return Trunk({**blueprint, "mean": usual["mean"], "spread": usual["std"]}, recipe, folder)


def hub_name(backbone: str) -> str:
    """`resnet18` stands for the weights that timm would take, `timm/resnet18.a1_in1k`."""
    name = backbone.removeprefix("hf-hub:").removeprefix("hf_hub:")
    if "/" in name:
        return name
    if not timm.is_model(name):
        raise VmmrError(f"{name} is neither a folder nor the name of a timm model")
    if "." in name:
        return f"timm/{name}"
    if not (hub := _timm_settings(name).hf_hub_id):
        raise VmmrError(f"timm has no pretrained {name}; --no-pretrained starts from nothing")
    return str(hub)


def _timm_settings(architecture: str) -> Any:
    return timm.models.get_pretrained_cfg(architecture) or timm.models.PretrainedCfg()


@contextmanager
def tapped(modules: Sequence[nn.Module]) -> Iterator[list[Tensor]]:
    """A list that collects what these modules give, in the order in which they run."""
    outputs: list[Tensor] = []
    hooks = [m.register_forward_hook(lambda _, __, out: outputs.append(out)) for m in modules]
    try:
        yield outputs
    finally:
        for hook in hooks:
            hook.remove()
