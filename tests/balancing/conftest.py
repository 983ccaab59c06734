import pandas
import pytest

import vmmr_data


@pytest.fixture
def balance(workspace):
    """Balances, and returns the manifest; `balance.summary` is the last summary."""

    def run(name="cars", **flags):
        options = vmmr_data.balance_options(workspace, name, **{"size": 96, "crop": False, **flags})
        summary = vmmr_data.balance(workspace, name, options)
        run.summary = summary
        return pandas.read_parquet(summary.path / "manifest.parquet")

    return run


@pytest.fixture
def stocked(lot):
    lot.add_cars("Škoda", "Octavia", 20, year=2016, color="red")
    lot.add_cars("Škoda", "Fabia", 10, year=2018, color="blue")
    lot.add_cars("Kia", "Rio", 4, year=2016, color="blue")
    lot.add_cars("Audi", "A4", 2, year=2016)
    lot.bring_in_drawings()
    return lot
