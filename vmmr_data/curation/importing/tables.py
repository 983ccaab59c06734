"""Reads a table of photos as people save it: finds its header and names its columns."""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names.text import key
from vmmr_data.curation.importing.table_files import Cells, candidates

# Each column's headings, best first: beside `image_url`, a plain `url` is the advert's page.
_HEADINGS = {
    "path": "path imagepath photopath filepath file filename fname imagefile image photo",
    "url": "imageurl imageurls photourl photourls imagelink url urls",
    "listing": "listing listingid advert advertid carid vehicleid",
    "title": "title",
    "make": "make brand manufacturer",
    "model": "model",
    "year": "year modelyear",
    "color": "color colour exteriorcolor exteriorcolour",
    "split": "split subset",
    "vin": "vin",
    "stock": "stock stocknumber stockno stockid",
    "box": "box bbox",
    "x1": "x1 bboxx1 xmin",
    "y1": "y1 bboxy1 ymin",
    "x2": "x2 bboxx2 xmax",
    "y2": "y2 bboxy2 ymax",
}
_ROWS_ABOVE_HEADER = 30
_EMPTY = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "—", "–"})
_NOT_PHOTOS = ("path", "url", "total", "grand total", "sum")  # the header again, or a footer
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


class Row(NamedTuple):
    """`cells` holds the cells that are not empty, by lower-case column name."""

    line: int
    path: Path | None
    """Absolute. None where the row has a `url` cell instead, or neither."""
    cells: dict[str, str]


def read_table(table: Path) -> list[Row]:
    """The rows of a CSV, TSV, xlsx, Parquet or JSON Lines file with a `path` or `url` column."""
    best: tuple[list[str], Iterator[tuple[int, list[str]]]] | None = None
    for cells in candidates(table):
        rest = iter(cells)
        header = _find_header(table, rest)
        if header and (best is None or _known(header) > _known(best[0])):
            best = header, rest
    if best is None:
        raise VmmrError(f"{table} has no header row with a `path` or `url` column")
    return list(_rows(table, *best))


def _known(header: list[str]) -> int:
    return sum(name in _HEADINGS for name in header)


def _find_header(table: Path, cells: Cells) -> list[str] | None:
    """A title above the table may be a heading too ("Photo"), so one cell alone must say more."""
    filled = (row for _, row in cells if any(row))
    for row in islice(filled, _ROWS_ABOVE_HEADER):
        written = [key(cell) for cell in row]
        header = list(written)
        for name, headings in _HEADINGS.items():
            if heading := next((h for h in headings.split() if h in written), None):
                header = [f"other {name}" if cell == name != heading else cell for cell in header]
                header[written.index(heading)] = name
        is_plain = "path" in written or "url" in written
        if ("path" in header or "url" in header) and (is_plain or sum(map(bool, row)) > 1):
            if twice := next((name for name in _HEADINGS if header.count(name) > 1), None):
                raise VmmrError(f"{table} has two `{twice}` columns; remove or rename one")
            return header
    return None


def _rows(table: Path, header: list[str], cells: Cells) -> Iterator[Row]:
    folder = table.absolute().parent
    for line, row in cells:
        if any(row[len(header) :]):
            raise VmmrError(
                f"{table}, line {line} has more cells than the header; put quotes around a cell "
                "that holds the separator"
            )
        named = {
            name: cell
            for name, cell in zip(header, row, strict=False)
            if name and cell.casefold() not in _EMPTY
        }
        written = named.get("path", "")
        if not named or (written or named.get("url", "")).casefold() in _NOT_PHOTOS:
            continue
        if _WEB_ADDRESS.match(written):
            named["url"], written = named.pop("path"), ""
        yield Row(line, _locate(folder, written) if written else None, named)


def _locate(folder: Path, written: str) -> Path:
    """The file, also where the table was written on another kind of system."""
    if written.startswith("file://"):
        written = url2pathname(urlsplit(written).path)
    slashed = os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 (never raises)
    forms = (slashed, written, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    paths = [os.path.normpath(folder / form) for form in dict.fromkeys(forms)]
    return Path(
        next((path for path in paths if len(paths) == 1 or os.path.lexists(path)), paths[0])
    )
