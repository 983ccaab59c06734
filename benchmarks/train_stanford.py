"""Top-1 on Stanford Cars: python benchmarks/train_stanford.py FOLDER

FOLDER keeps the workspace, so that a second run encodes nothing. A first takes about 40 minutes.
"""

import sys
import time
from pathlib import Path

import numpy as np
from harness import print_table
from sklearn.svm import LinearSVC
from train_data import dataset_of, stanford_rows

import vmmr_data
from vmmr_data import FDLSR, TrainOptions
from vmmr_data.core.datasets import open_dataset
from vmmr_data.training.features import cached_features
from vmmr_data.training.frozen import examples_and_names, fit_head, name_vectors
from vmmr_data.training.lessons import read_lessons
from vmmr_data.training.recipes import SIGLIP

NAME = "stanford"
MODELS = {
    NAME: TrainOptions(),
    "resnet50": TrainOptions(dataset=NAME, backbone="resnet50"),
    "student": TrainOptions("student", NAME),
}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def score_models(workspace):
    rows = []
    for name, options in MODELS.items():
        val = vmmr_data.train(workspace, name, options).validation.top1
        test = vmmr_data.evaluate(workspace, name)
        shares = val, test.top1, *test.intervals["top1"], test.unseen_top1.value, test.top5
        rows.append([name, *(f"{share:.2%}" for share in (*shares, test.calibration_error))])
    print_table(["", "val", "test", "from", "to", "new cars", "top-5", "calibration error"], rows)


def score_parts(workspace):
    dataset, options = open_dataset(workspace.dataset(NAME)), TrainOptions()
    lessons, test = read_lessons(dataset), dataset.split("test")
    train, val, names = examples_and_names(workspace, lessons, SIGLIP, options)
    files = [dataset.folder / path for path in test["path"]]
    features = cached_features(workspace, files, SIGLIP, options, with_patches=True)
    truth = np.array([list(lessons.classes).index(name) for name in test["class"]])
    codes = {name: {"make": f"c{number:03}"} for number, name in enumerate(lessons.classes)}
    head = fit_head(train, val, name_vectors(workspace, codes, SIGLIP, options)).head
    logits = {
        "the names alone": head._replace(texts=names).name_part(features),
        "with codes for names": head.logits(features),
    }
    rows = [[name, f"{np.mean(own.argmax(axis=1) == truth):.2%}"] for name, own in logits.items()]
    print_table(["", "test top-1"], rows)

    everything = train.plus(val)
    x, y = everything.features[:, : names.shape[1]].copy(), everything.truth
    times = [seconds(lambda kind=kind: kind().fit(x, y)) for kind in (FDLSR, LinearSVC)]
    print_table(["FDLSR", "LinearSVC"], [[f"{own:.1f} s" for own in times]])


if __name__ == "__main__":
    workspace = dataset_of(Path(sys.argv[1]), stanford_rows(), NAME)
    score_models(workspace)
    score_parts(workspace)
