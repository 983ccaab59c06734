"""Reads a table of photos: its columns, and the file that each row names."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.tables import Columns, read_rows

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
_NOT_PHOTOS = ("path", "url", "total", "grand total", "sum")  # the header again, or a footer
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_LONGEST_PATH = 4096


class Row(NamedTuple):
    """`cells` holds the cells that are not empty, by lower-case column name."""

    line: int
    path: Path | None
    """Absolute. None where the row has a `url` cell instead, or neither."""
    cells: dict[str, str]


def read_table(table: Path) -> list[Row]:
    """The rows of a CSV, TSV, xlsx, Parquet or JSON Lines file with a `path` or `url` column."""
    rows, folder = [], table.absolute().parent
    for line, cells in read_rows(table, Columns(_HEADINGS, _is_header, "a `path` or `url` column")):
        written = cells.get("path", "")
        if (written or cells.get("url", "")).casefold() in _NOT_PHOTOS:
            continue
        if _WEB_ADDRESS.match(written):
            cells["url"], written = cells.pop("path"), ""
        try:
            rows.append(Row(line, _locate(folder, written) if written else None, cells))
        except ValueError as error:
            raise VmmrError(f"{table}, line {line}: {written[:40]!r} is no path: {error}") from None
    return rows


def _is_header(header: list[str], written: list[str]) -> bool:
    """A title above the table may be a heading too ("Photo"), so one cell alone must say more."""
    is_plain = "path" in written or "url" in written
    return ("path" in header or "url" in header) and (is_plain or sum(map(bool, written)) > 1)


def _locate(folder: Path, written: str) -> Path:
    """The file, also where the table was written on another kind of system."""
    if written.startswith("file://"):
        written = url2pathname(urlsplit(written).path)
    if len(written) > _LONGEST_PATH:
        raise ValueError(f"it is longer than {_LONGEST_PATH:,} characters")
    if "\0" in written:
        raise ValueError("it holds a null character")
    slashed = os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 (never raises)
    forms = (slashed, written, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    paths = [os.path.normpath(folder / form) for form in dict.fromkeys(forms)]
    return Path(
        next((path for path in paths if len(paths) == 1 or os.path.lexists(path)), paths[0])
    )
