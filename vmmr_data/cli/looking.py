"""`status`, `list` and `set`: look at a workspace, and correct it."""

from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    JsonFlag,
    WorkersFlag,
    WorkspaceFlag,
    flag,
    printable,
    show,
    show_json_lines,
)

MakeFlag = Annotated[str | None, flag("A make, by any of its names.")]
ModelFlag = Annotated[str | None, flag("A model.")]
ViewFlag = Annotated[str | None, flag("exterior, interior or detail.")]

_ROW = "{:<16}  {:<8}  {:<11}  {:<32}  {}"


def status(
    check: Annotated[
        bool,
        typer.Option("--check", help="Verify every file, and say how to repair."),
    ] = False,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Show what the workspace holds."""
    if not check:
        show(vmmr_data.status(workspace), as_json)
        return
    summary = vmmr_data.check(workspace, workers)
    show(summary, as_json)
    raise typer.Exit(0 if summary.ok else 1)


def list_(
    status: Annotated[str | None, flag("new, kept or rejected.")] = None,
    reason: Annotated[str | None, flag("Why it was rejected, such as duplicate.")] = None,
    view: ViewFlag = None,
    make: MakeFlag = None,
    model: ModelFlag = None,
    year: Annotated[int | None, flag("A year.")] = None,
    listing: Annotated[str | None, flag("A listing's id.")] = None,
    conflicts: Annotated[
        bool, typer.Option("--conflicts", help="Only copies of one photo whose labels disagree.")
    ] = False,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="JSON that adds who decided each field, and why.")
    ] = False,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Print a line for each photo that passes the filters."""
    photos = vmmr_data.list_photos(
        workspace,
        status=status,
        reason=reason,
        view=view,
        make=make,
        model=model,
        year=year,
        listing=listing,
        conflicts=conflicts,
        decisions=decisions,
    )
    if as_json or decisions:
        show_json_lines(photos)
        return
    for number, photo in enumerate(photos):
        if number == 0:
            print(_ROW.format("ID", "STATUS", "REASON", "VEHICLE", "LISTING"))
        vehicle = " ".join(str(photo[key]) for key in ("year", "make", "model") if photo[key])
        cells = photo["id"], photo["status"], photo["reason"] or "", vehicle, photo["listing"]
        print(printable(_ROW.format(*cells)))


def set_(
    ids: Annotated[list[str], typer.Argument(help="Ids of photos or listings, as `list` shows.")],
    make: MakeFlag = None,
    model: ModelFlag = None,
    year: Annotated[str | None, flag("A year.")] = None,
    color: Annotated[str | None, flag("A color, in any main European language.")] = None,
    view: ViewFlag = None,
    status: Annotated[str | None, flag("kept or rejected.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Withdraw earlier corrections.")] = False,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Record your correction for photos or whole listings. No rerun overwrites it."""
    summary = vmmr_data.correct(
        workspace,
        ids,
        make=make,
        model=model,
        year=year,
        color=color,
        view=view,
        status=status,
        reset=reset,
    )
    show(summary, as_json)
