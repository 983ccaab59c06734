import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from alterations import repost
from PIL import Image
from samples import reasons

import vmmr_data
from vmmr_data.core import images

# Ends the process as `kill -9` does, just before its n-th write to a database.
DYING_CLEAN = """
import itertools, os, signal, sqlite3, sys
import vmmr_data

writes, connect = itertools.count(1), sqlite3.connect

def watch(statement):
    if statement.startswith(("COMMIT", "INSERT OR REPLACE INTO notes", "UPDATE pictures")):
        if next(writes) == int(sys.argv[2]):
            os.kill(os.getpid(), signal.SIGKILL)

def watched(*arguments, **settings):
    connection = connect(*arguments, **settings)
    connection.set_trace_callback(watch)
    return connection

sqlite3.connect = watched
vmmr_data.clean(sys.argv[1])
"""


@pytest.fixture
def decodes(monkeypatch):
    calls, decode = [], images.decode
    monkeypatch.setattr(images, "decode", lambda *given: calls.append(1) or decode(*given))
    return calls


@pytest.fixture
def stocked(lot, dealer_rows):
    chance = np.random.default_rng(0)
    for number, row in enumerate(dealer_rows[:140]):
        lot.add(f"photo{number}", row["file"], listing=row["listing"], title=row["title"])
        if number % 10 == 0:
            lot.add(f"copy{number}", repost(row["file"], "three of these", chance))
    lot.bring_in()
    return lot


def test_a_rerun_after_a_kill_at_any_write_gives_the_same_verdicts(stocked, tmp_path):
    def copy_of_workspace(name):
        return shutil.copytree(stocked.workspace.root, tmp_path / str(name))

    unbroken = copy_of_workspace("unbroken")
    vmmr_data.clean(unbroken, vmmr_data.CleanOptions(workers=1))
    for write in range(1, 100):
        workspace = copy_of_workspace(write)
        command = [sys.executable, "-c", DYING_CLEAN, workspace, str(write)]
        if (status := subprocess.run(command, check=False).returncode) == 0:
            break
        assert status == -signal.SIGKILL
        vmmr_data.clean(workspace)
        assert list(vmmr_data.list_photos(workspace)) == list(vmmr_data.list_photos(unbroken))
    assert write > 6


def test_only_new_photos_are_decoded_and_they_meet_all_earlier_ones(lot, exteriors, decodes):
    for number, file in enumerate(exteriors):
        lot.add(f"car{number}", file)
    lot.clean()
    decodes.clear()
    lot.add("repost", Image.open(exteriors[3]).reduce(2))
    photos = lot.clean()
    assert len(decodes) == 1
    assert photos["repost"]["duplicate_of"] == photos["car3"]["id"]


def test_other_thresholds_change_verdicts_and_decode_nothing(lot, exteriors, decodes):
    lot.add("car", exteriors[0])
    lot.add("copy", Image.open(exteriors[0]).reduce(2))
    usual = reasons(lot.clean())
    decodes.clear()
    assert reasons(lot.clean(min_match=1, min_side=400)) == {"car": None, "copy": "too_small"}
    assert reasons(lot.clean()) == usual == {"car": None, "copy": "duplicate"}
    assert not decodes


def test_a_deleted_cache_changes_no_verdict(stocked):
    before = stocked.clean()
    shutil.rmtree(stocked.workspace.cache)
    assert stocked.clean() == before


def test_a_photo_that_is_gone_is_missing_until_it_is_back(lot, exteriors, tmp_path):
    lot.add("car", exteriors[0])
    file = lot.workspace.root / lot.bring_in()["car"]["path"]
    file.rename(tmp_path / "away")
    assert vmmr_data.clean(lot.workspace).rejected == {"missing": 1}
    (tmp_path / "away").rename(file)
    assert vmmr_data.clean(lot.workspace).kept == 1


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_copy_stands_in_for_a_best_copy_that_was_deleted_by_hand(lot, exteriors, has_cache):
    lot.add("large", exteriors[0])
    lot.add("small", Image.open(exteriors[0]).reduce(2))
    (lot.workspace.root / lot.clean()["large"]["path"]).unlink()
    if not has_cache:
        shutil.rmtree(lot.workspace.cache)
    vmmr_data.clean(lot.workspace)
    assert reasons(lot.photos()) == {"large": "missing", "small": None}
