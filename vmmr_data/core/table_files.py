"""Opens each kind of table file as numbered rows of text."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from vmmr_data.core.errors import VmmrError

Cells = Iterable[tuple[int, list[str]]]

_TEXT = (".csv", ".tsv", ".tab", ".txt")
_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson")
_END = "\ufffe"  # not a character, so no table holds it
_MOST_KEYS = 1000  # in JSON Lines, where each new key adds a cell to every row


class BrokenLine(VmmrError):
    """Under the wrong separator, a sound line may seem so too."""


def candidates(path: Path) -> Iterator[Cells]:
    """The ways to see the file as a table: one for each separator, or for each sheet."""
    suffix = path.suffix.lower()
    if suffix in _TEXT:
        text = _read_text(path)
        return (_separated(path, text, separator) for separator in ",;\t|")
    if suffix in _SHEETS:
        return _sheets(path)
    if suffix in _JSON:
        return iter([_json_lines(path)])
    if suffix == ".parquet":
        return iter([_parquet(path)])
    raise VmmrError(f"{path} is neither a folder nor a table (CSV, TSV, xlsx, Parquet, JSON Lines)")


def _read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise VmmrError(
            f"{path} is not UTF-8 text; save it as UTF-8 (in Excel, as 'CSV UTF-8' or xlsx)"
        ) from error


def _separated(path: Path, text: str, separator: str) -> Cells:
    # The last line shows an open quote, which would swallow it along with all the rows after it.
    lines = chain(io.StringIO(text, newline=""), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                raise csv.Error("it runs to the end of the file")
            yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quote is never closed"
        if "field limit" in str(error):
            cause = f"a cell is longer than {csv.field_size_limit():,} characters, or {cause}"
        raise BrokenLine(f"{path}, line {line}: {cause}") from error


def _sheets(path: Path) -> Iterator[Cells]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    from vmmr_data.core.sheet_size import check_extent, check_workbook

    check_workbook(path)
    has_merges = path.suffix.lower() != ".ods"
    try:
        with CalamineWorkbook.from_path(path) as book:
            for about in book.sheets_metadata:
                if about.visible != SheetVisibleEnum.Visible:
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
                if sheet.end:
                    check_extent(path, sheet.end[0] + 1, sheet.end[1] + 1)
                rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                # A listing's cell that is merged down its rows speaks for each of them.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                yield enumerate(rows, 1)
    except CalamineError as error:
        raise VmmrError(f"{path} cannot be read as a spreadsheet: {error}") from error


def _json_lines(path: Path) -> Cells:
    records = []
    header: dict[str, str] = {}
    for number, line in enumerate(io.StringIO(_read_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            if not isinstance(record := json.loads(line), dict):
                raise VmmrError(f"{path}, line {number}: each line must be one JSON object")
            cells = {name.strip().casefold(): _whole(_text(cell)) for name, cell in record.items()}
        except RecursionError:
            raise VmmrError(f"{path}, line {number} is nested too deeply") from None
        except ValueError as error:
            raise VmmrError(f"{path}, line {number} is not JSON: {error}") from error
        records.append((number, cells))
        header |= cells
        if len(header) > _MOST_KEYS:
            raise VmmrError(f"{path}, line {number}: more than {_MOST_KEYS:,} different keys")
    yield 0, list(header)
    for number, cells in records:
        yield number, [cells.get(name, "") for name in header]


def _whole(text: str) -> str:
    """JSON can hold half of an emoji, as a script leaves it when it cuts a title short."""
    return text.encode(errors="ignore").decode()


def _parquet(path: Path) -> Cells:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            header = file.schema_arrow.names
            yield 0, header
            records = (record for batch in file.iter_batches(1024) for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield number, [_text(record[name]) for name in header]
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        raise VmmrError(f"{path} cannot be read as Parquet: {error}") from error


def _text(cell: Any) -> str:
    if cell is None or cell != cell or isinstance(cell, bytes | dict):  # NaN differs from itself
        return ""
    if isinstance(cell, list):
        return " ".join(map(_text, cell))
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()
