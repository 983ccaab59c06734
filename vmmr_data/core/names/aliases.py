"""Checks the [aliases] table of vmmr.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from vmmr_data.core.errors import UsageError
from vmmr_data.core.names.colors import COLORS, read_color
from vmmr_data.core.names.text import key


@dataclass(frozen=True)
class Aliases:
    """Each mapping goes from the key of what sources write to the name that the user wants."""

    makes: dict[str, str] = field(default_factory=dict)
    models: dict[str, dict[str, str]] = field(default_factory=dict)
    """By make, as the user wrote it."""
    colors: dict[str, str] = field(default_factory=dict)


def parse_aliases(table: Mapping[str, Any]) -> Aliases:
    parts = {}
    for name, part in _table(table, "aliases").items():
        if name.strip().lower() not in ("makes", "models", "colors"):
            raise UsageError(
                f"aliases.{name} is not a setting: aliases go under [aliases.makes], "
                "[aliases.models.MAKE] or [aliases.colors]"
            )
        parts[name.strip().lower()] = _table(part, f"aliases.{name}")
    models = {
        make: _without_chains(pairs, f"aliases.models.{make}")
        for make, pairs in parts.get("models", {}).items()
    }
    colors = _pairs(parts.get("colors", {}), "aliases.colors")
    for paint, wanted in colors.items():
        if not (color := read_color(wanted)):
            raise UsageError(f"aliases.colors.{paint} is {wanted!r}; use {', '.join(COLORS)}")
        colors[paint] = color
    return Aliases(_without_chains(parts.get("makes", {}), "aliases.makes"), models, colors)


def _table(value: Any, where: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise UsageError(f'{where} must be a table: [{where}] above lines of "written" = "wanted"')
    return value


def _pairs(value: Any, where: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for written, wanted in _table(value, where).items():
        if isinstance(wanted, int) and not isinstance(wanted, bool):
            wanted = str(wanted)  # "e-208" = 208
        if not (isinstance(wanted, str) and key(wanted) and key(written)):
            raise UsageError(
                f'{where}.{written} must give one name for another: "written" = "wanted"'
            )
        wanted = " ".join(wanted.split())
        if pairs.setdefault(key(written), wanted) != wanted:
            raise UsageError(f"{where}.{written} is given twice, with different names")
    return pairs


def _without_chains(value: Any, where: str) -> dict[str, str]:
    """Points every alias at its final name, so that a resolved name resolves to itself."""
    pairs = _pairs(value, where)
    final = {}
    for written, wanted in pairs.items():
        seen = {written}
        while pairs.get(key(wanted), wanted) != wanted:
            if key(wanted) in seen:
                raise UsageError(f"{where}.{written} leads into a circle of aliases")
            seen.add(key(wanted))
            wanted = pairs[key(wanted)]
        final[written] = wanted
    return final
