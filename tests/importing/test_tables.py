import json

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from vmmr_data.core.errors import VmmrError
from vmmr_data.curation.importing.options import ImportOptions
from vmmr_data.curation.importing.stage import import_photos
from vmmr_data.curation.importing.tables import read_table

CLEAN = """\
path,listing,make,model,year,color,split,view
p/a.jpg,7,Škoda,Octavia Combi,2016,černá,train,interior
p/b.jpg,7,Škoda,Octavia Combi,2016,černá,train,interior
p/c.jpg,8,Peugeot,2008,2019,,val,
"""
HEADER, *CELLS = (line.split(",") for line in CLEAN.splitlines())
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in CELLS]
EXPECTED = {
    "p/a.jpg": ("7", "Skoda", "Octavia", 2016, "black", "train", None),
    "p/b.jpg": ("7", "Skoda", "Octavia", 2016, "black", "train", None),
    "p/c.jpg": ("8", "Peugeot", "2008", 2019, None, "val", None),
}


@pytest.fixture
def run(workspace, source, make_photos, rows):
    make_photos(*EXPECTED)

    def import_table(text=None, name="cars.csv", **options):
        if text is not None:
            (source / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        import_photos(workspace, source / name, ImportOptions(**options))
        columns = ("listing", "make", "model", "year", "color", "split", "view")
        return {path: tuple(row[name] for name in columns) for path, row in rows().items()}

    return import_table


SAVED = {
    "clean": CLEAN,
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("p/", "p\\"),
    "headings": CLEAN.replace("path,listing,make", " Image Path ,LISTING_ID,Brand"),
    "title and blank rows": "Photos, March\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "floats": CLEAN.replace("2016", "2016.0").replace("2008", "2008.0").replace(",8,", ",8.0,"),
    "spaces": CLEAN.replace(",", " , "),
    "placeholders": CLEAN.replace(",,val", ",N/A,Validation"),
    "footer": CLEAN + "Total,22",
    "one cell retyped": CLEAN.replace("b.jpg,7,Škoda", "b.jpg,７,SKODA"),
    "header again": CLEAN + CLEAN.splitlines()[0],
    "facts on the first row": CLEAN.replace(
        "b.jpg,7,Škoda,Octavia Combi,2016,černá", "b.jpg,7,,,,"
    ),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_text_tables_as_people_save_them(run, text, caplog):
    assert run(text) == EXPECTED
    assert not caplog.text


def test_json_lines(run):
    assert run("\n\n".join(map(json.dumps, RECORDS)), "cars.jsonl") == EXPECTED


def test_parquet(run, source):
    records = [{**record, "year": float(record["year"])} for record in RECORDS]
    parquet.write_table(pyarrow.Table.from_pylist(records), source / "cars.parquet")
    assert run(name="cars.parquet") == EXPECTED


def test_xlsx_with_a_cover_sheet_and_merged_cells(run, source):
    book = openpyxl.Workbook()
    book.active.append(["Stock list"])
    sheet = book.create_sheet()
    for row in ([], HEADER, *CELLS):
        sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    sheet.merge_cells("B3:B4")
    book.save(source / "cars.xlsx")
    assert run(name="cars.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", CLEAN.encode("cp1250"), "not UTF-8"),
        ("t.csv", "make,model\nKia,Rio", "no header row"),
        ("t.csv", "", "no header row"),
        ("t.csv", "path,make\n", "no row with a path"),
        ("t.csv", "path,make,Make\np/a.jpg,Kia,Audi", "two `make` columns"),
        ("t.csv", "path,title\np/a.jpg,Kia Rio, red", "line 2 has more cells"),
        ("t.csv", 'path,title\np/a.jpg,"Kia Rio\np/b.jpg,Audi A4\n', "line 2.*quote"),
        ("t.csv", "path,split\np/a.jpg,holdout", "line 2: split is 'holdout'"),
        ("t.csv", "path,box\np/a.jpg,0.1 0.1 0.5 0.5", "line 2: the box"),
        ("t.csv", "path\nq/a.jpg", "q/a.jpg: No such file"),
        ("t.jsonl", '{"path": "p/a.jpg"}\n[1]', "line 2"),
        ("t.xlsx", "text", "spreadsheet"),
        ("t.parquet", "text", "Parquet"),
    ],
)
def test_a_faulty_table_names_the_cause(run, name, text, message):
    with pytest.raises(VmmrError, match=message):
        run(text, name)


def test_missing_and_repeated_rows_are_reported(run, caplog):
    assert run(CLEAN + "p/x.jpg,9\np/a.jpg,7\n,9,Kia\n") == EXPECTED
    for note in ("p/x.jpg", "1 row left out", "1 row with no path"):
        assert note in caplog.text


def test_an_edited_table_is_followed(run):
    run(CLEAN)
    edited = run(CLEAN.replace("2019,,val", "2020,red,").replace("b.jpg,7", "b.jpg,9"))
    assert edited["p/c.jpg"] == ("8", "Peugeot", "2008", 2020, "red", None, None)
    assert edited["p/b.jpg"][0] == "9"


def test_a_row_that_departs_from_its_listing_keeps_its_own_labels(run):
    found = run("path,listing,title\np/a.jpg,1,2016 Kia Rio\np/b.jpg,1,2019 Audi A4")
    assert [row[1] for row in found.values()] == ["Kia", "Audi"]


def test_as_is_keeps_exact_names(run):
    assert run(CLEAN, as_is=True)["p/a.jpg"][1:3] == ("Škoda", "Octavia Combi")


def test_without_a_listing_column_folders_and_titles_group(run, make_photos):
    make_photos("2019 Audi A4/1.jpg", "2019 Audi A4/2.jpg")
    found = run(
        "path,title\np/a.jpg,Kia Rio EX\np/b.jpg,Kia Rio EX\np/c.jpg,\n"
        "2019 Audi A4/1.jpg,\n2019 Audi A4/2.jpg,"
    )
    assert len({row[0] for row in found.values()}) == 3
    assert found["2019 Audi A4/1.jpg"][:4] == ("2019 Audi A4", "Audi", "A4", 2019)


def test_an_empty_listing_cell_follows_its_title(run):
    found = run("path,listing,title\np/a.jpg,,Kia Rio\np/b.jpg,v1,Kia Rio\np/c.jpg,V1,")
    assert {row[0] for row in found.values()} == {"v1"}


def test_boxes_are_kept(run, rows):
    run("path,xmin,ymin,xmax,ymax\np/a.jpg,1,2.0,30,40\np/b.jpg,,,,")
    assert [row["box"] for row in rows().values()] == ["[1, 2, 30, 40]", None]


def test_rows_have_absolute_paths_and_plain_column_names(source):
    (source / "t.csv").write_text("File;View;Colour\n../a.jpg;interior;\n")
    (row,) = read_table(source / "t.csv")
    assert row == (2, source.parent / "a.jpg", {"path": "../a.jpg", "view": "interior"})
