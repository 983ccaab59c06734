"""`import` and `forget`: photos come in, and go for good."""

from pathlib import Path
from typing import Annotated

import typer

from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkersFlag, WorkspaceFlag, show


def import_(
    path: Annotated[Path, typer.Argument(help="A folder tree, a published set or a table.")],
    as_is: Annotated[
        bool | None,
        typer.Option(
            "--as-is/--no-as-is",
            help="For a published benchmark: keep every readable photo, its exact names and its "
            "given split.",
            show_default=False,
        ),
    ] = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Copy in photos from folders, a published set, or a table of paths or addresses."""
    from vmmr_data.core.workspace import Workspace
    from vmmr_data.curation.importing.options import ImportOptions
    from vmmr_data.curation.importing.stage import import_photos

    space = Workspace(workspace)
    options = space.options(ImportOptions, as_is=as_is, workers=workers)
    show(import_photos(space, path, options), as_json)
