"""Builds MobileNetV3-Large's ONNX graph straight from timm's weights, so `label` needs no PyTorch.

Input: `pixels`, uint8 RGB of shape (1, height, width, 3). Outputs: the maps at strides 8, 16
and 32. The layers after them tell ImageNet's classes apart, and have forgotten the paint.
"""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vmmr_data.curation.cleaning.backbones import IMAGENET_MEAN, IMAGENET_SPREAD, Floats

_BATCH_NORM_EPSILON = 1e-5
# Table 1 of "Searching for MobileNetV3": each stage's blocks, first stride and activation.
_STAGES = {
    1: (2, 2, "Relu"),
    2: (3, 2, "Relu"),
    3: (4, 2, "HardSwish"),
    4: (2, 1, "HardSwish"),
    5: (1, 2, "HardSwish"),
}
_OUTPUTS = {2: "fine", 4: "middle", 5: "coarse"}


def build_graph(weights: Mapping[str, Floats], size: tuple[int, int]) -> bytes:
    builder = _Builder(weights)
    builder.mobilenet()
    shape = [1, size[1], size[0], 3]
    graph = helper.make_graph(
        builder.nodes,
        "mobilenetv3",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, shape)],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in _OUTPUTS.values()],
        builder.constants,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    serialized: bytes = model.SerializeToString()
    return serialized


class _Builder:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def mobilenet(self) -> None:
        x = self._node("Transpose", "pixels", perm=[0, 3, 1, 2])
        x = self._node("Cast", x, to=TensorProto.FLOAT)
        x = self._node("Sub", x, IMAGENET_MEAN[:, None, None])
        x = self._node("Div", x, IMAGENET_SPREAD[:, None, None])
        x = self._activate("HardSwish", self._conv(x, "conv_stem", "bn1", stride=2))
        y = self._node("Relu", self._conv(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1"))
        x = self._node("Add", self._conv(y, "blocks.0.0.conv_pw", "blocks.0.0.bn2"), x)
        for stage, (blocks, stride, activation) in _STAGES.items():
            x = self._block(x, f"blocks.{stage}.0", stride, activation)
            for index in range(1, blocks):
                x = self._node("Add", self._block(x, f"blocks.{stage}.{index}", 1, activation), x)
            if stage in _OUTPUTS:
                self.nodes.append(helper.make_node("Identity", [x], [_OUTPUTS[stage]]))

    def _block(self, x: str, block: str, stride: int, activation: str) -> str:
        x = self._activate(activation, self._conv(x, f"{block}.conv_pw", f"{block}.bn1"))
        x = self._activate(activation, self._conv(x, f"{block}.conv_dw", f"{block}.bn2", stride))
        if f"{block}.se.conv_reduce.weight" in self.weights:
            gate = self._node("GlobalAveragePool", x)
            for conv, kind in (("conv_reduce", "Relu"), ("conv_expand", "HardSigmoid")):
                parts = (self.weights[f"{block}.se.{conv}.{part}"] for part in ("weight", "bias"))
                gate = self._activate(kind, self._node("Conv", gate, *parts))
            x = self._node("Mul", x, gate)
        return self._conv(x, f"{block}.conv_pwl", f"{block}.bn3")

    def _activate(self, kind: str, x: str) -> str:
        if kind == "Relu":
            return self._node("Relu", x)
        gate = self._node("HardSigmoid", x, alpha=1 / 6, beta=0.5)
        return self._node("Mul", x, gate) if kind == "HardSwish" else gate

    def _conv(self, x: str, conv: str, norm: str, stride: int = 1) -> str:
        """A convolution with its batch normalisation folded in."""
        variance = self.weights[f"{norm}.running_var"] + _BATCH_NORM_EPSILON
        gain = self.weights[f"{norm}.weight"] / np.sqrt(variance)
        kernel = self.weights[f"{conv}.weight"] * gain[:, None, None, None]
        bias = self.weights[f"{norm}.bias"] - self.weights[f"{norm}.running_mean"] * gain
        group = len(kernel) if conv.endswith("_dw") else 1
        padding = [kernel.shape[-1] // 2] * 4
        return self._node("Conv", x, kernel, bias, strides=[stride] * 2, pads=padding, group=group)

    def _node(self, operator: str, *inputs: str | Floats, **attributes: float | list[int]) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        node = helper.make_node(operator, names, [f"node{len(self.nodes)}"])
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return str(node.output[0])

    def _constant(self, values: Floats) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(values, name))
        return name
