"""Refuses a spreadsheet that is small on disk and huge in memory.

The reader holds every cell from A1 to a sheet's last value, and its own limit allows gigabytes.
"""

import re
import zlib
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from vmmr_data.core.errors import VmmrError

MOST_CELLS = 20_000_000
LARGEST_UNPACKED = 2 * 2**30

# The place of an xlsx cell that holds more than a format.
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,9})(\d{1,19})["'][^<>]{0,200}+(?<!/)>(?!</)""")
_CHUNK, _OVERLAP = 2**22, 256


def check_workbook(path: Path) -> None:
    """Before it is opened. An xls file is no archive, and its format keeps a sheet small."""
    if not is_zipfile(path):
        return
    try:
        with ZipFile(path) as book:
            parts = [part for part in book.infolist() if part.filename.endswith(".xml")]
            if sum(part.file_size for part in parts) > LARGEST_UNPACKED:
                raise VmmrError(
                    f"{path} is larger than {LARGEST_UNPACKED // 2**30} GB when unpacked; "
                    "save it as CSV"
                )
            for part in parts:
                if "worksheets/" in part.filename:
                    with book.open(part) as sheet:
                        _check_sheet(path, sheet)
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise VmmrError(f"{path} cannot be read as a spreadsheet: {error}") from error


def check_extent(path: Path, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise VmmrError(
            f"{path} has a sheet of {rows:,} rows and {columns:,} columns, which is more than "
            f"{MOST_CELLS:,} cells; delete stray cells far from the table, or save it as CSV"
        )


def _check_sheet(path: Path, sheet: IO[bytes]) -> None:
    rows = columns = 0
    xml = b""
    while chunk := sheet.read(_CHUNK):
        xml = xml[-_OVERLAP:] + chunk
        if cells := _FILLED_CELL.findall(xml + b"</"):  # a cell cut short is judged next time
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column, letters))
            check_extent(path, rows, columns)


def _column(letters: bytes) -> int:
    digits = (letter - ord("A") + 1 for letter in reversed(letters.upper()))
    return sum(digit * int(26**place) for place, digit in enumerate(digits))
