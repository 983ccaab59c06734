"""`balance`."""

from typing import Annotated

import vmmr_data
from vmmr_data.augment.options import FILTERS, BalanceOptions, ClassKind
from vmmr_data.cli.common import (
    DEFAULT_WORKSPACE,
    JsonFlag,
    NameArgument,
    WorkersFlag,
    WorkspaceFlag,
    flag,
    show,
)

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
    name: NameArgument,
    by: ByFlag = None,
    target: TargetFlag = None,
    min_photos: MinPhotosFlag = None,
    val: Annotated[float | None, flag("The validation split's share.", _USUAL.val)] = None,
    test: Annotated[float | None, flag("The test split's share.", _USUAL.test)] = None,
    size: Annotated[int | None, flag("Greatest shorter side, in pixels.", _USUAL.size)] = None,
    filters: Annotated[
        str | None, flag(f"Any of {', '.join(FILTERS)}, with commas between.", "all")
    ] = None,
    seed: SeedFlag = None,
    workers: WorkersFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Write a dataset: split by car, then bring each training class to the target."""
    options = vmmr_data.balance_options(
        workspace,
        name,
        by=by,
        target=target,
        min_photos=min_photos,
        val=val,
        test=test,
        size=size,
        filters=None if filters is None else filters.lower().replace(",", " ").split(),
        seed=seed,
        workers=workers,
    )
    show(vmmr_data.balance(workspace, name, options), as_json)
