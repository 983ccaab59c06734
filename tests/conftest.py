import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos and pages, which may not be redistributed with the project."""
    folder = Path(os.environ.get("VMMR_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no real test data at {folder}; set VMMR_TEST_DATA")
    return folder
