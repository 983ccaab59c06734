"""Swaps 5% of the labels of a Stanford subset, and counts the swaps among the top 5% of suspects.

    python benchmarks/label_suspects.py SCRATCH [PHOTOS_PER_CLASS] [SPLIT]

cleanlab gets the same SigLIP features, which SCRATCH keeps for the next run.
"""

import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import DATA, install_peers, print_table, read_csv

from vmmr_data.core.workspace import Workspace
from vmmr_data.labeling.out_of_fold import Labelled
from vmmr_data.labeling.suspects import name_vectors
from vmmr_data.training.features import cached_features
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.recipes import SIGLIP

SHARE, SEEDS = 0.05, (11, 12, 13)
# cleanlab's own recipe, with the features standardised, which suits it far better.
CLEANLAB = """
import sys, numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale
given = np.load(sys.argv[1])
x, y = scale(given["features"]), given["labels"]
probabilities = cross_val_predict(LogisticRegression(C=0.01), x, y, cv=5, method="predict_proba")
np.save(sys.argv[2], -get_label_quality_scores(y, probabilities))
"""


def subset(per_class, split):
    by_name = defaultdict(list)
    for row in read_csv(DATA / "stanford" / "labels.csv"):
        if row["split"] == split:
            by_name[row["make"], row["model"]].append(DATA / "stanford" / row["path"])
    names = sorted(by_name)
    chosen = [(file, n) for n, name in enumerate(names) for file in by_name[name][:per_class]]
    files, labels = zip(*sorted(chosen), strict=True)
    return names, files, np.array(labels)


def swapped(names, truth, seed):
    """Every other swap stays within the make."""
    chance, labels = random.Random(seed), truth.copy()
    due = round(SHARE * len(truth))
    for row in chance.sample(range(len(truth)), len(truth)):
        make = names[truth[row]][0]
        others = [n for n, name in enumerate(names) if (name[0] == make) == due % 2]
        if due and (others := [n for n in others if n != truth[row]]):
            labels[row], due = chance.choice(others), due - 1
    return labels


def precision(scores, is_swap):
    return is_swap[np.argsort(-scores)[: is_swap.sum()]].mean()


def main(scratch, per_class=12, split="train"):
    workspace, options = Workspace(scratch), TrainOptions()
    names, files, truth = subset(int(per_class), split)
    features = cached_features(workspace, files, SIGLIP, options)
    texts = name_vectors(workspace, names, options)
    makes = np.unique([make for make, _ in names], return_inverse=True)[1]
    python = install_peers("cleanlab", ["cleanlab"], share_libraries=True) / "python"
    given, found = Path(scratch, "given.npz"), Path(scratch, "cleanlab.npy")
    rows = []
    for seed in SEEDS:
        labels, photos = swapped(names, truth, seed), np.arange(len(truth))
        is_swap, start = labels != truth, time.perf_counter()
        doubts, _ = Labelled(features, np.ones_like(photos), photos, labels, texts, makes).doubts()
        seconds = time.perf_counter() - start
        np.savez(given, features=features, labels=labels)
        subprocess.run([python, "-c", CLEANLAB, given, found], check=True)
        shares = [precision(scores, is_swap) for scores in (doubts.odds, np.load(found))]
        shares.append((doubts.suggested == truth)[is_swap].mean())
        rows.append([seed, *(f"{share:.1%}" for share in shares), f"{seconds:.1f}"])
    print(f"{len(files):,} photos of {len(names)} models, {is_swap.sum()} swapped\n")
    print_table(["seed", "ours", "cleanlab", "suggestion right", "our seconds"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
