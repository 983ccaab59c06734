"""`train --recipe finetune` beside a plain timm script, on 20 of Stanford's classes."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import HERE, VMMR_DATA, measure, print_table
from train_data import dataset_of, some_classes, stanford_rows

import vmmr_data

# The learning rates of the plain script and of ours, which rescales a ResNet's large weights.
BACKBONES = {
    "resnet18.a1_in1k": ("0.008", "0.0007"),
    "mobilenetv3_large_100.ra_in1k": ("0.003", "0.002"),
}


def rows_for(workspace, backbone, rates):
    lr, our_lr = rates
    weights = workspace.root / "plain.pt"
    plain = [
        sys.executable,
        HERE / "train_peer.py",
        workspace.dataset("cars"),
        backbone,
        lr,
        weights,
    ]
    cost = measure(plain)
    top1 = float(subprocess.check_output([*plain, "score"]))
    yield [backbone, "plain timm", f"{top1:.1%}", *cost.cells()]
    flags = ["--recipe", "finetune", "--backbone", backbone, "--lr", our_lr, "-w", workspace.root]
    cost = measure([*VMMR_DATA, "train", "cars", *flags])
    yield [backbone, "ours", f"{vmmr_data.evaluate(workspace, 'cars').top1:.1%}", *cost.cells()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        workspace = dataset_of(Path(folder), some_classes(stanford_rows(), 20, seed=2))
        rows = (row for choice in BACKBONES.items() for row in rows_for(workspace, *choice))
        print_table(["backbone", "", "test top-1", "s", "CPU s", "MB"], rows)
