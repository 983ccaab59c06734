"""Times `balance` beside a plain albumentations script that makes the same list of images.

python benchmarks/balance_speed.py [--targets 200 2000] [--runs 3]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import pandas
from harness import DATA, HERE, VMMR_DATA, install_peers, measure, median_cost, print_table

import vmmr_data
from vmmr_data.augment.filter_ranges import THESIS

FLAGS = ("--by=make", "--no-crop", "--degrade=0", f"--filters={','.join(THESIS)}")


def time_peer(workspace, name):
    """It is handed the dataset's images as jobs. Returns its cost and their number."""
    # Without PyTorch beside it, which albumentations would spend seconds importing.
    python = install_peers("balance", ["albumentations==2.0.8"]) / "python"
    manifest = pandas.read_parquet(workspace.dataset(name) / "manifest.parquet")
    jobs = manifest[["source", "path", "augmentation"]].fillna("").to_numpy().tolist()
    with tempfile.TemporaryDirectory() as folder:
        (listed := Path(folder, "jobs.json")).write_text(json.dumps(jobs))
        return measure([python, HERE / "balance_peer.py", listed, folder]), len(jobs)


def time_both(workspace, target):
    """`balance` also selects, splits and writes the manifest."""
    shutil.rmtree(workspace.datasets, ignore_errors=True)
    ours = measure([*VMMR_DATA, "balance", "cars", *FLAGS, f"--target={target}", "-w", workspace])
    return ours, *time_peer(workspace, "cars")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--targets", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    table = []
    with tempfile.TemporaryDirectory() as scratch:
        workspace = vmmr_data.Workspace(scratch)
        vmmr_data.import_photos(workspace, DATA / "dealers" / "labels.csv")
        vmmr_data.clean(workspace)
        for target in arguments.targets:
            runs = [time_both(workspace, target) for _ in range(arguments.runs)]
            *costs, images = zip(*runs, strict=True)
            ours, theirs = map(median_cost, costs)
            for tool, cost in (("vmmr-data", ours), ("albumentations", theirs)):
                ratio = f"{cost.seconds / ours.seconds:.1f}"
                table.append([f"{images[0]:,}", tool, *cost.cells(), ratio])
    print_table(["images", "tool", "seconds", "CPU seconds", "peak MB", "vmmr-data = 1"], table)


if __name__ == "__main__":
    main()
