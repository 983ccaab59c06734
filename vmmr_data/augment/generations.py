"""Which generation a model year belongs to: by a user's table, or else by brackets of years."""

import re
from collections import defaultdict
from pathlib import Path

from vmmr_data.augment.options import BalanceOptions
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import slug
from vmmr_data.core.names import Names
from vmmr_data.core.names.years import read_year
from vmmr_data.core.tables import Columns, read_rows
from vmmr_data.core.vehicle_filter import year_range

_FIRST_BRACKET = 1995
_NO_END = 9999
_HEADINGS = {
    "make": "make brand manufacturer",
    "model": "model",
    "from": "from first start yearfrom fromyear firstyear startyear",
    "to": "to last end until yearto toyear lastyear endyear",
    "generation": "generation gen name",
}
_NEEDED = ("make", "model", "from", "to")
_COLUMNS = Columns(
    _HEADINGS,
    lambda header, _: set(header).issuperset(_NEEDED),
    "the columns `make`, `model`, `from` and `to`",
)
_STILL_MADE = re.compile(r"present|now|current|today|ongoing|", re.IGNORECASE)


class Generations:
    def __init__(self, options: BalanceOptions, names: Names) -> None:
        self._names, self._bracket = names, options.bracket
        self._years = year_range(options.year)
        self._table: dict[tuple[str, str], list[tuple[range, str]]] = defaultdict(list)
        if options.generations:
            self._read(Path(options.generations))

    def name(self, make: str | None, model: str | None, year: int | None) -> str | None:
        """None also where the table puts the year in no generation, or in two."""
        if year is None:
            return None
        if spans := self._table.get(self._family(make, model)):
            found = {name for years, name in spans if year in years}
            return found.pop() if len(found) == 1 else None
        return self._bracket_of(year)

    def _bracket_of(self, year: int) -> str:
        """Counted from a fixed year, so that new photos never move a bracket."""
        first = year - (year - (self._years.start or _FIRST_BRACKET)) % self._bracket
        last, end = first + self._bracket - 1, (self._years or [_NO_END])[-1]
        if self._bracket > 1 and self._years.start < end:  # a last year alone joins the one before
            first -= self._bracket * (first == end)
            last += last == end - 1
        return f"{first}-{min(last, end)}"

    def _family(self, make: str | None, model: str | None) -> tuple[str, str]:
        vehicle = self._names.resolve(make=make, model=model)
        return slug(vehicle.make), slug(vehicle.model)

    def _read(self, table: Path) -> None:
        if not table.is_file():
            raise VmmrError(f"no table of generations at {table}")
        for line, cells in read_rows(table, _COLUMNS):
            if len(cells) == 1 or cells.get("make", "").casefold() in _HEADINGS["make"].split():
                continue  # a note, or the header again
            if lacking := [column for column in _NEEDED[:3] if column not in cells]:
                raise VmmrError(f"{table}, line {line}: `{lacking[0]}` is empty")
            first, to = read_year(cells["from"]), cells.get("to", "")
            last = _NO_END if _STILL_MADE.fullmatch(to) else read_year(to)
            if not (first and last and first <= last):
                span = f"'{cells['from']}' to '{to}'"
                raise VmmrError(f"{table}, line {line}: {span} is not a span of years")
            name = cells.get("generation", f"{first}-{'on' if last == _NO_END else last}")
            family = self._family(cells["make"], cells["model"])
            self._table[family].append((range(first, last + 1), name))
        if not self._table:
            raise VmmrError(f"{table} lists no generations")
