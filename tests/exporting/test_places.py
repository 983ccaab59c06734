"""Where an export may go, and what a failure leaves."""

import json
import shutil

import pytest

import vmmr_data
from vmmr_data import BusyError, UsageError, VmmrError
from vmmr_data.augment.export import stage
from vmmr_data.augment.export.formats import FORMATS
from vmmr_data.core.walk import find_photos


def test_the_command(cli, workspace, manifest):
    summary = json.loads(cli("export", "cars", "--format", "HF", "--json").stdout)
    assert summary["path"] == str(workspace.root / "exports" / "cars-huggingface")
    assert sum(summary["images"].values()) == len(manifest)
    assert "use one of imagefolder" in cli("export", "cars", "--format", "voc", status=2).stderr


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_dataset_gives_the_same_bytes(export, dataset, tmp_path, snapshot, format):
    shutil.copytree(dataset, tmp_path / "other/datasets/cars", copy_function=shutil.copyfile)
    other = vmmr_data.export(tmp_path / "other", "cars", format, tmp_path / "out")
    assert snapshot(export(format).path) == snapshot(other.path)


def test_an_empty_folder_or_an_earlier_export_is_replaced(export, tmp_path):
    (tmp_path / "real").mkdir()
    (out := tmp_path / "link").symlink_to(tmp_path / "real")
    assert not export("csv", out).replaced
    (out / ".DS_Store").touch()
    assert export("webdataset", out).replaced
    assert out.is_symlink() and (out / "train-000000.tar").exists() and not (out / "train").exists()


@pytest.mark.parametrize("mine", ["out", "out/README.md", ".out.old/notes", ".out.part/notes"])
def test_what_is_not_an_export_stays(export, tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    with pytest.raises(VmmrError, match="--out"):
        export("csv", tmp_path / "out")
    assert (tmp_path / mine).read_text() == "mine"


@pytest.mark.parametrize("added", [".git/HEAD", "train/kia/mine.jpg"])
def test_an_export_that_was_added_to_stays(export, added):
    file = export("csv").path / added
    file.parent.mkdir(exist_ok=True)
    file.touch()
    with pytest.raises(VmmrError, match=f"{added} was added"):
        export("csv")
    assert file.exists()


def test_the_workspace_and_the_current_folder_are_no_place(
    export, workspace, tmp_path, monkeypatch
):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for out in (".", "..", "exports", "raw/new", "datasets/cars", "datasets/new", "../here"):
        with pytest.raises(UsageError):
            export("csv", workspace.root / out)


def test_an_interrupted_export_leaves_the_earlier_one(export, workspace, snapshot, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    folder = export("csv").path
    before = snapshot(folder.parent)
    monkeypatch.setattr(stage, "card", interrupt)
    for format, out in (("csv", None), ("yolo", None), ("yolo", folder)):
        with pytest.raises(KeyboardInterrupt):
            export(format, out)
    assert snapshot(folder.parent) == before


def test_a_rerun_clears_what_a_killed_export_left(export):
    folder = export("csv").path
    left = folder.rename(folder.with_name(".cars-csv.part"))
    assert export("csv").path.is_dir() and not left.exists()


def test_a_dataset_that_cannot_be_exported_says_why(export, workspace, dataset, rewrite, manifest):
    with pytest.raises(VmmrError, match="no dataset at"):
        vmmr_data.export(workspace, "vans", "csv")
    with workspace.lock("export"), pytest.raises(BusyError):
        export("csv")
    for rows, format, message in (
        ([], "csv", "has no images"),
        ([row | {"box": None} for row in manifest], "coco", "has no boxes"),
        ([manifest[0] | {"path": "train/../../../vmmr.toml"}], "hf", "damaged"),
        ([manifest[0] | {"class": "../up"}], "yolo", "damaged"),
        ([manifest[0] | {"path": "train/kia/gone.jpg"}], "csv", "gone.jpg is missing"),
    ):
        rewrite(rows)
        with pytest.raises(VmmrError, match=message):
            export(format)
    assert not (workspace.root / "exports").exists()


def test_an_import_skips_a_workspace_s_exports(export, workspace):
    export("imagefolder")
    assert find_photos(workspace.root, workspace.root).photos == []
