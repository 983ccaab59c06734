"""`vmmr.toml`: one table a stage, with the fields of that stage's options."""

import difflib
import pkgutil
import reprlib
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import Field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Protocol, TypeVar, Union, get_args, get_origin

from vmmr_data.core.errors import UsageError

# By name, so that only the tables that a file has are imported.
_OPTIONS = {
    "crawl": "spiders.options:CrawlOptions",
    "import": "curation.importing.options:ImportOptions",
    "clean": "curation.cleaning.options:CleanOptions",
    "crop": "curation.cropping.options:CropOptions",
    "label": "labeling.options:LabelOptions",
    "balance": "augment.options:BalanceOptions",
    "train": "training.options:TrainOptions",
    "search": "searching.options:SearchOptions",
    "cluster": "core.cluster.options:ClusterOptions",
}
SECTIONS = (*_OPTIONS, "aliases")
MOST_WORKERS = 1024

_TYPES_IN_WORDS: dict[object, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    Path: "a path in quotes",
}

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
    """Every table is checked, so that a slip shows now and not when its stage next runs."""
    if not path.is_file():
        return {}
    try:
        # A no-break space, as copied from a web page, would be an error that nobody can see.
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig").replace("\xa0", " "))
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML in UTF-8: {error}") from error
    for name, table in settings.items():
        if not isinstance(table, dict):
            heading = name if name in SECTIONS else next(_tables_with(name), "clean")
            raise UsageError(f"{path}: '{name}' must stand under a table heading, as [{heading}]")
        if name not in SECTIONS:
            raise UsageError(f"{path}: unknown table [{name}]; {_suggestion(name, SECTIONS)}")
        try:
            _check_table(name, table)
        except UsageError as error:
            raise UsageError(f"{path}, [{name}]: {error}") from error
    return settings


def make_options(
    kind: type[OptionsT], settings: Mapping[str, Any], flags: Mapping[str, Any]
) -> OptionsT:
    """The defaults, overridden by the settings, overridden by the flags that are not None."""
    given = {name: value for name, value in flags.items() if value is not None}
    return kind(**_values(kind, settings.get(kind.section, {})) | given)


def require(condition: object, message: str) -> None:
    """For the checks in an options class's `__post_init__`."""
    if not condition:
        raise UsageError(message)


def check_hardware(device: str, workers: int | None) -> None:
    require(device in get_args(TorchDevice), "device must be auto, cpu, cuda or mps")
    check_workers(workers)


def check_workers(workers: int | None) -> None:
    require(
        workers is None or 1 <= workers <= MOST_WORKERS, f"workers must be 1 to {MOST_WORKERS:,}"
    )


def _check_table(name: str, table: Mapping[str, Any]) -> None:
    if name == "aliases":
        from vmmr_data.core.names.aliases import parse_aliases

        parse_aliases(table)
    else:
        make_options(_options_class(name), {name: table}, {})


def _options_class(section: str) -> type[Options]:
    kind: type[Options] = pkgutil.resolve_name(f"vmmr_data.{_OPTIONS[section]}")
    return kind


def _values(kind: type[Options], table: Mapping[str, Any]) -> dict[str, Any]:
    """A table's values by field, each of that field's type."""
    types = {field.name: field.type for field in fields(kind)}
    values = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in types:
            tables = " or ".join(f"[{section}]" for section in _tables_with(name))
            hint = f"it belongs under {tables}" if tables else _suggestion(name, types)
            raise UsageError(f"unknown setting '{key}'; {hint}")
        require(name not in values, f"{name} is set twice")
        values[name] = _converted(key, value, types[name])
    return values


def _converted(key: str, value: object, kind: Any) -> Any:
    import msgspec

    try:
        return msgspec.convert(value, kind, strict=False, dec_hook=lambda to, text: to(text))
    except msgspec.ValidationError:
        raise UsageError(f"{key} must be {_in_words(kind)}, not {reprlib.repr(value)}") from None


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return f"one of {', '.join(parts)}"
    if origin in (Union, UnionType):
        return " or ".join(_in_words(part) for part in parts if part is not NoneType)
    return f"a [list] in which each is {_in_words(parts[0])}" if origin else _TYPES_IN_WORDS[kind]


def _tables_with(key: str) -> Iterator[str]:
    name = key.replace("-", "_")
    for section in _OPTIONS:
        if any(field.name == name for field in fields(_options_class(section))):
            yield section


def _suggestion(key: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(key.lower(), known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"use one of {', '.join(known)}"
