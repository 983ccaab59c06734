"""A model remembers the flags that it was trained with, so next month's run needs none."""

from dataclasses import replace
from typing import Any

from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.training.model import stored_model
from vmmr_data.training.options import TrainOptions


def train_options(workspace: PathLike, name: str, **flags: Any) -> TrainOptions:
    """The settings, under what the model `name` remembers, under the `flags` that are not None.

    A `recipe` among the flags starts afresh, from that recipe's own settings.
    """
    workspace = Workspace(workspace)
    options, remembered = workspace.options(TrainOptions), {}
    require(
        not options.dataset, "vmmr.toml, [train]: a dataset belongs to one model; use --dataset"
    )
    if stored := stored_model(workspace.model(name)):
        remembered = stored.flags
    if flags.get("recipe"):
        remembered = {"dataset": remembered.get("dataset")}
    flags = {key: own for key, own in [*remembered.items(), *flags.items()] if own is not None}
    if flags.get("recipe", options.recipe) != options.recipe:
        options = TrainOptions(device=options.device, workers=options.workers)
    return replace(options, **flags)


def flags_to_remember(workspace: Workspace, options: TrainOptions) -> dict[str, Any]:
    """Not the hardware, which may be another next month."""
    flags = workspace.flags(options).items()
    return {key: own for key, own in flags if own is not None and key not in ("device", "workers")}
