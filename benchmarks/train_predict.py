"""How `predict` backs off, and how fast it is.

python benchmarks/train_predict.py FOLDER, after train_stanford.py with that folder
"""

import random
import shutil
import sys
from collections import Counter
from pathlib import Path

from harness import DATA, VMMR_DATA, dealer_table, measure, print_table
from train_data import STANFORD, class_of, dataset_of, stanford_rows

import vmmr_data

LEVELS = ("year", "model", "make", "unknown")
SAMPLE = 400


def outcome(title, workspace, rows, **settings):
    found = vmmr_data.predict(workspace, "cars", [row["path"] for row in rows], **settings)
    counts = Counter()
    for own, row in zip(found, rows, strict=True):
        given = {key: getattr(own, key) for key in LEVELS[:3] if getattr(own, key)}
        counts[own.level] += 1
        counts["wrong"] += any(str(value) != row.get(key) for key, value in given.items())
    return [title, len(rows), *(f"{counts[key] / len(rows):.1%}" for key in (*LEVELS, "wrong"))]


def back_off(folder):
    """A fifth of the classes is left out of training."""
    rows, chance = stanford_rows(), random.Random(7)
    left_out = set(chance.sample(sorted({class_of(row) for row in rows}), 39))
    workspace = dataset_of(folder / "open-set", [r for r in rows if class_of(r) not in left_out])
    for cache in (folder / "cache").glob("features-*.sqlite"):
        shutil.copy(cache, workspace.cache)
    vmmr_data.train(workspace, "cars")
    test = chance.sample([row for row in rows if row["split"] == "test"], k=3000)
    known = [row for row in test if class_of(row) not in left_out][:SAMPLE]
    strange = [row for row in test if class_of(row) in left_out][:SAMPLE]
    views = sorted((DATA / "views").glob("int*/*"))[::4]
    dealers = [row["path"] for row in dealer_table("labels.csv") if row["view"] == "interior"]
    interiors = [{"path": path} for path in views + [DATA / "dealers" / p for p in dealers[::4]]]
    print_table(
        ["photos of", "count", *LEVELS, "a wrong label"],
        [
            outcome("known classes", workspace, known, crop=False),
            outcome("classes left out", workspace, strange, crop=False),
            outcome("interiors", workspace, interiors),
        ],
    )


def speed(folder):
    stanford = sorted((STANFORD / "test").iterdir())
    dealers = [row for row in dealer_table("labels.csv") if row["view"] == "exterior"]
    jobs = {
        ("stanford", "1 photo, --no-crop"): (stanford[:1], ["--no-crop"]),
        ("stanford", "crops, --no-crop"): (stanford[:300], ["--no-crop"]),
        ("student", "1 photo, --no-crop"): (stanford[:1], ["--no-crop"]),
        ("student", "crops, --no-crop"): (stanford[:2000], ["--no-crop"]),
        ("student", "crops, --no-crop --always-answer"): (
            stanford[:2000],
            ["--no-crop", "--always-answer"],
        ),
        ("student", "dealer photos"): ([DATA / "dealers" / row["path"] for row in dealers], []),
    }
    rows = []
    for (name, title), (photos, flags) in jobs.items():
        cost = measure([*VMMR_DATA, "predict", name, *photos, *flags, "-w", folder])
        rows.append([name, title, len(photos), f"{len(photos) / cost.seconds:.0f}", *cost.cells()])
    print_table(["model", "input", "photos", "photos/s", "s", "CPU s", "MB"], rows)


if __name__ == "__main__":
    speed(Path(sys.argv[1]))
    back_off(Path(sys.argv[1]))
