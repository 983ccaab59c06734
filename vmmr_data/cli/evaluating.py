"""`evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from vmmr_data.augment.options import ClassKind
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    AddressFlag,
    DeviceFlag,
    EngineFlag,
    JsonFlag,
    NameArgument,
    WorkersFlag,
    WorkspaceFlag,
    flag,
    show,
)
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.options import TrainOptions


def evaluate(
    name: NameArgument,
    photos: Annotated[
        Path | None, flag("A folder or table of labelled photos to score.", "the dataset's")
    ] = None,
    split: Annotated[
        Literal["train", "val", "test"], typer.Option(help="The split to score.")
    ] = "test",
    against: Annotated[
        str | None, flag("A model to compare it with, such as NAME.previous.")
    ] = None,
    by: Annotated[ClassKind | None, flag("Score coarser classes.", "the finest possible")] = None,
    crop: Annotated[bool, typer.Option(help="Crop --photos to their vehicle.")] = True,
    keep_seen: Annotated[
        bool, typer.Option("--keep-seen", help="Also score cars that a model trained on.")
    ] = False,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Score a model on cars that it never saw, or compare it with another."""
    from vmmr_data.training.evaluation import stage

    options = Workspace(workspace).options(TrainOptions, device=device, workers=workers)
    evaluation = stage.evaluate(
        Workspace(workspace, engine, address),
        name,
        options,
        split,
        photos=photos,
        against=against,
        by=by,
        crop=crop,
        keep_seen=keep_seen,
    )
    show(evaluation, as_json)
