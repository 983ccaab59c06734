"""Stanford Cars, or some of its classes, as a workspace that the training benchmarks share."""

import random

from harness import DATA, read_csv, write_csv

import vmmr_data

STANFORD = DATA / "stanford"


def stanford_rows():
    return [{**row, "path": STANFORD / row["path"]} for row in read_csv(STANFORD / "labels.csv")]


def class_of(row):
    return row["make"], row["model"], row["year"]


def some_classes(rows, count, seed):
    chosen = random.Random(seed).sample(sorted({class_of(row) for row in rows}), count)
    return [row for row in rows if class_of(row) in chosen]


def dataset_of(folder, rows, name="cars"):
    """A workspace with these rows as they are published, made on first use."""
    workspace = vmmr_data.Workspace(folder)
    if not workspace.dataset(name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_csv(folder / "photos.csv", rows)
        vmmr_data.import_photos(
            workspace, folder / "photos.csv", vmmr_data.ImportOptions(as_is=True)
        )
        vmmr_data.balance(workspace, name, vmmr_data.BalanceOptions(by="year", target=0))
    return workspace
