import os
import subprocess
import sys
from pathlib import Path

import pytest

from vmmr_data.core.workspace import Workspace

ROOT = Path(__file__).resolve().parent.parent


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
