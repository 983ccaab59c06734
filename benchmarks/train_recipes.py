"""Every recipe on 12 of Stanford's classes, on one small budget: about 12 minutes on 2 cores.

python benchmarks/train_recipes.py [ROW...]
"""

import sys
import tempfile
import time
from pathlib import Path

from harness import print_table
from train_data import STANFORD, class_of, dataset_of, stanford_rows

import vmmr_data
from vmmr_data import TrainOptions, VmmrError
from vmmr_data.training.recipes import DEFAULT, RECIPES

MAKES = ("Honda", "Jeep", "Volkswagen")
BUDGET = {"size": 128, "epochs": 4, "batch_size": 16}
CHANGES = {
    "thesis-year": {"lr": 0.3},  # the thesis's 0.001 needs tens of thousands of steps
    "vlocalize-repvgg": {"backbone": "repvgg_a0", "pretrained": False, "lr": 0.001},
}
ABLATION = {"hbp + mask": {"mask": True}, "hbp + hierarchical loss": {"hierarchical_loss": True}}


def row_of(workspace, title, options):
    start = time.perf_counter()
    try:
        summary = vmmr_data.train(workspace, "model", options)
    except VmmrError as error:
        return [title, error]
    seconds = time.perf_counter() - start
    top1 = vmmr_data.evaluate(workspace, "model").top1
    photos = sorted((STANFORD / "test").iterdir())[:80]
    predictions = vmmr_data.predict(workspace, "model", photos, crop=False, always_answer=True)
    next(predictions)  # loads the model, and reads one batch
    start = time.perf_counter()
    rate = (sum(1 for _ in predictions) - 15) / (time.perf_counter() - start)
    notes = [f"{name} {share:.0%}" for name, share in summary.classifiers.items()]
    notes += [f"{summary.year_error:.1f} years off"] if summary.year_error else []
    return [title, f"{top1:.1%}", f"{seconds:.0f}", f"{rate:.0f}", ", ".join(notes)]


def runs():
    for recipe in RECIPES:
        settings = {} if recipe == DEFAULT else BUDGET | CHANGES.get(recipe, {})
        yield recipe, TrainOptions(recipe, "cars", **settings)
    for title, switches in ABLATION.items():
        yield title, TrainOptions("hbp", "cars", **BUDGET, **switches)


if __name__ == "__main__":
    rows = [row for row in stanford_rows() if row["make"] in MAKES]
    print(len({class_of(row) for row in rows}), "classes,", len(rows), "photos\n")
    with tempfile.TemporaryDirectory() as folder:
        workspace = dataset_of(Path(folder), rows)
        heading = ["recipe", "test top-1", "training, s", "photos/s", "on val"]
        wanted = (run for run in runs() if run[0] in sys.argv or not sys.argv[1:])
        print_table(heading, (row_of(workspace, *run) for run in wanted))
