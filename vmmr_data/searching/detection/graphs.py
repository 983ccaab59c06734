"""Builds DETR's two ONNX graphs straight from its weights, so indexing needs no PyTorch for it.

The backbone is `clean`'s ResNet graph. The transformer takes `tokens` (cells, channels) and their
`positions`, and gives `logits` (queries, classes + 1) and `boxes` (queries, 4; centre and size).
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import cv2
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from vmmr_data.curation.cleaning.backbones import Pixels, open_session
from vmmr_data.curation.cleaning.resnet_graph import Ranges, Weights, build_graph

_BACKBONE = "model.backbone.conv_encoder.model."
_LARGEST_WEIGHT = 63  # see resnet_graph


def backbone_graph(weights: Weights, in_int8: bool) -> bytes:
    own = {k.removeprefix(_BACKBONE): v for k, v in weights.items() if k.startswith(_BACKBONE)}
    return build_graph(own, _ranges(own) if in_int8 else None)


def transformer_graph(weights: Weights, config: Mapping[str, Any], in_int8: bool) -> bytes:
    builder = _Builder(weights, config["encoder_attention_heads"], in_int8)
    builder.detr(config["encoder_layers"], config["decoder_layers"])
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in names]
        for names in (("tokens", "positions"), ("logits", "boxes"))
    )
    graph = helper.make_graph(builder.nodes, "detr", inputs, outputs, builder.constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    serialized: bytes = model.SerializeToString()
    return serialized


def _ranges(weights: Weights) -> Ranges:
    session = open_session(build_graph(weights, None, expose_activations=True), [])
    names = [output.name for output in session.get_outputs()][1:]
    extremes = np.array(
        [
            [(each.min(), each.max()) for each in session.run(names, {"pixels": pixels[None]})]
            for pixels in _calibration_pictures()
        ]
    )
    lows, highs = extremes[..., 0].min(0).clip(max=0), extremes[..., 1].max(0)
    return {name: (float(a), float(b)) for name, a, b in zip(names, lows, highs, strict=True)}


def _calibration_pictures() -> Iterator[Pixels]:
    """Heaps of shapes of all sizes, which excite a network as photos do. With these the int8
    grid depends on nobody's footage, and suits any DETR."""
    random = np.random.default_rng(0)
    for shapes in (30, 100, 300, 1000):
        pixels = np.full((224, 320, 3), 114, np.uint8)
        for size in sorted(np.exp(random.uniform(1, 4.5, shapes)), reverse=True):
            outline = random.uniform(0, (320, 224)) + random.uniform(-size, size, (6, 2))
            color = (random.uniform(0, 255) + random.normal(0, 35, 3)).clip(0, 255).tolist()
            cv2.fillConvexPoly(pixels, cv2.convexHull(outline.astype(np.int32)), color, cv2.LINE_AA)
        yield pixels


class _Builder:
    def __init__(self, weights: Weights, heads: int, in_int8: bool) -> None:
        self._weights, self._heads, self._in_int8 = weights, heads, in_int8
        self._queries = weights["model.query_position_embeddings.weight"]
        self._names = (f"t{number}" for number in itertools.count())
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def detr(self, encoder_layers: int, decoder_layers: int) -> None:
        scene = self._linear("tokens", "model.input_projection")
        for layer in (f"model.encoder.layers.{at}" for at in range(encoder_layers)):
            placed = self._node("Add", scene, "positions")
            scene = self._attend(scene, placed, placed, scene, f"{layer}.self_attn")
            scene = self._feed_forward(scene, layer)
        keys = self._node("Add", scene, "positions")
        queries, x = self._constant(self._queries), self._constant(np.zeros_like(self._queries))
        for layer in (f"model.decoder.layers.{at}" for at in range(decoder_layers)):
            placed = self._node("Add", x, queries)
            x = self._attend(x, placed, placed, x, f"{layer}.self_attn")
            x = self._attend(x, self._node("Add", x, queries), keys, scene, f"{layer}.encoder_attn")
            x = self._feed_forward(x, layer)
        x = self._normalize(x, "model.decoder.layernorm")
        logits = self._linear(x, "class_labels_classifier")
        for at in (0, 1):
            x = self._node("Relu", self._linear(x, f"bbox_predictor.layers.{at}"))
        boxes = self._linear(x, "bbox_predictor.layers.2")
        self.nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        self.nodes.append(helper.make_node("Sigmoid", [boxes], ["boxes"]))

    def _attend(self, x: str, queries: str, keys: str, values: str, name: str) -> str:
        def by_head(source: str, part: str, order: list[int]) -> str:
            shape = self._constant(np.array([0, self._heads, -1], np.int64))
            split = self._node("Reshape", self._linear(source, f"{name}.{part}_proj"), shape)
            return self._node("Transpose", split, perm=order)

        scale = self._constant(np.array((self._queries.shape[1] / self._heads) ** -0.5, np.float32))
        scaled = self._node("Mul", by_head(queries, "q", [1, 0, 2]), scale)
        shares = self._node("Softmax", self._node("MatMul", scaled, by_head(keys, "k", [1, 2, 0])))
        mixed = self._node("MatMul", shares, by_head(values, "v", [1, 0, 2]))
        mixed = self._node("Transpose", mixed, perm=[1, 0, 2])
        joined = self._node("Reshape", mixed, self._constant(np.array([0, -1], np.int64)))
        added = self._node("Add", x, self._linear(joined, f"{name}.out_proj"))
        return self._normalize(added, f"{name}_layer_norm")

    def _feed_forward(self, x: str, layer: str) -> str:
        wide = self._node("Relu", self._linear(x, f"{layer}.fc1", self._in_int8))
        added = self._node("Add", x, self._linear(wide, f"{layer}.fc2", self._in_int8))
        return self._normalize(added, f"{layer}.final_layer_norm")

    def _normalize(self, x: str, name: str) -> str:
        parts = (self._constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self._node("LayerNormalization", x, *parts)

    def _linear(self, x: str, name: str, in_int8: bool = False) -> str:
        bias = self._weights[f"{name}.bias"]
        matrix = self._weights[f"{name}.weight"].reshape(len(bias), -1).T
        if not in_int8:
            return self._node("Gemm", x, self._constant(matrix), self._constant(bias))
        steps = np.abs(matrix).max(axis=0).clip(1e-8) / _LARGEST_WEIGHT
        integers, step, zero = itertools.islice(self._names, 3)
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [x], [integers, step, zero]))
        rounded = self._constant((matrix / steps).round().astype(np.int8))
        product = self._node("MatMulInteger", integers, rounded, zero)
        product = self._node("Cast", product, to=TensorProto.FLOAT)
        product = self._node("Mul", product, self._node("Mul", step, self._constant(steps)))
        return self._node("Add", product, self._constant(bias))

    def _constant(self, values: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(values, next(self._names)))
        return str(self.constants[-1].name)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [next(self._names)], **attributes))
        return str(self.nodes[-1].output[0])
