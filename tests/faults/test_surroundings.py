"""Each stage after something happened to its workspace, which has also been moved."""

import os
import shutil
import sys
from contextlib import contextmanager

import pytest
from faults.mishaps import obey_permissions, run
from faults.stages import STAGES, command, every_byte, files, flip_a_byte, follow_repairs

import vmmr_data
from vmmr_data.core.datasets import open_dataset
from vmmr_data.core.files import stamp_of
from vmmr_data.curation.cleaning import backbones

WITH_CACHE = [
    stage for stage in STAGES if stage not in ("crawl", "import", "set", "clean", "build")
]

needs_permissions = pytest.mark.skipif(
    os.geteuid() == 0 and sys.platform != "linux", reason="root can write anywhere"
)


@contextmanager
def read_only(folder):
    folder.mkdir(exist_ok=True)
    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@needs_permissions
@pytest.mark.parametrize("stage", STAGES)
def test_a_read_only_folder_is_named_and_a_rerun_finishes(story, root, stage):
    with read_only(folder := story.before(stage, root) / STAGES[stage].writes_in):
        outcome = run(root, story.arguments(stage), obey_permissions)
    line = outcome.stderr.splitlines()[-1]
    assert (outcome.status, "Traceback" in outcome.stderr) == (1, False), outcome
    assert line.startswith("error: ")
    assert "Permission denied" in line or "read-only" in line
    assert str(folder) in line
    story.finish(stage, root)


@needs_permissions
def test_a_read_only_workspace_can_be_looked_at(story, root, tmp_path):
    looks = ["status"], ["status", "--check"], ["list"], ["report", "--out", tmp_path / "r.html"]
    with read_only(story.after("report", root)):
        assert [run(root, look, obey_permissions)[:2] for look in looks] == [(0, "")] * len(looks)


@pytest.mark.parametrize("stage", WITH_CACHE)
def test_a_deleted_cache_changes_nothing(story, root, stage):
    shutil.rmtree(story.before(stage, root) / "cache")
    story.finish(stage, root)


@pytest.mark.parametrize("stage", ["clean", "label", "train anew", "search"])
@pytest.mark.parametrize("spared", [0, 1], ids=["wholly", "past its first page"])
def test_a_damaged_cache_is_made_again(story, root, stage, spared):
    own = {"clean": "clean-*", "label": "paint-*", "search": "search/*"}.get(stage, "features-*")
    [sound] = story.after(stage, root.with_name("later")).glob(f"cache/{own}.sqlite")
    cache = story.before(stage, root) / sound.relative_to(root.with_name("later"))
    cache.parent.mkdir(parents=True, exist_ok=True)
    data = sound.read_bytes()
    kept = spared * int.from_bytes(data[16:18]) * (1 + (stage == "search"))
    cache.write_bytes(data[:kept].ljust(len(data), b"\xaa"))
    if spared:
        with pytest.raises(vmmr_data.VmmrError, match=f"{cache.name} was damaged.*again"):
            command(root, *story.arguments(stage))
    story.finish(stage, root)


@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage != "crawl"])
def test_photos_that_were_deleted_or_changed_are_left_out_until_restored(story, root, stage):
    photos = list(vmmr_data.list_photos(story.before(stage, root)))
    crawled = [photo for photo in photos if photo["source"].endswith("a.jpg")]
    (root / crawled[0]["path"]).unlink()
    flip_a_byte(root / crawled[1]["path"])
    command(root, *story.arguments(stage))
    if stage.startswith("balance"):
        used = open_dataset(root / "datasets" / "cars").manifest["photo_id"].to_pylist()
        assert not {photo["id"] for photo in crawled}.intersection(used)
    if stage in ("clean", "crop", "label"):
        missing = vmmr_data.list_photos(root, reason="missing")
        assert [photo["id"] for photo in missing] == [photo["id"] for photo in crawled]
    follow_repairs(root, vmmr_data.check(root).problems)
    assert vmmr_data.check(root).ok
    whole = story.undisturbed(stage)[1]
    assert {f"raw/{path}" for path in files(root / "raw")} == {p for p in whole if p[:4] == "raw/"}


@pytest.mark.parametrize("stage", ["clean", "crop", "label", "balance"])
def test_no_result_comes_from_bytes_that_decayed_unnoticed(story, root, stage):
    """A failing disk changes neither size nor time, so the catalog is given the file's stamp."""
    photo = next(vmmr_data.list_photos(story.before(stage, root), listing="Audi1"))
    flip_a_byte(file := root / photo["path"])
    with vmmr_data.Workspace(root).catalog() as catalog:
        query = "UPDATE photos SET checked = ? WHERE id = ?"
        catalog.execute(query, (stamp_of(file.stat()), photo["id"]))
    if stage == "clean":
        assert vmmr_data.clean(root).rejected["missing"] == 1
    else:
        with pytest.raises(vmmr_data.VmmrError, match=f"{file.name} has changed.*--check"):
            command(root, *story.arguments(stage))
    follow_repairs(root, vmmr_data.check(root).problems)
    story.finish(stage, root)


@pytest.mark.parametrize("harm", [flip_a_byte, os.unlink, lambda file: os.truncate(file, 500)])
def test_a_harmed_dataset_image_is_neither_used_nor_handed_on(story, root, harm):
    story.after("train", root)
    harm(next(root.glob("datasets/cars/val/*/*.jpg")))
    for arguments in (
        "export cars --format csv",
        "train other --dataset cars",
        "evaluate cars --split val",
    ):
        with pytest.raises(vmmr_data.VmmrError, match=r"jpg is \w+; run `vmmr-data balance"):
            command(root, *arguments.split())
    command(root, *story.arguments("balance anew"))
    whole = story.after("balance anew", root.with_name("whole"))
    assert every_byte(root / "datasets/cars/val") == every_byte(whole / "datasets/cars/val")


def test_a_damaged_compiled_network_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(backbones, "compiled_models_folder", lambda: tmp_path)
    (graph := tmp_path / "resnet18.onnx").write_bytes(bytes(5000))
    with pytest.raises(vmmr_data.VmmrError, match=r"resnet18\.onnx.*delete it"):
        backbones.open_session(graph, [])
