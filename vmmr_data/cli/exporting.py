"""`export`."""

from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkspaceFlag, show


def export(
    name: Annotated[str, typer.Argument(help="The name of the dataset or model.")] = "cars",
    *,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            "-f",
            help="imagefolder, huggingface (or hf), webdataset, yolo, coco or csv. "
            "For the model: onnx.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A new or empty folder, or an earlier export.",
            show_default="exports/NAME-FORMAT in the workspace",
        ),
    ] = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Write a dataset in another format, with a dataset card, or a model as ONNX."""
    if format.lower() == "onnx":
        show(vmmr_data.export_onnx(workspace, name, out), as_json)
    else:
        show(vmmr_data.export(workspace, name, format, out), as_json)
