import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from limits.table import stated

from vmmr_data import UsageError, VmmrError, Workspace
from vmmr_data.core.names import Names
from vmmr_data.core.sheet_size import check_workbook
from vmmr_data.curation.importing.table_entries import read_table_entries
from vmmr_data.curation.importing.trees import tree_entries
from vmmr_data.spiders.reading import load_profile

TEXT_TABLES = {
    "filled rows down to the header": (
        "csv",
        lambda rows: "a note\n" * (rows - 1) + "path\na.jpg",
        "no header row",
    ),
    "a cell of CSV or TSV": (
        "csv",
        lambda size: "path,notes\na.jpg," + "x" * size,
        "line 2: a cell is longer than 131,072",
    ),
    "a path in a table": (
        "csv",
        lambda size: "path\n" + "a.jpg".rjust(size, "x"),
        "line 2: .* longer than 4,096",
    ),
    "folders between the top of an import and a photo": (
        "csv",
        lambda depth: "path\na.jpg\n" + "x/" * depth + "b.jpg",
        "b.jpg lies more than 100 folders deep",
    ),
    "different keys in JSON Lines": (
        "jsonl",
        lambda keys: "\n".join(json.dumps({"path": "a.jpg", key: 1}) for key in range(keys - 1)),
        "line 1000: more than 1,000 different keys",
    ),
}


def read(path, text=None):
    if text is not None:
        path.write_text(text)
    return read_table_entries(path, Names(), as_is=False).entries


@pytest.mark.parametrize("limit", TEXT_TABLES)
def test_text_tables(tmp_path, limit):
    suffix, write, cause = TEXT_TABLES[limit]
    assert read(tmp_path / f"table.{suffix}", write(stated(limit)))[0].location.suffix == ".jpg"
    with pytest.raises(VmmrError, match=cause):
        read(tmp_path / f"table.{suffix}", write(stated(limit) + 1))


def test_nesting(tmp_path):
    def nested(levels):
        return "[" * levels + '"Kia"' + "]" * levels

    levels = stated("nesting in JSON Lines and TOML")
    table, line = tmp_path / "table.jsonl", '{"path": "a.jpg", "make": %s}'
    assert read(table, line % nested(levels))[0].car.statement.make == "Kia"
    for levels in (700, 100_000):  # Python's JSON reader takes the first
        with pytest.raises(VmmrError, match="line 1 is nested too deeply"):
            read(table, line % nested(levels))
    (settings := tmp_path / "vmmr.toml").write_text(f"[crawl]\nmake = {nested(100_000)}")
    for load in (lambda: Workspace(tmp_path).settings, lambda: load_profile(settings)):
        with pytest.raises(UsageError, match="nested too deeply"):
            load()


def workbook(path, row, column, value):
    book = openpyxl.Workbook()
    book.active.append(["path"])
    book.active.append(["a.jpg"])
    book.active.cell(row, column, value).font = openpyxl.styles.Font(bold=True)
    book.save(path)
    return path


def test_cells_of_a_sheet(tmp_path):
    path, rows = tmp_path / "a.xlsx", stated("cells of a sheet, from A1 to its last value") // 100
    check_workbook(workbook(path, rows, 100, "x"))
    assert len(read(workbook(path, 2**20, 2**14, None))) == 1  # a format alone takes no room
    for corner in ((rows + 1, 100), (2**20, 2**14)):
        with pytest.raises(VmmrError, match=f"{corner[0]:,} rows and {corner[1]:,} columns"):
            read(workbook(path, *corner, "x"))


def test_a_spreadsheet_unpacked(tmp_path):
    with zipfile.ZipFile(path := workbook(tmp_path / "a.xlsx", 1, 2, None), "a") as book:
        others = sum(part.file_size for part in book.infolist() if part.filename.endswith(".xml"))
        book.writestr("xl/more.xml", "")
        book.getinfo("xl/more.xml").file_size = stated("a spreadsheet when unpacked") - others + 1
    with pytest.raises(VmmrError, match="2 GB when unpacked"):
        read(path)


@pytest.mark.parametrize("place", ["2016 Kia Rio Auto/IMG_{}.jpg", "kia/rio/abc7_{}.jpg"])
def test_photos_of_one_car(place):
    def cars(photos):
        files = [Path("/lot", place.format(number)) for number in range(photos)]
        return len({e.car.origin for e in tree_entries(Path("/lot"), files, Names(), False)})

    most = stated("photos under one car's folder, name or title")
    assert (cars(most), cars(most + 1)) == (1, most + 1)
