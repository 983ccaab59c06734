import shutil

import pytest
from samples import Lot

import vmmr_data
from vmmr_data import BalanceOptions, TrainOptions, Workspace

SMALL = TrainOptions(recipe="vlocalize-mobilenetv3", size=64, epochs=1, workers=1)


@pytest.fixture(scope="session")
def two_months(tmp_path_factory):
    """`cars.previous` knows two classes. `cars` knows a third, and its cars were dealt anew."""
    folder = tmp_path_factory.mktemp("evaluating")
    lot = Lot(folder / "lot", Workspace(folder / "workspace"))
    lot.add_cars("Kia", "Rio", 8, body="van", year=2016, color="red")
    lot.add_cars("Škoda", "Octavia", 8, body="coupe", year=2018, color="blue")
    for name, row in lot.rows.items():
        row["vin"] = f"KNADN512BG600000{name[3]}" if name.startswith("Rio") else ""
    for seed, table in enumerate(["may.csv", "june.csv"]):
        ids = [photo["id"] for photo in lot.bring_in(table=table).values()]
        vmmr_data.correct(lot.workspace, ids, view="exterior")
        options = BalanceOptions(by="year", size=64, crop=False, target=0, test=0.4, seed=seed)
        vmmr_data.balance(lot.workspace, "cars", options)
        vmmr_data.train(lot.workspace, "cars", SMALL)
        lot.rows.clear()
        lot.add_cars("Audi", "A4", 5, year=2016)
    return lot.workspace


@pytest.fixture
def workspace(two_months, tmp_path):
    return Workspace(shutil.copytree(two_months.root, tmp_path / "workspace"))
