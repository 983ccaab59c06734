import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from samples import Lot, read_rows

from vmmr_data.core.workspace import Workspace

ROOT = Path(__file__).resolve().parent.parent

# A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The tests run on all cores at once, where PyTorch's own threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

LONGEST_FILES = ("test_recipes", "test_ray", "test_interruptions", "test_surroundings")


def pytest_collection_modifyitems(items):
    """A file runs on one core, so the long ones go first."""
    items.sort(key=lambda item: item.path.stem not in LONGEST_FILES)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos and pages, which may not be redistributed with the project."""
    folder = Path(os.environ.get("VMMR_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no real test data at {folder}; set VMMR_TEST_DATA")
    return folder


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def lot(tmp_path, workspace):
    return Lot(tmp_path / "lot", workspace)


@pytest.fixture(scope="session")
def dealer_rows(real_data):
    rows = read_rows(real_data / "dealers" / "labels.csv")
    return [{**row, "file": real_data / "dealers" / row["path"]} for row in rows]


@pytest.fixture(scope="session")
def exteriors(dealer_rows):
    """One real photo of each of twelve cars, from both dealers."""
    by_listing = {row["listing"]: row["file"] for row in dealer_rows if row["view"] == "exterior"}
    return list(by_listing.values())[4::10]


@pytest.fixture
def cli(workspace):
    """Runs the real command on `workspace`, checks its exit status and returns the process."""

    def run(*arguments, status=0, **environment):
        process = subprocess.run(
            [sys.executable, "-m", "vmmr_data", *map(str, arguments)],
            env={**os.environ, "VMMR_WORKSPACE": str(workspace.root), **environment},
            capture_output=True,
            text=True,
            check=False,
        )
        assert process.returncode == status, process.stderr
        return process

    return run
