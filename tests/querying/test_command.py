import json
import os
import subprocess
import sys

from vmmr_data.searching.query import MAX_CHARACTERS


def piped(data, folder, *python_flags):
    command = [sys.executable, *python_flags, "-m", "vmmr_data", "query", "-", "--json"]
    environment = {**os.environ, "VMMR_WORKSPACE": str(folder / "absent")}
    return subprocess.run(command, input=data, env=environment, capture_output=True, check=False)


def test_a_report_on_stdin_needs_no_workspace_and_no_heavy_library(tmp_path):
    report = "\ufeffA grey Škoda left.\r\nIt’s a 2014, an Octavia.\r\n"
    process = piped(report.encode(), tmp_path, "-X", "importtime")
    target = {"make": "Skoda", "model": "Octavia", "years": [2014], "colors": ["grey"]}
    assert json.loads(process.stdout) == {"targets": [target]}
    assert b"numpy" not in process.stderr
    assert not list(tmp_path.iterdir())


def test_a_workspaces_aliases_hold_and_quotes_may_be_left_out(cli, workspace):
    workspace.root.mkdir()
    (workspace.root / "vmmr.toml").write_text('[aliases.makes]\nVauxhall = "Opel"\n')
    shown = cli("query", "red", "Vauxhall", "Corsa,", "about", "2014").stdout
    assert shown == "Opel Corsa, 2013-2015, red\n"


def test_bad_input_gets_one_line(tmp_path):
    for data, status, cause in [
        (b"Hyundai Civic", 1, b"there is no Hyundai Civic"),
        ("red Prius".encode("utf-16"), 1, b"not UTF-8"),
        (b"red " * MAX_CHARACTERS, 2, b"longer than 100,000"),
    ]:
        process = piped(data, tmp_path)
        assert (process.returncode, process.stdout) == (status, b"")
        assert [cause in line for line in process.stderr.splitlines()] == [True]
