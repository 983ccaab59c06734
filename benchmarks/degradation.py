"""Whether degraded training images help on small test photos, on a part of Stanford Cars.

python benchmarks/degradation.py SCRATCH [--half 0|1] [--targets N...]

Classes get 8, 16 or 32 training photos, as uneven as a dealer's stock. Defaults were chosen on
half 0 of the test photos, so half 1 is the one to report. SCRATCH keeps the features.
"""

import argparse
import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import DATA, print_table, read_csv, write_csv
from PIL import Image

import vmmr_data
from vmmr_data.augment.filter_ranges import FILTERS, THESIS
from vmmr_data.training.recognizer import Recognizer

SIZES = (8, 16, 32)
VALIDATION = 5
SIDES = (224, 64, 32)
MIXES = {
    "off": {"filters": tuple(THESIS)},
    "all alike": {"filters": FILTERS},
    "default": {},
    "degrade 0.5": {"degrade": 0.5},
}


def subset():
    """Every third class. Returns the rows to import, and each class's number of training photos."""
    by_class = defaultdict(lambda: defaultdict(list))
    for row in read_csv(DATA / "stanford" / "labels.csv"):
        row["path"] = DATA / "stanford" / row["path"]
        by_class[row["make"], row["model"], int(row["year"])][row["split"]].append(row)
    rows, sizes = [], {}
    for number, name in enumerate(sorted(by_class)[::3]):
        train, sizes[name] = by_class[name]["train"], SIZES[number % len(SIZES)]
        rows += [{**row, "split": "val"} for row in train[:VALIDATION]]
        rows += train[VALIDATION:][: sizes[name]] + by_class[name]["test"]
    return rows, sizes


def shrunk(file, side, folder):
    """By Pillow's Lanczos filter; the dataset's filters are OpenCV's."""
    target = folder / f"{file.stem}-{side}.png"
    if not target.exists():
        Image.open(file).resize((side, side), Image.Resampling.LANCZOS).save(target)
    return target


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--targets", nargs="+", type=int, default=[16, 48])
    arguments = parser.parse_args()
    scratch, (rows, sizes) = arguments.scratch, subset()
    workspace, training = vmmr_data.Workspace(scratch / "workspace"), vmmr_data.TrainOptions()
    scratch.mkdir(exist_ok=True)
    write_csv(scratch / "subset.csv", rows)
    vmmr_data.import_photos(workspace, scratch / "subset.csv", vmmr_data.ImportOptions(as_is=True))
    tested = [row for row in rows if row["split"] == "test"][arguments.half :: 2]
    truth = [(row["make"], row["model"], int(row["year"])) for row in tested]
    files = [shrunk(row["path"], side, scratch) for side in SIDES for row in tested]
    table = []
    for target, mix in itertools.product(arguments.targets, MIXES):
        options = vmmr_data.BalanceOptions(by="year", target=target, **MIXES[mix])
        vmmr_data.balance(workspace, "cars", options)
        vmmr_data.train(workspace, "cars", training)
        recognizer = Recognizer(workspace.model("cars"))
        classes = [tuple(labels.values()) for labels in recognizer.model.classes.values()]
        probabilities = recognizer.read_files(workspace, files, None).probabilities
        said = probabilities.argmax(axis=1).reshape(len(SIDES), -1)
        right = said == [classes.index(name) for name in truth]
        small = np.mean([sizes[classes[number]] == SIZES[0] for number in said[-1]])
        table.append([mix, target, *(f"{share:.1%}" for share in (*right.mean(axis=1), small))])
    print(f"{len(sizes)} classes, {len(tested):,} test photos\n")
    heading = [*(f"top-1 at {side} px" for side in SIDES), "answers at 32 px in the smallest third"]
    print_table(["mix", "target", *heading], table)


if __name__ == "__main__":
    main()
