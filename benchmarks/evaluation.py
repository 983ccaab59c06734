"""`evaluate` without a model's pass: its overlap check, its intervals, and its cost at scale.

python benchmarks/evaluation.py [overlaps|intervals|scale]... [--workspace DIR]
"""

import argparse
import resource
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow
from alterations import ALTERATIONS, repost
from harness import DATA, dealer_table, peak_megabytes, print_table, write_csv
from pyarrow import parquet

import vmmr_data
from vmmr_data.core.datasets import open_dataset
from vmmr_data.training.evaluation.answers import ask
from vmmr_data.training.evaluation.cases import Case, Cases, originals
from vmmr_data.training.evaluation.intervals import shares
from vmmr_data.training.evaluation.metrics import measure
from vmmr_data.training.evaluation.naming import Naming
from vmmr_data.training.evaluation.overlaps import find_overlaps
from vmmr_data.training.evaluation.seen import read_learnt
from vmmr_data.training.model import TRAINED_ON

COPIES = 25


def overlaps(workspace):
    """Altered copies of the dealers' training photos, beside the photos of all other cars."""
    rows = [row for row in dealer_table("labels.csv") if row["view"] == "exterior"]
    workspace.root.mkdir(exist_ok=True)
    table = workspace.root / "exteriors.csv"
    write_csv(table, [{**row, "path": DATA / "dealers" / row["path"]} for row in rows])
    vmmr_data.import_photos(workspace, table)
    vmmr_data.balance(workspace, "makes", vmmr_data.BalanceOptions(by="make", target=0))
    dataset = open_dataset(workspace.dataset("makes"))
    trained = originals(dataset, ["train", "val"], "photo_id", "car", "source", "path")
    workspace.model("untrained").mkdir(parents=True, exist_ok=True)
    parquet.write_table(
        pyarrow.Table.from_pylist(trained), workspace.model("untrained") / TRAINED_ON
    )
    learnt = read_learnt(workspace, "untrained", dataset)

    chance, kinds = np.random.default_rng(0), {}
    folder = workspace.root / "street"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    alterations = [*ALTERATIONS, "the dataset's crop, resized"]
    for number, row in enumerate(chance.choice(trained, COPIES * len(alterations), replace=False)):
        kind, file = alterations[number % len(alterations)], folder / f"{number}.jpg"
        original = (row["source"], kind) if kind in ALTERATIONS else None
        file.write_bytes(repost(*original or (dataset.folder / row["path"], "resized"), chance))
        kinds[file] = kind
    listings = {photo.listing for photo in learnt.originals}
    for photo in vmmr_data.list_photos(workspace):
        if photo["listing"] not in listings:
            kinds[Path(photo["source"])] = "photos of other cars"
    cases = Cases([Case(file, {}, str(file), "street") for file in kinds])
    start = time.process_time()
    flagged = find_overlaps(workspace, cases, Naming("make"), [learnt], 1)
    seconds = time.process_time() - start
    found, scored = Counter(kinds[Path(own.path)] for own in flagged), Counter(kinds.values())
    print_table(["outside photos", "flagged"], [(k, f"{found[k]} of {scored[k]}") for k in scored])
    print(f"{len(kinds)} photos against {len(learnt.originals)}: {seconds:.1f} s of CPU\n")


def intervals(_):
    """Simulated cars of 1 to 15 photos, each car with an accuracy of its own."""
    chance, trials, rows = np.random.default_rng(2), 4000, []
    for cars in (8, 20, 100):
        cells = []
        for top1, alike in ((a, b) for a in (0.6, 0.85, 0.96) for b in (0.5, 3, 50)):
            skill = chance.beta(top1 * alike, (1 - top1) * alike, trials * cars)
            car = np.arange(trials * cars).repeat(chance.integers(1, 16, trials * cars))
            hits = chance.random(len(car)) < skill[car]
            both = (shares(hits, unit, car // cars).values() for unit in (car, np.arange(len(car))))
            cells.append([np.mean([e.low <= top1 <= e.high for e in own]) for own in both])
        rows.append([cars, *(f"{min(own):.1%} to {max(own):.1%}" for own in np.transpose(cells))])
    print_table(["cars", "95% intervals that hold the truth", "if photos were counted"], rows)


def scale(workspace, classes=2000, photos=100_000):
    """Random probabilities stand in for a model."""
    chance = np.random.default_rng(0)
    labels = [{"make": f"a{n // 40}", "model": f"b{n}", "year": 2016} for n in range(classes)]

    def read_files(_, files, workers, boxes):
        odds = chance.random((len(files), classes), np.float32) / (classes / 2)
        return SimpleNamespace(probabilities=odds, colors=None, years=None)

    model = SimpleNamespace(classes=dict(enumerate(labels)), colors=[])
    recognizer = SimpleNamespace(model=model, read_files=read_files)
    cases = [Case(Path(), labels[n // 5 % classes], str(n // 5), "site") for n in range(photos)]
    start = time.process_time()
    answers = ask(workspace, recognizer, cases, [None] * photos, Naming("year"), 1)
    measure(answers, "test", "year", "random")
    seconds, usage = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF)
    print(
        f"{photos:,} photos, {classes:,} classes: {seconds:.1f} s, {peak_megabytes(usage):.0f} MB\n"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scale, intervals, overlaps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--workspace", help="kept, so that a second run need not clean and crop")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts:
            parts[name](vmmr_data.Workspace(arguments.workspace or scratch))
