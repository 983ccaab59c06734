"""A workspace of every released format opens whole."""

from pathlib import Path

import pytest
from formats.unpacking import unpack

import vmmr_data
from vmmr_data.core import catalog, datasets
from vmmr_data.training import model

FIXTURES = sorted(Path(__file__).parent.glob("[0-9]*/"), key=lambda folder: int(folder.name))


@pytest.fixture(params=FIXTURES, ids=lambda folder: f"format {folder.name}")
def expected(request, workspace):
    return unpack(request.param, workspace.root)


def test_its_catalog_and_files_are_whole(workspace, expected):
    listed = vmmr_data.list_photos(workspace, decisions=True)
    for photo, frozen in zip(listed, expected["photos"], strict=True):
        photo["by"] = {field: own["by"] for field, own in photo["decisions"].items()}
        assert {key: photo[key] for key in frozen} == frozen
    status = vmmr_data.status(workspace)
    assert {key: getattr(status, key) for key in expected["status"]} == expected["status"]
    checked = vmmr_data.check(workspace)
    assert (checked.problems, checked.datasets, checked.models) == ([], 1, 1)


def test_its_dataset_and_model_work(workspace, expected):
    assert vmmr_data.export(workspace, "cars", "csv").images == expected["images"]
    assert not vmmr_data.report(workspace, "cars").failed_checks
    assert not vmmr_data.train(workspace, "cars").fitted
    assert vmmr_data.evaluate(workspace, "cars").top1 == expected["top1"]
    photo = workspace.root / expected["photos"][0]["path"]
    [found] = vmmr_data.predict(workspace, "cars", photo, crop=False, always_answer=True)
    assert [found.make, found.confidence] == pytest.approx(expected["prediction"], abs=1e-3)


def test_work_goes_on_in_it_and_no_photo_changes_its_split(workspace, expected):
    def splits():
        manifest = datasets.open_dataset(workspace.dataset("cars")).manifest.to_pylist()
        return {row["photo_id"]: row["split"] for row in manifest}

    before = splits()
    vmmr_data.balance(workspace, "cars", vmmr_data.balance_options(workspace, "cars", size=48))
    assert splits() == before
    assert vmmr_data.train(workspace, "cars").fitted
    assert vmmr_data.check(workspace).ok


def test_the_last_fixture_is_of_the_formats_that_are_written_now(workspace, tmp_path):
    def tables(own):
        with own.catalog(create=True) as opened:
            return opened.column(
                """SELECT m.name || '.' || c.name FROM sqlite_master m, pragma_table_info(m.name) c
                   WHERE m.type = 'table' ORDER BY 1"""
            )

    versions = unpack(FIXTURES[-1], workspace.root)["versions"]
    assert versions == [catalog.SCHEMA_VERSION, datasets.FORMAT_VERSION, model.FORMAT_VERSION]
    assert tables(workspace) == tables(vmmr_data.Workspace(tmp_path / "new"))
