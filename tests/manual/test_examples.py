"""Runs the commands and programs that the manual shows, page by page."""

import logging
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import typer
from filming import camera, watch
from typer.testing import CliRunner

import vmmr_data
from vmmr_data.cli.app import app
from vmmr_data.core.settings import SECTIONS
from vmmr_data.labeling.review.stage import Review

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|console|python|toml)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^(?:\$ |\.venv/bin/|torchrun .* -m )?vmmr[-_]data (.*)", re.MULTILINE)

# Added to a command that would otherwise take minutes.
SHORTER = {"--recipe": "--epochs 1 --size 64", "--duration": "--duration 0.5"}
# These need a machine or a site that is not here, and are only parsed. Their own tests run them.
PARSED_ONLY = ("--engine ray", "--spider", "--profile", "--recipe student", "--recipe wmhbp$")


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run_command(line):
    line, _, source = re.sub(r"\s+#.*", "", line).partition(" < ")
    if any(re.search(pattern, line) for pattern in PARSED_ONLY):
        name, *words = shlex.split(line)
        typer.main.get_command(app).commands[name].make_context(name, words)
        return None
    more = " ".join(flags for mark, flags in SHORTER.items() if mark in line)
    typed = Path(source).read_text() if source else "y\n"
    result = CliRunner().invoke(app, shlex.split(f"{line} {more}"), typed, catch_exceptions=False)
    assert result.exit_code == 0, (line, result.output)
    return result.stdout


@pytest.fixture
def stand_ins(desk, site, tmp_path, monkeypatch):
    """Puts the reader at a copy of the desk. Gives what stands in for each name in an example."""
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    monkeypatch.setattr(Review, "wait", Review.close)
    monkeypatch.setattr("webbrowser.open", logging.info)
    photo = next(vmmr_data.list_photos("workspace"))
    with camera(watch("camera.mp4")[2]) as stream:
        yield {
            r"(?<=inspect )https://dealer.example/car/17": site.url + min(site.adverts)[1:],
            r"https://dealer.example/stock|\bURL\b|(?<=forget )dealer.example": site.url,
            "rtsp://camera.example/live": stream,
            "PHOTO_ID|3f2a9c0d51e7b864": photo["id"],
            '"2016 Toyota Camry Auto"': shlex.quote(photo["listing"]),
            "--make 'Land Rover' --model Defender": "--make Skoda --model Octavia",
            "~/|/data/": "",
            "black BMW": "black Golf",
            "target=200": "target=6",
            ', engine="ray", address="10.0.0.5:6379"': "",
        }


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_of_a_page_run(page, stand_ins):
    for language, text in blocks(page):
        for shown, real in stand_ins.items():
            text = re.sub(shown, real, text)
        if language == "toml":
            check_settings(text)
        elif language == "python":
            if "onnxruntime" in text:
                vmmr_data.export_onnx("workspace", "cars", "model.onnx")
            exec(text, {"__name__": "example"})
        elif language == "console":
            for exchange in re.split(r"^(?=\$ )", text, flags=re.MULTILINE)[1:]:
                line, _, shown = exchange.partition("\n")
                printed = run_command(COMMAND.match(line)[1])
                assert printed == shown or not shown
        else:
            for line in COMMAND.findall(text):
                run_command(line)


def check_settings(text):
    if tomllib.loads(text).keys() <= set(SECTIONS):  # else a site's profile
        Path("elsewhere").mkdir(exist_ok=True)
        Path("elsewhere/vmmr.toml").write_text(text, encoding="utf-8")
        run_command("query -w elsewhere Prius")
