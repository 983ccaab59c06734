"""PyTorch modules as ONNX graphs, and their int8 versions for the CPU."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vmmr_data.core.weights import compiled_models_folder

if TYPE_CHECKING:
    import onnx
    import torch

INPUT = "pixels"


def onnx_graph(
    module: "torch.nn.Module", example: "torch.Tensor", outputs: Sequence[str], batches: bool
) -> "onnx.ModelProto":
    """With `batches` the first axis takes any size; the example must then hold two or more."""
    import torch

    shapes = ({0: torch.export.Dim("photos")},) if batches else None
    with _quietly():
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=[INPUT],
            output_names=list(outputs),
            dynamic_shapes=shapes,
            verbose=False,
        )
    assert program
    graph: onnx.ModelProto = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, with this machine's paths
    return graph


def int8_graph(name: str, build: Callable[[], "onnx.ModelProto"], **choices: Any) -> Path:
    """The graph with int8 matrix products, made once for each user and `name`.

    Activations are scaled anew on each run. `choices` go to ONNX Runtime's `quantize_dynamic`.
    """
    path = compiled_models_folder() / f"{name}.onnx"
    if path.exists():
        return path
    from filelock import FileLock
    from onnxruntime.quantization import quantize_dynamic

    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            graph, partial = build(), path.with_suffix(".part")
            del graph.graph.value_info[:]  # the quantizer transposes weights under their old names
            # Without VNNI, sums of full 8-bit products overflow, so weights keep to 7 bits.
            usual = {"op_types_to_quantize": ["MatMul"], "per_channel": True, "reduce_range": True}
            with _quietly():
                quantize_dynamic(graph, partial, **usual | choices)
            partial.replace(path)
    return path


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantizer warn of their own internals, which no user can act on."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
