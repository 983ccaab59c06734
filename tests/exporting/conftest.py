import os
import shutil

import pytest
from pyarrow import parquet
from samples import Lot, drawn_car

import vmmr_data

# Before `datasets` loads: online, it reports each load to the hub.
os.environ["HF_DATASETS_OFFLINE"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"


@pytest.fixture(scope="session")
def balanced(tmp_path_factory):
    """Four classes with a box on each car's first photo. Audi then leaves a gap in the ids."""
    root = tmp_path_factory.mktemp("private-folder")
    lot = Lot(root / "lot", vmmr_data.Workspace(root / "workspace"))
    for make, cars in (("Audi", 3), ("Kia", 4), ("Skoda", 8), ("Volvo", 5)):
        for car in range(cars):
            for number, box in enumerate([{"x1": 40, "y1": 80, "x2": 440, "y2": 320}, {}]):
                name = f"{make}{car}-{number}"
                lot.add(name, drawn_car(name), make=make, listing=f"{make}{car}", **box)
    lot.bring_in_drawings()
    options = {"by": "make", "size": 96, "crop": False, "target": 12}
    for makes in ((), ("Kia", "Skoda", "Volvo")):
        vmmr_data.balance(lot.workspace, "cars", vmmr_data.BalanceOptions(make=makes, **options))
    return lot.workspace


@pytest.fixture
def dataset(balanced, workspace):
    shutil.copytree(balanced.root, workspace.root)
    return workspace.dataset("cars")


@pytest.fixture
def manifest(dataset):
    return parquet.read_table(dataset / "manifest.parquet").to_pylist()


@pytest.fixture
def export(workspace, dataset):
    return lambda format, out=None: vmmr_data.export(workspace, "cars", format, out)


@pytest.fixture
def rewrite(dataset):
    """Gives the dataset other rows, and other entries in its description."""
    from vmmr_data.core.datasets import read_description, write_records

    return lambda rows, **said: write_records(dataset, read_description(dataset) | said, [rows])


@pytest.fixture
def snapshot():
    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return read
