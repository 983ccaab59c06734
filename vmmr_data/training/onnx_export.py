"""A model as one ONNX graph, from a picture's bytes to calibrated probabilities."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import write_atomic
from vmmr_data.core.progress import counted, disk_size
from vmmr_data.core.quantized import INPUT, onnx_graph
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.backbones import open_session
from vmmr_data.training.recognizer import Recognizer

_TOLERANCE = 1e-3  # of a probability, and of other outputs as a share of their size
_KEY = "vmmr"


@dataclass(frozen=True)
class OnnxSummary:
    path: Path
    labels: Path
    classes: int
    bytes: int
    difference: float  # the largest between ONNX Runtime's probabilities and PyTorch's

    def __str__(self) -> str:
        return (
            f"Wrote {self.path} ({counted(self.classes, 'class')}, {disk_size(self.bytes)})\n"
            f"Its probabilities differ from PyTorch's by at most {self.difference:.1g}.\n"
            f"Labels and preprocessing are in its metadata, and in {self.labels.name}."
        )


def export_onnx(workspace: PathLike, name: str, out: PathLike | None = None) -> OnnxSummary:
    """Write `models/<name>` to `out`: a `.onnx` file, or a folder for `model.onnx`."""
    workspace = Workspace(workspace)
    path = workspace.root / "exports" / f"{name}-onnx" if out is None else Path(out).expanduser()
    if path.suffix != ".onnx":
        require(not path.is_file(), f"{path} is a file; --out takes a folder or a .onnx name")
        path /= "model.onnx"
    labels = path.with_suffix(".labels.json")
    require(
        not path.exists() or labels.exists(), f"{path} is not an earlier export; use another --out"
    )
    recognizer = Recognizer(workspace.model(name), "cpu")
    graph, difference = checked_graph(recognizer)
    write_atomic(labels, _description(recognizer).encode())
    write_atomic(path, graph)
    return OnnxSummary(path, labels, len(recognizer.model.classes), len(graph), difference)


def checked_graph(recognizer: Recognizer) -> tuple[bytes, float]:
    """The graph, once it agrees with PyTorch on a batch of another size than it was traced with."""
    module, chance = recognizer.module(), torch.Generator().manual_seed(0)
    blotches = torch.rand(3, 3, 12, 12, generator=chance) * 255
    pixels = torch.nn.functional.interpolate(blotches, recognizer.size, mode="bilinear")
    pixels = pixels.permute(0, 2, 3, 1).byte().contiguous()
    with torch.no_grad():
        expected = {name: output.numpy() for name, output in module(pixels).items()}
    try:
        proto = onnx_graph(module, pixels[:2], list(expected), batches=True)
    except torch.onnx.OnnxExporterError as error:
        backbone = recognizer.model.settings.backbone
        raise VmmrError(f"PyTorch cannot write {backbone} as ONNX") from error
    proto.metadata_props.add(key=_KEY, value=_description(recognizer))
    graph = proto.SerializeToString()
    outputs = open_session(graph, []).run(list(expected), {INPUT: pixels.numpy()})
    differences = {
        name: float(np.abs(output - own).max() / max(np.abs(own).max(), 1))
        for output, (name, own) in zip(outputs, expected.items(), strict=True)
    }
    if not (worst := max(differences.values())) <= _TOLERANCE:
        raise VmmrError(f"the ONNX graph differs from PyTorch by {worst:.2g}, so none was written")
    return graph, differences["probabilities"]


def _description(recognizer: Recognizer) -> str:
    model = recognizer.model
    about = {
        "input": {"name": INPUT, "type": "uint8", "shape": ["photos", model.size, model.size, 3]},
        "preprocessing": model.preprocessing,
        "size": model.size,
        "crop_margin": model.crop_margin,
        "classes": [{"name": name, **labels} for name, labels in model.classes.items()],
        "colors": model.colors,
        **{key: own for key, own in asdict(model.calibration).items() if key.endswith("_floor")},
    }
    return json.dumps(about, indent=2)
