"""SigLIP's pass in int8 beside plain PyTorch, for speed and accuracy.

python benchmarks/train_encoding.py FOLDER, with the folder of train_stanford.py
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers
from harness import print_table
from PIL import Image
from sklearn.model_selection import StratifiedKFold
from train_data import dataset_of, stanford_rows

from vmmr_data import TrainOptions, Workspace
from vmmr_data.core.datasets import open_dataset
from vmmr_data.core.executor import batched
from vmmr_data.training.encoders import load_encoder
from vmmr_data.training.features import cached_features
from vmmr_data.training.frozen import examples_and_names, fit_head
from vmmr_data.training.lessons import read_lessons
from vmmr_data.training.recipes import SIGLIP
from vmmr_data.training.runners import TorchRunner, joined, run_on_files

TIMED = 128
CLASSES = 75  # the first by name, so whole makes and their look-alikes


def plain_pass(model, files):
    with torch.inference_mode():
        for batch in batched(files, 16):
            pixels = np.stack([Image.open(file).resize((224, 224)) for file in batch])
            model(pixel_values=torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1)


def our_pass(files):
    with tempfile.TemporaryDirectory() as empty:
        cached_features(Workspace(empty), files, SIGLIP, TrainOptions())


def photos_a_second(work, files):
    work(files[:16])
    start = time.perf_counter()
    work(files)
    return len(files) / (time.perf_counter() - start)


def out_of_fold(examples, names):
    right = np.zeros(len(examples.truth), bool)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(right, examples.truth)
    for seen, unseen in folds:
        train, val = examples.where(np.delete(seen, np.s_[::4])), examples.where(seen[::4])
        logits = fit_head(train, val, names).head.logits(examples.features[unseen])
        right[unseen] = logits.argmax(axis=1) == examples.truth[unseen]
    return right


def compare_speed(files):
    plain = transformers.SiglipVisionModel.from_pretrained(SIGLIP)
    rates = [
        photos_a_second(work, files) for work in (lambda own: plain_pass(plain, own), our_pass)
    ]
    print_table(["plain PyTorch, photos/s", "ours"], [[f"{rate:.1f}" for rate in rates]])


def compare_accuracy(workspace, lessons):
    train, val, names = examples_and_names(workspace, lessons, SIGLIP, TrainOptions())
    everything = train.plus(val)
    chosen = everything.truth < CLASSES
    int8 = everything.where(chosen)
    files = list(np.array(lessons.train.files + lessons.val.files)[chosen])
    runner = TorchRunner(load_encoder(SIGLIP, "cpu", None).module(), "cpu")
    floats = int8._replace(**joined(list(run_on_files(runner, files, 224, None))))
    ours, theirs = (out_of_fold(own, names[:CLASSES]) for own in (int8, floats))
    cells = f"{theirs.mean():.2%}", f"{ours.mean():.2%}", sum(theirs > ours), sum(ours > theirs)
    print_table(["photos", "PyTorch", "int8", "lost", "won"], [[len(files), *cells]])


if __name__ == "__main__":
    workspace = dataset_of(Path(sys.argv[1]), stanford_rows(), "stanford")
    lessons = read_lessons(open_dataset(workspace.dataset("stanford")))
    compare_speed(lessons.val.files[:TIMED])
    compare_accuracy(workspace, lessons)
