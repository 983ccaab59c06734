"""`query`: show which vehicles a description asks for."""

import sys
from typing import Annotated

import typer

from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkspaceFlag, show
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.workspace import Workspace


def query(
    text: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="A phrase or a whole report; - reads standard input."),
    ],
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Turn a description into the makes, models, years and colors to look for."""
    from vmmr_data.searching.query import query as read_query

    show(read_query(given_text(" ".join(text)), Workspace(workspace).names), as_json)


def given_text(argument: str) -> str:
    """The argument, or for "-" as much of standard input as `query` needs to see."""
    from vmmr_data.searching.query import MAX_CHARACTERS

    if argument != "-":
        return argument
    try:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict")  # type: ignore[union-attr]
        return str(sys.stdin.read(MAX_CHARACTERS + 1))
    except UnicodeDecodeError as error:
        raise VmmrError("standard input is not UTF-8 text; save the report as UTF-8") from error
