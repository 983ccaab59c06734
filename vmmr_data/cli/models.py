"""`train`, `evaluate` and `predict`."""

from dataclasses import asdict
from typing import Annotated, Literal

import typer

import vmmr_data
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    DeviceFlag,
    JsonFlag,
    NameArgument,
    WorkersFlag,
    WorkspaceFlag,
    flag,
    show,
    show_json_lines,
)
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.options import Recipe, TrainOptions

_USUAL = TrainOptions()


def train(
    name: NameArgument,
    recipe: Annotated[Recipe | None, flag("How to fit the model.", _USUAL.recipe)] = None,
    backbone: Annotated[
        str | None, flag("A SigLIP model's hub name, or its folder.", _USUAL.backbone)
    ] = None,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Fit a model on the dataset of that name. It needs no GPU."""
    options = Workspace(workspace).options(
        TrainOptions, recipe=recipe, backbone=backbone, device=device, workers=workers
    )
    show(vmmr_data.train(workspace, name, options), as_json)


def evaluate(
    name: NameArgument,
    split: Annotated[
        Literal["train", "val", "test"], typer.Option(help="The photos to score.")
    ] = "test",
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Score a model on cars that it never saw."""
    options = Workspace(workspace).options(TrainOptions, device=device, workers=workers)
    show(vmmr_data.evaluate(workspace, name, options, split), as_json)


def predict(
    name: NameArgument,
    paths: Annotated[list[str], typer.Argument(help="Photos, or folders of them.")],
    crop: Annotated[
        bool, typer.Option(help="Look at the main vehicle, not the whole photo.")
    ] = True,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Name the vehicle in each photo. Prints a JSON line a photo, with or without --json."""
    options = Workspace(workspace).options(TrainOptions, device=device, workers=workers)
    errors = []
    for prediction in vmmr_data.predict(workspace, name, paths, options, crop):
        show_json_lines([asdict(prediction)])
        if prediction.error:
            errors.append(prediction.error)
    if errors:
        more = f" (and {counted(len(errors) - 1, 'more photo')})" if errors[1:] else ""
        raise VmmrError(errors[0] + more)
