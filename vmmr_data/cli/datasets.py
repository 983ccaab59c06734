"""`balance`."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.augment.filter_ranges import FILTERS
from vmmr_data.augment.options import BalanceOptions, ClassKind, Preset
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    AddressFlag,
    EngineFlag,
    JsonFlag,
    WorkersFlag,
    WorkspaceFlag,
    flag,
    show,
)
from vmmr_data.core.workspace import Workspace

_USUAL = BalanceOptions()

ByFlag = Annotated[
    ClassKind | None, flag("The classes. model is make + model; year adds the year.", _USUAL.by)
]
TargetFlag = Annotated[
    int | None,
    flag("Training images a class; 0 splits without balancing.", "the median, at most 1,000"),
]
MinPhotosFlag = Annotated[
    int | None, flag("Drop classes with fewer kept photos.", _USUAL.min_photos)
]
SeedFlag = Annotated[int | None, flag("Seeds the splits and the filters.", _USUAL.seed)]


def balance(
    name: Annotated[str, typer.Argument(help="The name of the dataset.")] = "cars",
    by: ByFlag = None,
    make: Annotated[list[str] | None, flag("Only this make; repeatable.")] = None,
    model: Annotated[list[str] | None, flag("Only this model; repeatable.")] = None,
    year: Annotated[str | None, flag("Only these years: 2016, 2014-2018, 2014- or -2018.")] = None,
    color: Annotated[list[str] | None, flag("Only this color; repeatable.")] = None,
    bracket: Annotated[int | None, flag("Years in a generation.", _USUAL.bracket)] = None,
    generations: Annotated[Path | None, flag("A table of make, model, from and to.")] = None,
    enlarge: Annotated[
        bool | None, flag("Keep to the classes of the as-is set, and add other photos to them.")
    ] = None,
    min_photos: MinPhotosFlag = None,
    val: Annotated[float | None, flag("The validation split's share.", _USUAL.val)] = None,
    test: Annotated[float | None, flag("The test split's share.", _USUAL.test)] = None,
    test_source: Annotated[str | None, flag("A site, folder or table to test on alone.")] = None,
    target: TargetFlag = None,
    filters: Annotated[
        str | None,
        flag(f"Any of {', '.join(FILTERS)}, with commas between.", "all, most often lowres"),
    ] = None,
    degrade: Annotated[
        float | None, flag("The share of every training class that is degraded.", _USUAL.degrade)
    ] = None,
    crop: Annotated[bool | None, flag("Crop to the vehicle.", "unless as-is")] = None,
    margin: Annotated[float | None, flag("Room around the vehicle's box.", _USUAL.margin)] = None,
    size: Annotated[int | None, flag("Greatest shorter side, in pixels.", _USUAL.size)] = None,
    seed: SeedFlag = None,
    preset: Annotated[Preset | None, flag("Start from the settings of a paper's set.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the remembered flags.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Only draw the filters.")] = False,
    workers: WorkersFlag = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Write a dataset: split by car, then bring each training class to the target."""
    given = dict(locals())
    flags = {field.name: given[field.name] for field in fields(BalanceOptions)}
    options = vmmr_data.balance_options(workspace, name, preset, reset, **flags)
    if preview:
        show(vmmr_data.preview_filters(workspace, options), as_json)
    else:
        show(
            vmmr_data.balance(Workspace(workspace, engine, address), name, options, dry_run),
            as_json,
        )
