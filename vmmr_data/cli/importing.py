"""`import` and `forget`: photos come in, and go for good."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    JsonFlag,
    WorkersFlag,
    WorkspaceFlag,
    printable,
    show,
)
from vmmr_data.core.errors import UsageError, VmmrError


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


def forget(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME...",
            help="A site's address or host, an imported folder or table, or a listing.",
        ),
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    undo: Annotated[
        bool,
        typer.Option("--undo", help="Let crawls and imports take it again. No file comes back."),
    ] = False,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Remove a site, folder, table or listing for good, with its copies in datasets and exports."""
    from vmmr_data.curation import forget as stage

    if undo and dry_run:
        raise UsageError("--undo and --dry-run cannot be used together")
    if undo:
        show(stage.allow_again(workspace, *names), as_json)
    elif dry_run:
        show(stage.plan_forget(workspace, *names), as_json)
    else:
        if not yes:
            typer.echo(printable(str(stage.plan_forget(workspace, *names))), err=True)
            _confirm()
        show(stage.forget(workspace, *names), as_json)


def _confirm() -> None:
    typer.echo("Remove them for good? [y/N] ", err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise VmmrError("nothing was removed; answer y, or pass --yes")
