import pytest

from vmmr_data import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.curation.importing.table_entries import read_table_entries


def box_of(folder, cells):
    columns = "x1;y1;x2;y2" if ";" in cells else "box"
    (table := folder / "photos.csv").write_text(f"path;{columns}\na.jpg;{cells}", "utf-8")
    return read_table_entries(table, Names(), as_is=False).entries[0].facts.box


@pytest.mark.parametrize(
    "cells",
    [
        "1,100;20.25;2,500;900",
        "1.100;20,25;2.500;900",
        "1\xa0100;20;2 500;900",
        "1.1E+03;20;2.5E+03;900",
        "[1.1e+03 2.0e+01 2.5e+03 900.]",
    ],
)
def test_numbers_as_spreadsheets_write_them(tmp_path, cells):
    assert box_of(tmp_path, cells) == (1100, 20, 2500, 900)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("#DIV/0!;20;300;200", "`x1` is '#DIV/0!'"),
        ("10;;300;200", "`y1` has no value"),
        ("1,100;20;2,500;900", "may be thousands or a decimal"),
        ("10 20 1e99 200", "is not left, top, right and bottom"),
    ],
)
def test_what_is_no_number_is_named(tmp_path, cells, cause):
    with pytest.raises(VmmrError, match=f"line 2: .*{cause}"):
        box_of(tmp_path, cells)
