"""`vmmr.toml`: one table a stage, with the fields of that stage's options."""

import difflib
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import Field, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, TypeVar, get_args

from vmmr_data.core.errors import UsageError

SECTIONS = (
    *("crawl", "import", "clean", "crop", "label", "balance", "train", "search"),
    *("cluster", "aliases"),
)

TorchDevice = Literal["auto", "cpu", "cuda", "mps"]

TEMPLATE = """\
# Settings of this workspace. Each table holds the options of the command of that name, as its
# --help lists them. A flag on the command line overrides the setting.
#
# [crawl]
# delay = 2.0
#
# [balance]
# by = "make"
"""


class Options(Protocol):
    """A frozen dataclass that checks its own values and names its table in `section`."""

    section: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]


OptionsT = TypeVar("OptionsT", bound=Options)


def read_settings(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not valid TOML in UTF-8: {error}") from error
    for name, table in settings.items():
        if not isinstance(table, dict):
            raise UsageError(f"{path}: '{name}' must stand under a table heading such as [clean]")
    _check_keys(settings, SECTIONS, str(path))
    return settings


def make_options(
    kind: type[OptionsT], settings: Mapping[str, Any], flags: Mapping[str, Any]
) -> OptionsT:
    """The defaults, overridden by the settings, overridden by the flags that are not None."""
    options = kind()
    if table := settings.get(kind.section):
        import msgspec

        place = f"vmmr.toml, [{kind.section}]"
        table = {key.replace("-", "_"): value for key, value in table.items()}
        _check_keys(table, [field.name for field in fields(kind)], place)
        try:
            options = msgspec.convert(table, kind, strict=False, dec_hook=lambda to, text: to(text))
        except (msgspec.ValidationError, UsageError) as error:
            raise UsageError(f"{place}: {error}") from error
    return replace(options, **{name: value for name, value in flags.items() if value is not None})


def require(condition: object, message: str) -> None:
    """For the checks in an options class's `__post_init__`."""
    if not condition:
        raise UsageError(message)


def check_hardware(device: str, workers: int | None) -> None:
    require(device in get_args(TorchDevice), "device must be auto, cpu, cuda or mps")
    check_workers(workers)


def check_workers(workers: int | None) -> None:
    require(workers is None or workers > 0, "workers must be 1 or more")


def _check_keys(table: Mapping[str, Any], known: Collection[str], place: str) -> None:
    for key in table:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            hint = f"did you mean '{close[0]}'?" if close else f"use one of {', '.join(known)}"
            raise UsageError(f"{place}: unknown setting '{key}'; {hint}")
