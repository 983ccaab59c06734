"""A quick round of scripts/fuzz.py, and the kinds of input that once broke a parser."""

import gc
import json
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from properties.vehicles import NAMES

from vmmr_data import VmmrError, read_annotations
from vmmr_data.core.addresses import is_web_address
from vmmr_data.core.names import Names
from vmmr_data.curation.importing.sources import read_source
from vmmr_data.curation.importing.tables import read_table
from vmmr_data.spiders.reading.literals import parse_script
from vmmr_data.spiders.sitemaps import read_sitemap

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "fuzz.py"


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_mutated_input_gives_a_result_or_a_plain_error(tmp_path):
    command = [sys.executable, SCRIPT, "--rounds", "150", "--slow", "30", "--out", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    assert ", 0 accepted" not in run.stdout and "150 tried" in run.stdout


@pytest.mark.parametrize("host", ["[::1]stock", "cdn.2016", "1.2.3.400"])
def test_a_host_that_scrapy_cannot_take_is_no_address(host):
    assert is_web_address("http://[::1]:8000/") and not is_web_address(f"http://{host}/1.jpg")


def test_names_that_are_no_longer_used_are_freed():
    names = Names()
    assert names.resolve(title="Kia Rio") == names.read_title("Kia Rio")
    table = weakref.ref(names._table)
    del names
    gc.collect()
    assert table() is None


def test_escapes_in_a_script_string():
    assert parse_script(r"a = 'Kia\nRio \ud83d\ude97 \ud83d'") == {"a": "Kia\nRio 🚗 \ufffd"}


@pytest.mark.parametrize("odd", [b"&#xD83D;&#xDE97;", b"\xe9"])
def test_a_broken_character_costs_a_sitemap_one_address_at_most(odd):
    entries = b"<url><loc>/1</loc><a>%s</a></url><url><loc>/%s</loc></url><url><loc>/3</loc></url>"
    pages, _ = read_sitemap(b"<urlset>" + entries % (odd, odd))
    assert (pages[0], pages[-1]) == ("/1", "/3")


def test_half_an_emoji_in_json_lines_is_dropped(tmp_path):
    table = written(tmp_path / "a.jsonl", json.dumps({"path": "a.jpg", "title": "Kia Rio\ud83d"}))
    assert read_table(table)[0].cells["title"] == "Kia Rio"


def test_a_quote_counts_only_under_the_tables_own_separator(tmp_path):
    table = written(tmp_path / "a.tsv", 'path\ttitle\na.jpg\tKia Rio, "as new\nb.jpg\tKia Ceed')
    assert [row.cells["title"] for row in read_table(table)] == ['Kia Rio, "as new', "Kia Ceed"]


def test_a_table_may_name_a_windows_share(tmp_path, workspace):
    table = written(tmp_path / "a.csv", "path\n" + r"\\nas\photos\kia\rio\a.jpg")
    [entry] = read_source(table, workspace, as_is=False).entries
    assert (entry.location.name, entry.car.statement.model) == ("a.jpg", "rio")


@pytest.mark.parametrize("path", ["file://[", "~\0/a.jpg"])
def test_what_is_no_path_is_named_with_its_line(tmp_path, path):
    with pytest.raises(VmmrError, match=r"line 2: .* is no path"):
        read_table(written(tmp_path / "a.csv", f"path\n{path}"))


@pytest.mark.parametrize(
    ("name", "left"),
    [("7", "1"), ('"kia"', "1e999"), ('"kia"', "9" * 20), ("[" * 9999, "1"), (r'"\ud800"', "1")],
    ids=["number", "infinite", "huge", "nested", "half a character"],
)
def test_odd_annotations_of_a_published_set_are_named(tmp_path, workspace, name, left):
    sample = f'{{"annotation": {name}, "instances": [{{"path": "a", "2DBB": [{left}, 1, 9, 9]}}]}}'
    written(tmp_path / "json_data" / "dataset.json", f'{{"samples": [{sample}]}}')
    with pytest.raises(VmmrError, match="its annotations differ"):
        read_source(tmp_path, workspace, as_is=True)


def test_an_id_of_many_zeros_takes_no_time(tmp_path):
    ids = ["0" * 130_000 + "x", "0" * 130_000 + "7", "000"]  # the first took minutes
    rows = "".join(f"1,{id_},10,10,50,50\n" for id_ in ids)
    table = written(tmp_path / "gt.csv", f"frame,id,left,top,width,height\n{rows}")
    assert [each.id for each in read_annotations(table, NAMES)] == [ids[0], "7", "0"]
