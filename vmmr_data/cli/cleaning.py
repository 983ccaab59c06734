"""`clean`, `fit-views` and `crop`."""

from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    AddressFlag,
    DeviceFlag,
    EngineFlag,
    JsonFlag,
    WorkersFlag,
    WorkspaceFlag,
    flag,
    show,
)
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.options import BackboneName, CleanOptions, Device
from vmmr_data.curation.cropping.options import CropOptions

_USUAL = CleanOptions()

BackboneFlag = Annotated[
    BackboneName | None, flag("The features that views are judged by.", _USUAL.backbone)
]


def clean(
    min_side: Annotated[int | None, flag("Least width and height.", _USUAL.min_side)] = None,
    max_aspect: Annotated[
        float | None, flag("Greatest ratio of the longer side to the shorter.", _USUAL.max_aspect)
    ] = None,
    min_contrast: Annotated[
        float | None, flag("Below this a picture is blank.", _USUAL.min_contrast)
    ] = None,
    min_highlight: Annotated[
        float | None, flag("The brightest parts must reach this, of 255.", _USUAL.min_highlight)
    ] = None,
    max_shadow: Annotated[
        float | None, flag("The darkest parts must stay under this, of 255.", _USUAL.max_shadow)
    ] = None,
    max_glare: Annotated[
        float | None, flag("Greatest share of pure white.", _USUAL.max_glare)
    ] = None,
    min_sharpness: Annotated[
        float | None, flag("Below this a picture is blurred.", _USUAL.min_sharpness)
    ] = None,
    min_match: Annotated[
        float | None, flag("From this score on, two photos are copies.", _USUAL.min_match)
    ] = None,
    backbone: BackboneFlag = None,
    device: Annotated[Device | None, flag("Where the network runs.", _USUAL.device)] = None,
    workers: WorkersFlag = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Set aside corrupt files, duplicates, interiors, close-ups and poor photos."""
    options = Workspace(workspace).options(
        CleanOptions,
        min_side=min_side,
        max_aspect=max_aspect,
        min_contrast=min_contrast,
        min_highlight=min_highlight,
        max_shadow=max_shadow,
        max_glare=max_glare,
        min_sharpness=min_sharpness,
        min_match=min_match,
        backbone=backbone,
        device=device,
        workers=workers,
    )
    show(vmmr_data.clean(Workspace(workspace, engine, address), options), as_json)


def fit_views(
    examples: Annotated[
        Path | None,
        typer.Argument(help="A folder with any of the folders exterior, interior and detail."),
    ] = None,
    backbone: BackboneFlag = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Adapt the view filter to your example photos and your `set --view` corrections."""
    options = Workspace(workspace).options(CleanOptions, backbone=backbone, workers=workers)
    show(vmmr_data.fit_views(workspace, examples, options), as_json)


def crop(
    min_confidence: Annotated[
        float | None,
        flag("Below this the detector is asked; 1 for every photo.", CropOptions.min_confidence),
    ] = None,
    detector: Annotated[
        str | None, flag("A DETR model's hub name, or its folder.", CropOptions.detector)
    ] = None,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Find the main vehicle in each kept photo, and store its box."""
    options = Workspace(workspace).options(
        CropOptions,
        min_confidence=min_confidence,
        detector=detector,
        device=device,
        workers=workers,
    )
    show(vmmr_data.crop(Workspace(workspace, engine, address), options), as_json)
