"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkspaceFlag, flag, show


def report(
    name: Annotated[
        str | None, typer.Argument(help="The name of the dataset.", show_default="the newest")
    ] = None,
    against: Annotated[str | None, flag("A dataset to compare it with.", "NAME.previous")] = None,
    out: Annotated[Path | None, flag("The file to write.", "report.html in the workspace")] = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML page about the workspace and a dataset."""
    show(vmmr_data.report(workspace, name, against, out), as_json)
