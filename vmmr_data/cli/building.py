"""`build` and `demo`."""

from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    AddressFlag,
    EngineFlag,
    JsonFlag,
    WorkspaceFlag,
    flag,
    show,
)
from vmmr_data.cli.datasets import ByFlag, MinPhotosFlag, SeedFlag, TargetFlag
from vmmr_data.core.workspace import Workspace

NameFlag = Annotated[str, typer.Option(help="The name of the dataset and its model.")]


def build(
    sources: Annotated[list[str], typer.Argument(help="Addresses of sites, folders or tables.")],
    name: NameFlag = "cars",
    by: ByFlag = None,
    target: TargetFlag = None,
    min_photos: MinPhotosFlag = None,
    seed: SeedFlag = None,
    delay: Annotated[float | None, flag("Least seconds between requests to a site.")] = None,
    max_listings: Annotated[int | None, flag("Stop the crawl after this many listings.")] = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Run the whole chain: from sites or folders to a dataset and a scored model."""
    options = vmmr_data.BuildOptions(
        name=name,
        crawl=Workspace(workspace).options(
            vmmr_data.CrawlOptions, delay=delay, max_listings=max_listings
        ),
        balance=vmmr_data.balance_options(
            workspace, name, by=by, target=target, min_photos=min_photos, seed=seed
        ),
    )
    show(vmmr_data.build(Workspace(workspace, engine, address), sources, options), as_json)


def demo(
    photos: Annotated[
        Path | None, flag("A table of real photos, as `import` reads it.", "drawn pictures")
    ] = None,
    name: NameFlag = "demo",
    by: ByFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Serve a small dealer site on this machine, and build from it."""
    balance = vmmr_data.balance_options(workspace, name, by=by)
    show(vmmr_data.demo(workspace, photos, vmmr_data.BuildOptions(name, balance=balance)), as_json)
