"""What a later release wrote is refused by each command that would use it, and left as it is."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import typer
from crawling.dealer_site import Site
from faults.stages import command, every_byte
from formats.unpacking import picture, unpack

from vmmr_data import VmmrError
from vmmr_data.cli.app import app

# Each command, and what it uses besides the catalog.
COMMANDS = {
    "build {folder}": "dataset model",
    "demo --name cars": "dataset",
    "crawl {site}": "",
    "import {folder}": "",
    "clean": "",
    "fit-views": "",
    "crop": "",
    "label": "",
    "review --no-open": "",
    "balance cars --reset": "dataset",
    "export cars --format csv": "dataset",
    "export cars --format onnx": "model",
    "train cars --recipe finetune": "dataset model",
    "evaluate cars": "dataset model",
    "predict cars {folder}": "model",
    "explain cars {folder}": "model",
    "search cars red {folder}": "model",
    "status": "",
    "status --check": "dataset model",
    "list": "",
    "report cars": "dataset model",
    "set kia0 --year 2001": "",
    "forget kia0 --yes": "dataset model",
}
CASES = [(line, part) for line, parts in COMMANDS.items() for part in ["catalog", *parts.split()]]


@pytest.fixture(scope="module")
def site():
    server = Site()
    yield server
    server.stop()


def test_every_command_that_uses_a_workspace_is_tried():
    tried = {line.split()[0] for line in COMMANDS}
    assert set(typer.main.get_command(app).commands) - tried == {"inspect", "query"}


@pytest.mark.parametrize(("line", "part"), CASES)
def test_a_newer_format_is_refused_unharmed(workspace, tmp_path, site, line, part):
    unpack(Path(__file__).with_name("1"), workspace.root)
    if part == "catalog":
        with closing(sqlite3.connect(workspace.catalog_file)) as catalog:
            catalog.execute("PRAGMA user_version = 99")
    else:
        file = workspace.root / f"{part}s" / "cars" / f"{part}.json"
        file.write_text(json.dumps({"format": 99}))
    (folder := tmp_path / "2016 Kia Rio").mkdir()
    (folder / "1.bmp").write_bytes(picture("new"))
    before = every_byte(workspace.root)
    with pytest.raises(VmmrError, match=rf"{part}\.\w+ has format version 99.*upgrade"):
        command(
            workspace.root, *(word.format(folder=folder, site=site.url) for word in line.split())
        )
    assert {k: v for k, v in every_byte(workspace.root).items() if k[:6] != ".locks"} == before
