"""Builds an ONNX graph straight from a timm ResNet's weights, so `clean` never needs PyTorch.

Input: `pixels`, uint8 RGB of shape (1, height, width, 3). Outputs: `features`, the spatial means
of layers 2 to 4, joined, and the maps of the last two. Given activation ranges, the
graph computes in int8.
"""

import itertools
from collections.abc import Mapping

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from vmmr_data.curation.cleaning.backbones import IMAGENET_MEAN, IMAGENET_SPREAD, MAPS

Weights = Mapping[str, NDArray[np.float32]]
Ranges = Mapping[str, tuple[float, float]]

_GREY = 114  # the input's zero point, and so the color of the first convolution's padding
_BATCH_NORM_EPSILON = 1e-5
# Seven bits, because AVX2 sums pairs of 8-bit products in 16 bits and would saturate on eight.
_LARGEST_WEIGHT = 63


def build_graph(weights: Weights, ranges: Ranges | None, expose_activations: bool = False) -> bytes:
    """`expose_activations` adds an output for each tensor that needs a range."""
    builder = _Builder(weights, ranges)
    builder.resnet()
    outputs = ["features", *(builder.activations if expose_activations else MAPS)]
    graph = helper.make_graph(
        builder.nodes,
        "resnet",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [1, "height", "width", 3])],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        builder.constants,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    serialized: bytes = model.SerializeToString()
    return serialized


def _round_keeping_sums(kernel: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round so that each window keeps its sum: on smooth inputs the errors then cancel."""
    exact = kernel.reshape(*kernel.shape[:2], -1)
    rounded = np.floor(exact)
    raises = (exact - rounded).sum(axis=-1, keepdims=True).round()
    rank = (rounded - exact).argsort(axis=-1, kind="stable").argsort(axis=-1, kind="stable")
    result: NDArray[np.float32] = (rounded + (rank < raises)).reshape(kernel.shape)
    return result


class _Builder:
    def __init__(self, weights: Weights, ranges: Ranges | None) -> None:
        self.weights = weights
        self.ranges = ranges
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.activations: list[str] = []
        self._grids: dict[str, tuple[float, int]] = {}  # a tensor's int8 step and zero point

    def resnet(self) -> None:
        x = self._dequantize(self._node("Transpose", "pixels", perm=[0, 3, 1, 2]), 1.0, _GREY)
        x = self._activation("stem", self._node("Relu", self._conv(x, "conv1", "bn1", stride=2)))
        pooled = self._node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        x = self._quantize(pooled, *self._grids[x]) if self.ranges else pooled
        means = []
        for layer in (1, 2, 3, 4):
            for index in itertools.count():
                block = f"layer{layer}.{index}"
                if f"{block}.conv1.weight" not in self.weights:
                    break
                x = self._block(x, block, stride=2 if layer > 1 and index == 0 else 1)
            if f"layer{layer}" in MAPS:
                self.nodes.append(helper.make_node("Identity", [x], [f"layer{layer}"]))
            if layer > 1:
                means.append(self._node("ReduceMean", x, axes=[2, 3], keepdims=0))
        self.nodes.append(helper.make_node("Concat", means, ["features"], axis=1))

    def _block(self, x: str, block: str, stride: int) -> str:
        depth = 3 if f"{block}.conv3.weight" in self.weights else 2
        y = x
        for step in range(1, depth + 1):
            # Basic and bottleneck blocks alike stride in their last convolution but one.
            own_stride = stride if step == depth - 1 else 1
            y = self._conv(y, f"{block}.conv{step}", f"{block}.bn{step}", own_stride)
            y = self._activation(f"{block}.{step}", self._node("Relu", y) if step < depth else y)
        if f"{block}.downsample.0.weight" in self.weights:
            x = self._conv(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = self._activation(f"{block}.shortcut", x)
        return self._activation(block, self._node("Relu", self._node("Add", x, y)))

    def _conv(self, x: str, conv: str, norm: str, stride: int) -> str:
        """A convolution with its batch normalisation folded in."""
        variance = self.weights[f"{norm}.running_var"] + _BATCH_NORM_EPSILON
        gain = self.weights[f"{norm}.weight"] / np.sqrt(variance)
        kernel = self.weights[f"{conv}.weight"] * gain[:, None, None, None]
        bias = self.weights[f"{norm}.bias"] - self.weights[f"{norm}.running_mean"] * gain
        if conv == "conv1":  # and ImageNet's normalisation too
            kernel = kernel / IMAGENET_SPREAD[:, None, None]
            bias = bias + (kernel * (_GREY - IMAGENET_MEAN)[:, None, None]).sum(axis=(1, 2, 3))
        if self.ranges:
            step = np.maximum(np.abs(kernel).max(axis=(1, 2, 3)), 1e-4) / _LARGEST_WEIGHT
            bias_step = step * np.float32(self._grids[x][0])
            parameters = [
                self._integers(
                    _round_keeping_sums(kernel / step[:, None, None, None]), step, np.int8
                ),
                self._integers(bias / bias_step, bias_step, np.int32),
            ]
        else:
            parameters = [self._constant(kernel), self._constant(bias)]
        padding = [kernel.shape[-1] // 2] * 4
        return self._node("Conv", x, *parameters, strides=[stride, stride], pads=padding)

    def _activation(self, name: str, x: str) -> str:
        if self.ranges:
            low, high = self.ranges[name]
            step = (high - low) / 255
            return self._quantize(x, step, round(-low / step))
        self.nodes.append(helper.make_node("Identity", [x], [name]))
        self.activations.append(name)
        return name

    def _quantize(self, x: str, step: float, zero: int) -> str:
        quantized = self._node("QuantizeLinear", x, *self._grid(step, zero))
        return self._dequantize(quantized, step, zero)

    def _dequantize(self, x: str, step: float, zero: int) -> str:
        output = self._node("DequantizeLinear", x, *self._grid(step, zero))
        self._grids[output] = step, zero
        return output

    def _grid(self, step: float, zero: int) -> list[str]:
        return [
            self._constant(np.array(step, np.float32)),
            self._constant(np.array(zero, np.uint8)),
        ]

    def _integers(self, values: NDArray[np.float32], step: NDArray[np.float32], kind: type) -> str:
        parts: list[NDArray[np.generic]] = [values.round().astype(kind), step]
        parts.append(np.zeros(len(step), kind))
        return self._node("DequantizeLinear", *map(self._constant, parts), axis=0)

    def _constant(self, values: NDArray[np.generic]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: int | list[int]) -> str:
        output = f"node{len(self.nodes)}"
        node = helper.make_node(operator, inputs, [output])
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return output
