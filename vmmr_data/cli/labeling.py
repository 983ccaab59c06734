"""`label`."""

from typing import Annotated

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
from vmmr_data.labeling.options import LabelOptions


def label(
    min_confidence: Annotated[
        float | None, flag("A color is accepted above this.", LabelOptions.min_confidence)
    ] = None,
    second_pass: Annotated[
        bool | None, flag("Fine-tune on the accepted colors, and judge the rest again.", "on")
    ] = None,
    suspects: Annotated[
        bool | None, flag("Also look for wrong makes and models, which is far slower.", "off")
    ] = None,
    device: DeviceFlag = None,
    workers: WorkersFlag = None,
    engine: EngineFlag = None,
    address: AddressFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Give each kept photo one of 15 colors, and queue doubtful labels for review."""
    options = Workspace(workspace).options(
        LabelOptions,
        min_confidence=min_confidence,
        second_pass=second_pass,
        suspects=suspects,
        device=device,
        workers=workers,
    )
    show(vmmr_data.label(Workspace(workspace, engine, address), options), as_json)
