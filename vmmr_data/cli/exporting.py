"""`export`."""

from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkspaceFlag, show


def export(
    name: Annotated[str, typer.Argument(help="The name of the dataset.")] = "cars",
    *,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            "-f",
            help="imagefolder, huggingface (or hf), webdataset, yolo, coco or csv.",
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
    """Write a dataset in another format, with a dataset card."""
    show(vmmr_data.export(workspace, name, format, out), as_json)
