"""`forget` and exports."""

import shutil

import pytest

import vmmr_data
from vmmr_data import BusyError, forget, plan_forget
from vmmr_data.augment.export.formats import FORMATS


@pytest.fixture
def car(manifest):
    return next(row for row in manifest if row["box"] and row["split"] == "train")


def test_no_copy_stays_in_the_workspace(export, workspace, dataset, car, snapshot):
    image = (dataset / car["path"]).read_bytes()
    folders = [export(format).path for format in FORMATS]
    folders.append(export("csv", workspace.root / "mine" / "table").path)
    folders.append(shutil.copytree(folders[0], workspace.root / "backup"))
    folders[1] = folders[1].rename(workspace.root / "exports" / "renamed")
    folders[2] = folders[2].rename(folders[2].with_name(f".{folders[2].name}.part"))
    shutil.rmtree(folders[2] / ".vmmr-export")

    plan = plan_forget(workspace, car["listing"])
    assert (sorted(plan.exports), plan.exports_out_of_reach) == (sorted(folders), [])
    assert f"the whole export {folders[0]}" in str(plan) and all(f.exists() for f in folders)
    forget(workspace, car["listing"])
    assert not [name for name, data in snapshot(workspace.root).items() if image in data]
    assert not any(folder.exists() for folder in folders)
    assert snapshot(workspace.root / "exports") == {}


def test_other_exports_and_added_files_stay(export, workspace, car, snapshot):
    folder = export("yolo").path
    before = snapshot(folder)
    assert forget(workspace, "Audi0").exports == [] and snapshot(folder) == before
    (folder / "train" / "notes.txt").write_bytes(b"mine")
    forget(workspace, car["listing"])
    assert snapshot(folder) == {"train/notes.txt": b"mine"}


def test_exports_out_of_reach_are_named_and_left(export, workspace, car, tmp_path, snapshot):
    outside, moved = export("hf", tmp_path / "outside").path, export("csv").path
    moved.rename(tmp_path / "moved")
    before = snapshot(outside)
    done = forget(workspace, car["listing"])
    assert (done.exports, done.exports_out_of_reach) == ([], [outside, moved])
    assert f"written to {outside} has copies" in str(done) and snapshot(outside) == before


def test_a_replaced_export_is_not_named(export, workspace, rewrite, manifest, car, tmp_path):
    export("csv", tmp_path / "outside")
    rewrite([row for row in manifest if row["listing"] != car["listing"]])
    export("csv", tmp_path / "outside")
    assert plan_forget(workspace, car["listing"]).exports_out_of_reach == []


def test_a_moved_workspace_with_its_exports_on_another_disk(export, workspace, car, tmp_path):
    (tmp_path / "disk").mkdir()
    (workspace.root / "exports").symlink_to(tmp_path / "disk")
    folder = export("csv").path
    done = forget(workspace.root.rename(tmp_path / "moved"), car["listing"])
    assert (done.exports, done.exports_out_of_reach, folder.exists()) == ([folder], [], False)


def test_the_next_card_counts_what_is_left(export, workspace, manifest, car):
    with workspace.lock("export"), pytest.raises(BusyError):
        forget(workspace, car["listing"])
    forget(workspace, car["listing"])
    left = {row["photo_id"] for row in manifest if row["listing"] != car["listing"]}
    card = (vmmr_data.export(workspace, "cars", "csv").path / "README.md").read_text()
    assert f"| `photos.csv` | {len(left)} |" in card
