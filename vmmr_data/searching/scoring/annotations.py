"""Reads annotated boxes: MOT's lines of numbers, or a table with a header."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.core.progress import log
from vmmr_data.core.table_files import candidates
from vmmr_data.core.table_numbers import NUMBER, THOUSANDS, decimal_mark, read_number
from vmmr_data.core.tables import Columns, read_rows
from vmmr_data.core.workspace import PathLike

_HEADINGS = {
    "video": "video file filename clip sequence",
    "frame": "frame frameid framenumber frameno frameindex frameidx",
    "id": "id trackid track vehicleid objectid targetid",
    "left": "left bbleft xmin x1 xtl x",
    "top": "top bbtop ymin y1 ytl y",
    "width": "width bbwidth w",
    "height": "height bbheight h",
    "right": "right xmax x2 xbr",
    "bottom": "bottom ymax y2 ybr",
    "ignore": "ignore ignored",
    "conf": "conf",
    "make": "make brand manufacturer",
    "model": "model",
    "year": "year modelyear",
    "color": "color colour",
}
_CORNERS, _SIZED = ("left", "top", "right", "bottom"), ("left", "top", "width", "height")
_COLUMNS = Columns(
    _HEADINGS,
    lambda header, _: any(set(header) >= {"frame", *box} for box in (_CORNERS, _SIZED)),
    "the columns `frame`, `left`, `top`, `width` and `height`, and is not in MOT form",
)
_MOT = ("frame", "id", *_SIZED, "conf")
_LEAST_CELLS = 6
_LINES_ABOVE = 30
_YES_OR_NO = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), False
)

Cells = dict[str, str]


class Annotation(NamedTuple):
    video: str | None
    frame: int  # from 1
    id: str
    box: tuple[float, ...]  # left, top, right and bottom, in pixels
    ignore: bool  # to find a vehicle here is neither right nor wrong
    make: str | None
    model: str | None
    year: int | None
    color: str | None


def read_annotations(path: PathLike, names: Names | None = None) -> list[Annotation]:
    path, names = Path(path).expanduser(), names or Names()
    if not path.is_file():
        raise VmmrError(f"there are no annotations at {path}")
    rows = list(_mot_rows(path) or read_rows(path, _COLUMNS))
    annotations = []
    mark = decimal_mark((cells for _, cells in rows), (*_SIZED, "right", "bottom"))
    for line, cells in rows:
        if len(cells) <= 1 or cells.get("frame", "").casefold().startswith("frame"):
            continue  # a note, or the header again
        try:
            annotations.append(_annotation(cells, mark, names))
        except ValueError as error:
            raise VmmrError(f"{path}, line {line}: {error}") from None
    if not annotations:
        log.warning("%s holds no boxes, so every match counts as false", path)
    elif all(max(each.box) <= 2 for each in annotations):
        raise VmmrError(f"{path} gives its boxes as shares of the frame; give them in pixels")
    if any(each.frame == 0 for each in annotations):
        return [each._replace(frame=each.frame + 1) for each in annotations]
    return annotations


def _mot_rows(path: Path) -> Iterator[tuple[int, Cells]] | None:
    """None unless a line of numbers comes before any header. Spaces may part them too."""
    for rows in candidates(path):
        split = ((line, row if len(row) != 1 else row[0].split()) for line, row in rows)
        for first in islice(split, _LINES_ABOVE):
            row = first[1]
            if len(row) >= _LEAST_CELLS - 1 and any("frame" in cell.casefold() for cell in row):
                break
            if len(row) >= _LEAST_CELLS and all(map(NUMBER.fullmatch, row[:2])):
                named = ((n, zip(_MOT, row, strict=False)) for n, row in chain([first], split))
                return ((line, {k: cell for k, cell in cells if cell}) for line, cells in named)
    return None


def _annotation(cells: Cells, mark: str, names: Names) -> Annotation:
    has_corners = "right" in cells or "bottom" in cells
    columns = _CORNERS if has_corners else _SIZED
    left, top, right, bottom = (read_number(cells, name, mark) for name in columns)
    if not has_corners:
        right, bottom = left + right, top + bottom
    if right <= left or bottom <= top:
        raise ValueError("the box is empty")
    frame = _frame(cells)
    if (ignore := _YES_OR_NO.get(cells.get("ignore", "no").casefold())) is None:
        raise ValueError(f"`ignore` is '{cells['ignore']}', which is neither yes nor no")
    vehicle = names.resolve(
        make=cells.get("make"), model=cells.get("model"), year=cells.get("year")
    )
    labels = {"year": vehicle.year, "color": names.color(cells.get("color"))}
    if unread := next((name for name in labels if name in cells and not labels[name]), None):
        raise ValueError(f"'{cells[unread]}' is not a {unread}")
    return Annotation(
        cells.get("video"),
        frame,
        plain_id(cells.get("id", "")),
        (left, top, right, bottom),
        ignore or ("conf" in cells and read_number(cells, "conf") == 0),
        vehicle.make,
        vehicle.model,
        vehicle.year,
        names.color(cells.get("color")),
    )


def plain_id(text: str) -> str:
    """`7`, `007` and `7.0` are one vehicle."""
    number = re.fullmatch(r"(\d+)([.,]0+)?", text.strip())
    return number[1].lstrip("0") or "0" if number else text.strip().casefold()


def _frame(cells: Cells) -> int:
    text = cells.get("frame", "")
    if THOUSANDS.fullmatch(text) and not text.endswith(".000"):
        return int(re.sub(r"\D", "", text))
    if (value := read_number(cells, "frame")) < 0 or not value.is_integer():
        raise ValueError(f"`frame` is '{text}', which is not a frame's number")
    return int(value)
