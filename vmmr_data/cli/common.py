"""What all commands share: their common flags and how they print."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from vmmr_data.core.cluster.options import Engine
from vmmr_data.core.executor import batched
from vmmr_data.core.settings import TorchDevice
from vmmr_data.core.workspace import Workspace

DEFAULT_WORKSPACE = Path("workspace")


def _with_sound_settings(workspace: Path) -> Path:
    """Each command names a slip in `vmmr.toml` at once, whether or not it needs that setting."""
    _ = Workspace(workspace).settings
    return workspace


WorkspaceFlag = Annotated[
    Path,
    typer.Option(
        "--workspace",
        "-w",
        envvar="VMMR_WORKSPACE",
        metavar="DIR",
        help="The workspace folder.",
        callback=_with_sound_settings,
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
WorkersFlag = Annotated[
    int | None, typer.Option(help="Photos to work on at once.", show_default="all cores")
]

NameArgument = Annotated[str, typer.Argument(help="The name of the dataset and its model.")]


def flag(help_text: str, default: object = False) -> Any:
    """An option that is None unless given, so that `vmmr.toml` can speak; `default` is shown."""
    return typer.Option(help=help_text, show_default=default is not False and str(default))


DeviceFlag = Annotated[TorchDevice | None, flag("Where PyTorch runs.", "auto")]

EngineFlag = Annotated[Engine | None, flag("Where the work on photos runs.", "local")]
AddressFlag = Annotated[str | None, flag("The Ray cluster's head, as HOST:PORT.", "auto")]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_PLAIN = re.compile(r"[^\x00-\x7e]+")


def printable(text: str) -> str:
    """Outside text must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)


def show(summary: Any, as_json: bool) -> None:
    """Print a stage's summary: a dataclass whose `str` is written for people."""
    print(json.dumps(asdict(summary), default=str) if as_json else printable(str(summary)))


def show_json_lines(records: Iterable[dict[str, Any]]) -> None:
    """In ASCII, like `json.dumps`, which would take as long as reading the catalog does."""
    from msgspec.json import Encoder

    for batch in batched(records, 1000):
        lines = Encoder().encode_lines(batch).decode()
        if not lines.isascii() or "\x7f" in lines:
            lines = _NOT_PLAIN.sub(lambda found: json.dumps(found[0])[1:-1], lines)
        print(lines, end="")
