"""`train`."""

from typing import Annotated

import typer

import vmmr_data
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
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.recipes import DEFAULT, RECIPES, Classifier, Optimizer


def _setting(help_text: str, *names: str) -> typer.models.OptionInfo:
    panel = "Changes to a recipe that trains a network"
    option: typer.models.OptionInfo = typer.Option(
        *names, help=help_text, show_default=False, rich_help_panel=panel
    )
    return option


def train(
    name: NameArgument,
    recipe: Annotated[str | None, flag(f"One of {', '.join(RECIPES)}.", DEFAULT)] = None,
    dataset: Annotated[str | None, flag("The dataset, where it has another name.")] = None,
    backbone: Annotated[
        str | None, flag("A timm name, a hub name or a folder.", "the recipe's")
    ] = None,
    pretrained: Annotated[bool | None, _setting("Start from the backbone's weights.")] = None,
    size: Annotated[int | None, _setting("The side of the input, in pixels.")] = None,
    epochs: Annotated[int | None, _setting("The most epochs of each stage.")] = None,
    batch_size: Annotated[int | None, _setting("Images a step, over all processes.")] = None,
    optimizer: Annotated[Optimizer | None, _setting("The optimizer.")] = None,
    lr: Annotated[float | None, _setting("The first stage's learning rate.")] = None,
    dense: Annotated[str | None, _setting("Hidden layers' widths: 4096,256 or none.")] = None,
    dropout: Annotated[float | None, _setting("Dropout in the head.")] = None,
    width: Annotated[int | None, _setting("The width of HBP's projections.")] = None,
    mask: Annotated[bool | None, _setting("HBP's weighted mask.")] = None,
    hierarchical_loss: Annotated[bool | None, _setting("HBP's loss on makes.")] = None,
    classifier: Annotated[Classifier | None, _setting("What reads the last layer.")] = None,
    patience: Annotated[int | None, _setting("Epochs to go on with no gain; 0 is all.")] = None,
    mixed_precision: Annotated[bool | None, _setting("16 bits where they are faster.")] = None,
    seed: Annotated[int | None, _setting("The seed of every random choice.")] = None,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Fit a model on a dataset. The default recipe needs no GPU."""
    options = vmmr_data.train_options(
        workspace,
        name,
        recipe=recipe,
        dataset=dataset,
        backbone=backbone,
        pretrained=pretrained,
        size=size,
        epochs=epochs,
        batch_size=batch_size,
        optimizer=optimizer,
        lr=lr,
        dense=None if dense is None else _widths(dense),
        dropout=dropout,
        width=width,
        mask=mask,
        hierarchical_loss=hierarchical_loss,
        classifier=classifier,
        patience=patience,
        mixed_precision=mixed_precision,
        seed=seed,
        device=device,
        workers=workers,
    )
    summary = vmmr_data.train(Workspace(workspace, engine, address), name, options)
    if summary.validation:  # under torchrun, one process speaks
        show(summary, as_json)


def _widths(text: str) -> list[int]:
    words = text.lower().removeprefix("none").replace(",", " ").replace("x", " ").split()
    require(all(map(str.isdecimal, words)), f"--dense takes widths such as 4096,256, not '{text}'")
    return [int(word) for word in words]
