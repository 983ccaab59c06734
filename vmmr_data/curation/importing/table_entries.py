"""Turns a table's rows into entries, and decides which rows show one car."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.images import MAX_SIDE
from vmmr_data.core.names import Names
from vmmr_data.core.names.text import fold, key
from vmmr_data.core.names.years import read_year
from vmmr_data.core.progress import counted
from vmmr_data.core.statements import Statement
from vmmr_data.core.table_numbers import decimal_mark, read_number
from vmmr_data.curation.importing.classes import class_statement
from vmmr_data.curation.importing.entries import (
    MOST_PHOTOS_OF_A_CAR,
    SPLITS,
    Car,
    Entry,
    Reading,
    Split,
    as_text,
    photo_facts,
)
from vmmr_data.curation.importing.identifiers import find_vin
from vmmr_data.curation.importing.tables import Row, read_table
from vmmr_data.curation.importing.trees import tree_entries

_LABELS = ("title", "make", "model", "year", "color")
_CORNERS = ("x1", "y1", "x2", "y2")
_BEFORE_ADDRESS = re.compile(r"[\s,;|](?=https?://)", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")


def read_table_entries(table: Path, names: Names, as_is: bool) -> Reading:
    rows = read_table(table)
    photos = [(row, location) for row in rows for location in _locations(row)]
    if not photos:
        raise VmmrError(f"{table} has no row with a path or an http(s) address")
    by_path = _cars_by_path([path for _, path in photos if isinstance(path, Path)], names, as_is)
    by_title = {} if as_is else _listings_by_title([row for row, _ in photos])
    groups: defaultdict[str, list[tuple[Row, Path | str, Car]]] = defaultdict(list)
    for row, location in photos:
        car = _car(table, row, location, by_path.get(location), by_title)
        groups[car.origin].append((row, location, car))
    entries, mark = [], decimal_mark((row.cells for row in rows), _CORNERS)
    for group in groups.values():
        # A fact given on any one of a listing's rows holds for all that leave the cell empty.
        shared = {name: cell for row, _, _ in reversed(group) for name, cell in row.cells.items()}
        said = _statement(shared, names, as_is)
        first = by_path.get(group[0][1])
        if first and not (said.make or said.model or said.title):
            said = replace(first.statement, color=said.color or first.statement.color)
        car = group[0][2]
        vin = find_vin(shared.get("vin", "")) or car.vin
        car = car._replace(statement=said, vin=vin, stock=shared.get("stock") or car.stock)
        for row, location, _ in group:
            own = _statement(row.cells, names, as_is) if _departs(row, shared) else None
            facts = photo_facts(_split(table, row), _box(table, row, mark), own)
            entries.append(Entry(location, car, facts))
    return Reading("table", entries, warnings=_warnings(table, rows))


def _locations(row: Row) -> list[Path | str]:
    """The row's file, or else its addresses: a dealer's feed has a gallery in one cell."""
    if row.path and ("url" not in row.cells or os.path.lexists(row.path)):
        return [row.path]
    parts = (part.strip().strip(",;|") for part in _BEFORE_ADDRESS.split(row.cells.get("url", "")))
    return [part for part in parts if part.lower().startswith(("http://", "https://"))]


def _cars_by_path(paths: list[Path], names: Names, as_is: bool) -> dict[Path | str, Car]:
    """What the folders and file names say, for rows that leave it out."""
    drives = defaultdict(list)
    for path in dict.fromkeys(paths):
        drives[path.anchor].append(path)
    cars: dict[Path | str, Car] = {}
    for files in drives.values():
        shared = Path(os.path.commonpath({file.parent for file in files}))
        root = Path(*files[0].parts[: len(shared.parts)])  # `commonpath` turns //server to /server
        cars |= {entry.location: entry.car for entry in tree_entries(root, files, names, as_is)}
    return cars


def _listing(row: Row) -> str | None:
    name = row.cells.get("listing") or find_vin(row.cells.get("vin", "")) or row.cells.get("stock")
    return name and re.sub(r"^(\d+)\.0$", r"\1", " ".join(name.split()))


def _listings_by_title(rows: list[Row]) -> dict[str, str]:
    """For rows without a listing: the one that other rows give their title, else the title."""
    titled = defaultdict(list)
    for row in rows:
        if "title" in row.cells:
            titled[fold(row.cells["title"])].append(row)
    listings = {}
    for title, same in titled.items():
        named = set(filter(None, map(_listing, same)))
        if len(same) <= MOST_PHOTOS_OF_A_CAR:
            listings[title] = named.pop() if len(named) == 1 else same[0].cells["title"]
    return listings


def _car(
    table: Path, row: Row, location: Path | str, by_path: Car | None, by_title: dict[str, str]
) -> Car:
    name = _listing(row)
    if not name and (by_path is None or by_path.is_guess):
        name = by_title.get(fold(row.cells.get("title", "")))
    if name:
        return Car(f"{as_text(table)}#{fold(name)}", name, Statement())
    if by_path:
        return by_path._replace(origin=f"{as_text(table)}#{by_path.origin}")
    address = as_text(location)
    return Car(f"{as_text(table)}#{address}", address, Statement(), is_guess=True)


def _departs(row: Row, listing: dict[str, str]) -> bool:
    pairs = ((row.cells[name], listing[name]) for name in _LABELS if name in row.cells)
    return any(own != shared and key(own) != key(shared) for own, shared in pairs)


def _statement(cells: dict[str, str], names: Names, as_is: bool) -> Statement:
    title, make, model, year, color = (cells.get(name) for name in _LABELS)
    if as_is and title and not (make or model):
        stated = class_statement(names, title, as_is)
        return replace(stated, year=year or stated.year, color=color)
    return Statement(as_is, title, make, model, year, color=color)


def _split(table: Path, row: Row) -> Split | None:
    written = row.cells.get("split")
    if written and written.casefold() not in SPLITS:
        raise VmmrError(f"{table}, line {row.line}: split is '{written}'; use train, val or test")
    return SPLITS[written.casefold()] if written else None


def _box(table: Path, row: Row, mark: str) -> tuple[int, ...] | None:
    if written := row.cells.get("box"):
        box = [float(number) for number in _NUMBER.findall(written)]
    elif written := " ".join(row.cells[name] for name in _CORNERS if name in row.cells):
        try:
            box = [read_number(row.cells, name, mark) for name in _CORNERS]
        except ValueError as error:
            raise VmmrError(f"{table}, line {row.line}: in the box, {error}") from None
    else:
        return None
    is_in_range = len(box) == 4 and max(map(abs, box)) <= MAX_SIDE
    if not is_in_range or box[2] - box[0] <= 1 or box[3] - box[1] <= 1:
        raise VmmrError(
            f"{table}, line {row.line}: the box '{written}' is not left, top, right and bottom "
            "in pixels"
        )
    return tuple(max(round(number), 0) for number in box)


def _warnings(table: Path, rows: list[Row]) -> list[str]:
    faults = {
        "no path or http(s) address": [row for row in rows if not _locations(row)],
        "a year that cannot be read": [
            row for row in rows if "year" in row.cells and not read_year(row.cells["year"])
        ],
    }
    return [
        f"{table.name}: {counted(len(found), 'row')} with {fault}, first on line {found[0].line}"
        for fault, found in faults.items()
        if found
    ]
