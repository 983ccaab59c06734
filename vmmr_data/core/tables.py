"""Reads a table as people save it: finds its header and names its columns."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names.text import key
from vmmr_data.core.table_files import BrokenLine, Cells, candidates

_ROWS_ABOVE_HEADER = 30
_EMPTY = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "—", "–"})


class Columns(NamedTuple):
    headings: Mapping[str, str]  # each column's headings, best first, with spaces between
    is_header: Callable[[list[str], list[str]], bool]  # given the names, and the cells as written
    needed: str  # what a header must have, in words


def read_rows(table: Path, columns: Columns) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number and its cells that are not empty, by column name."""
    found, broken = [], []
    for rest in map(iter, candidates(table)):
        try:
            if header := _find_header(table, rest, columns):
                found.append((header, rest))
        except BrokenLine as error:
            broken.append(error)
    if not found:
        raise next(iter(broken), VmmrError(f"{table} has no header row with {columns.needed}"))
    header, rows = max(found, key=lambda way: sum(name in columns.headings for name in way[0]))
    for line, row in rows:
        if any(row[len(header) :]):
            raise VmmrError(
                f"{table}, line {line} has more cells than the header; put quotes around a cell "
                "that holds the separator"
            )
        cells = zip(header, row, strict=False)
        if named := {name: cell for name, cell in cells if name and cell.casefold() not in _EMPTY}:
            yield line, named


def _find_header(table: Path, cells: Cells, columns: Columns) -> list[str] | None:
    filled = (row for _, row in cells if any(row))
    for row in islice(filled, _ROWS_ABOVE_HEADER):
        written = [key(cell) for cell in row]
        header = list(written)
        for name, headings in columns.headings.items():
            if heading := next((h for h in headings.split() if h in written), None):
                header = [f"other {name}" if cell == name != heading else cell for cell in header]
                header[written.index(heading)] = name
        if columns.is_header(header, written):
            if twice := next((name for name in columns.headings if header.count(name) > 1), None):
                raise VmmrError(f"{table} has two `{twice}` columns; remove or rename one")
            return header
    return None
