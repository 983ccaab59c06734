import json
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer
from samples import drawn_car

import vmmr_data
from vmmr_data.cli.app import app

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_and_flag_is_documented(name):
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    flags = {flag for option in COMMANDS[name].params for flag in option.opts if flag[:2] == "--"}
    assert flags >= {"--workspace", "--json"}
    assert f"| `{name}" in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert not [flag for flag in flags if not re.search(rf"{flag}\b(?!-)", manual)]


def test_each_public_name_loads_and_is_documented():
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert all(callable(getattr(vmmr_data, name)) for name in vmmr_data.__all__)
    assert not [name for name in vmmr_data.__all__ if not re.search(rf"\b{name}\b", manual)]


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "vmmr_data", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not re.findall(r"\| +(numpy|torch|scrapy|PIL|cv2|pyarrow)$", imports, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["clean"], 1, "holds no photos"),
        (["label"], 1, "holds no photos"),
        (["status"], 1, "holds no photos"),
        (["list"], 1, "holds no photos"),
        (["balance", "cars"], 1, "holds no photos"),
        (["train", "cars"], 1, "no dataset"),
        (["evaluate", "cars"], 1, "no model"),
        (["predict", "cars", "x.jpg"], 1, "no model"),
        (["import", "no/such/folder"], 1, "no/such/folder"),
        (["build", "no/such/folder"], 1, "no folder or table at no/such/folder"),
        (["build", "ftp://127.0.0.1/"], 2, "http"),
        (["demo", "--photos", "none.csv"], 1, "none.csv"),
        (["balance", "cars", "--target", "-1"], 2, "target must be"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_nothing(cli, workspace, arguments, status, cause):
    process = cli(*arguments, status=status)
    [line] = process.stderr.splitlines()
    assert line.startswith("error: ")
    assert cause in line
    assert not process.stdout
    assert not workspace.root.exists()


def test_a_site_that_does_not_answer_gives_one_line(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        [line] = cli("build", address, status=1).stderr.splitlines()
    assert "127.0.0.1" in line


def test_ctrl_c_exits_with_130(workspace, real_data):
    vmmr_data.import_photos(workspace, real_data / "dealers" / "labels.csv")
    command = [sys.executable, "-m", "vmmr_data", "clean", "-w", workspace]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not workspace.cache.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130


def test_json_lines_are_ascii_and_lose_no_character(cli, lot):
    name = "Škoda 🚗 \x9b31m \x7f"
    lot.add(name, drawn_car(0))
    lot.bring_in()
    printed = cli("list", "--json").stdout
    assert printed.isascii() and printed.strip().isprintable()
    assert [json.loads(printed)] == list(vmmr_data.list_photos(lot.workspace))
    assert name in json.loads(printed)["source"]
