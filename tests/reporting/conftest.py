import shutil

import lxml.html
import pytest
from samples import Lot, drawn_car

import vmmr_data


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """31 photos: 27 kept, of which Audi's 2 are too few for a class, and 4 rejected."""
    folder = tmp_path_factory.mktemp("reporting")
    lot = Lot(folder / "lot", vmmr_data.Workspace(folder / "workspace"))
    lot.add_cars("Škoda", "Octavia", 8, year=2016, color="red")
    lot.add_cars("Kia", "Rio", 4, year=2018, color="blue")
    lot.add_cars("Audi", "A4", 1, year=2016)
    lot.add("one", drawn_car("twice"), make="Kia", model="Rio", year=2018, color="blue")
    lot.add("other", drawn_car("twice"), make="Kia", model="Ceed", year=2018, color="blue")
    lot.add("again", drawn_car("Octavia0-0"), **_labels(lot, "Octavia0-0"))
    lot.add("tiny", drawn_car("tiny").resize((40, 30)), make="Kia", model="Rio")
    lot.add("broken", b"not a photo", make="Kia", model="Rio")
    lot.bring_in_drawings()
    options = vmmr_data.BalanceOptions(size=64, crop=False, target=8, filters="affine")
    vmmr_data.balance(lot.workspace, "cars", options)
    return lot.workspace


def _labels(lot, name):
    return {key: value for key, value in lot.rows[name].items() if key != "path"}


@pytest.fixture
def balanced(original, workspace):
    shutil.copytree(original.root, workspace.root)
    return workspace


class Page:
    def __init__(self, summary):
        self.summary = summary
        self.tree = lxml.html.fromstring(summary.path.read_bytes())

    def texts(self, selector):
        return [" ".join(" ".join(e.itertext()).split()) for e in self.tree.cssselect(selector)]

    def text(self, selector):
        return " ".join(self.texts(selector))


@pytest.fixture
def report(workspace):
    return lambda *names, **options: Page(vmmr_data.report(workspace, *names, **options))
