import sqlite3
import time
from contextlib import closing

import pytest
from samples import drawn_car

import vmmr_data
from vmmr_data import BusyError, CleanOptions, UsageError, VmmrError, Workspace
from vmmr_data.core.executor import map_photos
from vmmr_data.core.files import atomic_folder, slug


def test_a_second_run_of_a_stage_is_told_to_wait(lot, cli):
    lot.add("car", drawn_car(1))
    lot.bring_in()
    with lot.workspace.stage("clean", CleanOptions()):
        assert "another `clean` is running" in cli("clean", status=1).stderr
        assert "To clean" in cli("status").stdout
        with pytest.raises(BusyError):
            vmmr_data.clean(lot.workspace)


def test_a_newer_catalog_is_refused_unharmed(lot):
    lot.add("car", drawn_car(1))
    lot.bring_in()
    path = lot.workspace.root / "catalog.sqlite"
    with closing(sqlite3.connect(path)) as catalog:
        catalog.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(VmmrError, match=r"version 99.*upgrade"):
        vmmr_data.status(lot.workspace)
    assert path.read_bytes() == before


def test_a_moved_workspace_opens_whole(lot, tmp_path):
    lot.add("car", drawn_car(1))
    before = lot.clean()["car"]
    moved = Workspace(lot.workspace.root.rename(tmp_path / "přesunuto 車"))
    assert vmmr_data.clean(moved).measured == 0
    assert list(vmmr_data.list_photos(moved)) == [before]


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".hidden", "x" * 65, "cars.previous"])
def test_a_name_cannot_leave_its_folder_or_take_an_earlier_versions(workspace, name):
    with pytest.raises(UsageError):
        vmmr_data.balance(workspace, name)


def test_folder_names_are_safe_and_distinct():
    assert [slug(text) for text in ("Škoda", "../../etc", None)] == ["skoda", "etc", "unknown"]
    names = {slug(text) for text in ("CON", "Лада", "トヨタ", "x" * 300, "x" * 301)}
    assert len(names) == 5
    assert all(name.isascii() and name != "con" and len(name) < 64 for name in names)


def test_a_folder_that_fails_midway_leaves_the_old_one(tmp_path):
    with atomic_folder(tmp_path / "set") as folder:
        (folder / "old").touch()
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "set") as folder:
        (folder / "new").touch()
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.rglob("*")] == ["set", "old"]


def test_the_executor_keeps_the_order_and_reads_ahead_only_a_little():
    taken = []

    def slow_at_first(number):
        time.sleep(0.02 * (number < 2))
        return number

    items = (taken.append(number) or number for number in range(10_000))
    results = map_photos(slow_at_first, items, "", None, workers=4)
    assert [next(results) for _ in range(5)] == [0, 1, 2, 3, 4]
    assert len(taken) < 100
