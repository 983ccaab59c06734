"""`review`."""

import json
from typing import Annotated

import typer

from vmmr_data.cli.common import DEFAULT_WORKSPACE, WorkspaceFlag
from vmmr_data.core.progress import counted, log


def review(
    port: Annotated[
        int, typer.Option(help="The port on 127.0.0.1.", show_default="any free one")
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not start a browser.")] = False,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the address as one line of JSON.")
    ] = False,
) -> None:
    """Open a local page for the decisions that need a person. Ctrl-C ends it."""
    from vmmr_data.labeling.review.stage import review

    page = review(workspace, port=port, open_browser=not no_open)
    try:
        address = {"url": page.url, "port": page.port, "token": page.token}
        print(json.dumps(address) if as_json else f"Review at {page.url}", flush=True)
        log.info("Every decision is saved at once. Press Ctrl-C when you are done.")
        page.wait()
    finally:
        page.close()
        log.info("Saved %s.", counted(page.saved, "decision"))
