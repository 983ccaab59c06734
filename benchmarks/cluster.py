"""What the Ray engine costs beside the local one, and how many photos/s its driver could serve.

python benchmarks/cluster.py [PHOTOS]

The cluster has two one-core worker nodes on this machine. The ceiling is photos over the CPU time
of the driver's process: its pace if workers took no time and all its work shared one core.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from harness import HERE, VMMR_DATA, measure, print_table
from stock import write_stock

import vmmr_data

sys.path.append(str(HERE.parent / "tests"))
from ray_cluster import running_cluster

STAGES = {
    "clean": ["clean"],
    "crop": ["crop", "--min-confidence=0"],
    "label": ["label"],
    "balance": ["balance", "cars", "--by=model", "--target=0"],
    "train": ["train", "cars"],
}
FEW = 200


def costs(folder, table, flags):
    """Each stage's cost, and the photos that it worked on."""
    shutil.rmtree(folder, ignore_errors=True)
    vmmr_data.import_photos(folder, table)
    for stage, command in STAGES.items():
        if stage == "train":  # or most of the driver's time would be the reading of class names
            measure([*VMMR_DATA, "balance", "cars", "--by=make", "-w", folder])
        cost = measure([*VMMR_DATA, *command, *flags, "-w", folder])
        status = vmmr_data.status(folder)
        images = sum(1 for split in ("train", "val") for _ in folder.glob(f"*/cars/{split}/*/*"))
        yield cost, {"clean": status.photos, "train": images}.get(stage, status.kept)


def main(scratch, photos=2000):
    tables = [write_stock(scratch / str(count), count) for count in (FEW, photos)]
    local = [list(costs(scratch / "workspace", table, [])) for table in tables]
    with running_cluster() as cluster:
        time.sleep(3)  # its nodes are busy for a moment
        flags = ["--engine=ray", f"--address={cluster.address}"]
        on_ray = [list(costs(scratch / "workspace", t, flags)) for t in tables]
    rows = []
    for stage, *runs in zip(STAGES, *local, *on_ray, strict=True):
        (local_few, few), (local_all, many), (ray_few, _), (ray_all, _) = runs
        more = many - few  # so that start-up cancels out
        rows.append(
            [
                *(stage, f"{many:,}", f"{local_all.seconds:.1f}", f"{ray_all.seconds:.1f}"),
                f"{ray_few.seconds - local_few.seconds:.1f}",
                f"{more / (local_all.seconds - local_few.seconds):,.0f}",
                f"{more / (ray_all.seconds - ray_few.seconds):,.0f}",
                f"{more / (ray_all.cpu_seconds - ray_few.cpu_seconds):,.0f}",
            ]
        )
    heading = ["stage", "photos", "local, s", "Ray, s", f"extra s on {FEW} photos"]
    print_table([*heading, "local, photos/s", "Ray, photos/s", "driver's ceiling"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
