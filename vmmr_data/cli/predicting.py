"""`predict` and `explain`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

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
)
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.options import MIN_CONFIDENCE, TrainOptions

PathsArgument = Annotated[list[str], typer.Argument(help="Photos, or folders of them.")]
CropFlag = Annotated[bool, typer.Option(help="Look at the main vehicle, not the whole photo.")]


def predict(
    name: NameArgument,
    paths: PathsArgument,
    crop: CropFlag = True,
    all_vehicles: Annotated[
        bool, typer.Option("--all-vehicles", help="A line for every vehicle in the photo.")
    ] = False,
    always_answer: Annotated[
        bool, typer.Option("--always-answer", help="Name the likeliest class, however unsure.")
    ] = False,
    min_confidence: Annotated[
        float, typer.Option(help="Below this, back off from year to model to make to unknown.")
    ] = MIN_CONFIDENCE,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Name the vehicle in each photo. Prints a JSON line a photo, with or without --json."""
    options = Workspace(workspace).options(TrainOptions, device=device, workers=workers)
    _show_all(
        vmmr_data.predict(
            *(workspace, name, paths, options, crop),
            all_vehicles=all_vehicles,
            always_answer=always_answer,
            min_confidence=min_confidence,
        )
    )


def explain(
    name: NameArgument,
    paths: PathsArgument,
    crop: CropFlag = True,
    out: Annotated[
        Path | None, flag("The folder for the pictures.", "explanations/NAME in the workspace")
    ] = None,
    device: DeviceFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Draw where the model looks in each photo. Prints a JSON line a photo, with the files."""
    options = Workspace(workspace).options(TrainOptions, device=device)
    _show_all(vmmr_data.explain(workspace, name, paths, options, crop, out=out))


def _show_all(results: Iterable[Any]) -> None:
    """A photo that cannot be read fails the command, but only after the rest."""
    errors = []
    for result in results:
        show(result, as_json=True)
        if result.error:
            errors.append(result.error)
    if errors:
        more = f" (and {counted(len(errors) - 1, 'more photo')})" if errors[1:] else ""
        raise VmmrError(errors[0] + more)
