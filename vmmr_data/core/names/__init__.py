"""Vehicle names: makes, model families, years and colors, as sources write them."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from vmmr_data.core.names import fields, titles
from vmmr_data.core.names.aliases import parse_aliases
from vmmr_data.core.names.colors import COLORS, read_color
from vmmr_data.core.names.prose import Prose
from vmmr_data.core.names.table import Table
from vmmr_data.core.names.text import key
from vmmr_data.core.names.titles import Vehicle

__all__ = ["COLORS", "Names", "Vehicle"]

_key = lru_cache(maxsize=4096)(key)


class Names:
    """Turns a source's words into display names. `aliases` is the [aliases] table of vmmr.toml."""

    def __init__(self, aliases: Mapping[str, Any] | None = None) -> None:
        parsed = parse_aliases({} if aliases is None else aliases)
        self._table = Table(parsed)
        self._colors = parsed.colors
        self.prose = Prose(self._table, parsed)
        # Sources repeat a few names over many photos. A shared cache would keep each table alive.
        self._read_title = lru_cache(65536)(partial(titles.read_title, self._table))
        self._resolve = lru_cache(65536)(partial(fields.resolve, self._table))

    def read_title(self, text: str) -> Vehicle:
        """Reads an advert's title or a folder's name; all None where it names no vehicle."""
        return self._read_title(text)

    def resolve(
        self,
        *,
        title: str | None = None,
        make: str | None = None,
        model: str | None = None,
        year: str | int | None = None,
    ) -> Vehicle:
        """A source's fields outrank its title, which fills the gaps. Unknown names are kept."""
        return self._resolve(title, make, model, None if year is None else str(year))

    def known_make(self, text: str) -> str | None:
        """The display name, if the whole text is a known make or an alias of one."""
        return self._table.makes.get(_key(text))

    def known_model(self, make: str, text: str) -> str | None:
        """The family, if the whole text is a known model of `make` (a display name)."""
        return self._table.models(make).get(_key(text))

    def families(self) -> dict[str, list[str]]:
        """Every known make with its model families, by their display names."""
        makes = sorted(set(self._table.makes.values()))
        return {make: sorted(set(self._table.models(make).values())) for make in makes}

    def color(self, text: str | None) -> str | None:
        """One of COLORS, or None where the text names no color."""
        return (self._colors.get(_key(text)) or read_color(text)) if text else None
