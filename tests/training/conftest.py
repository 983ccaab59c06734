import shutil

import pytest
from train_data import dataset_of, stanford_rows

from vmmr_data import Workspace

# Two makes have two classes each, and one model has two years.
CLASSES = {
    ("Ferrari", "458 Italia Coupe", "2012"),
    ("Jeep", "Wrangler SUV", "2012"),
    ("Ford", "E-Series Wagon Van", "2012"),
    ("Ford", "GT Coupe", "2006"),
    ("Volkswagen", "Golf Hatchback", "1991"),
    ("Volkswagen", "Golf Hatchback", "2012"),
}
COLORS = {"Ferrari": "red", "Jeep": "black"}  # made up, so that a color head has something to learn


@pytest.fixture(scope="session")
def six_classes(real_data, tmp_path_factory):
    """A dataset `cars` of real photos. Tests add models to it under names of their own."""
    rows = [
        {**row, "color": COLORS.get(row["make"], "")}
        for row in stanford_rows()
        if (row["make"], row["model"], row["year"]) in CLASSES
    ]
    return dataset_of(tmp_path_factory.mktemp("six-classes"), rows)


@pytest.fixture
def cars(six_classes, workspace):
    """That dataset alone, in the workspace of `cli`."""
    shutil.copytree(six_classes.datasets, workspace.datasets)
    return Workspace(workspace)
