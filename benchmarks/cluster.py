"""What the Ray engine costs beside the local one, and how many photos/s its driver could serve.

python benchmarks/cluster.py [PHOTOS]

The cluster has two one-core worker nodes on this machine. Rates are of the photos that the larger
input adds, so that start-up cancels out. The ceiling is those photos over the CPU time that they
add in the driver: its pace if workers took no time and all its own work shared one core.
"""

import shutil
import sys
import tempfile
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
    "balance": ["balance", "cars", "--target=0"],
    "features": None,  # as `train` computes them, without its fit
}
FEATURES = """
import pathlib, sys, vmmr_data
from vmmr_data.training import features, recipes
count, *place = sys.argv[1:]
files = sorted(pathlib.Path(place[0]).glob("datasets/cars/*/*/*"))[: int(count)]
workspace, options = vmmr_data.Workspace(*place), vmmr_data.TrainOptions()
features.cached_features(workspace, files, recipes.SIGLIP, options)
"""
FEW = 200
RUNS = 2


def costs(folder, table, engine):
    """Each stage's cost, and the photos that it worked on."""
    shutil.rmtree(folder, ignore_errors=True)
    photos = vmmr_data.import_photos(folder, table).photos
    flags = [
        f"--{name}={value}" for name, value in zip(("engine", "address"), engine, strict=False)
    ]
    for stage, command in STAGES.items():
        if command:
            cost = measure([*VMMR_DATA, *command, *flags, "-w", folder])
            yield cost, photos if stage == "clean" else vmmr_data.status(folder).kept
        else:
            count = photos // 8
            yield measure([sys.executable, "-c", FEATURES, str(count), folder, *engine]), count


def best_costs(scratch, tables, *engine):
    runs = ([[*costs(scratch / "workspace", t, engine)] for _ in range(RUNS)] for t in tables)
    return [[min(own) for own in zip(*rounds, strict=True)] for rounds in runs]


def main(scratch, photos=2000):
    tables = [write_stock(scratch / str(count), count) for count in (FEW, photos)]
    local = best_costs(scratch, tables)
    with running_cluster() as cluster:
        on_ray = best_costs(scratch, tables, "ray", cluster.address)
    rows = []
    for stage, *runs in zip(STAGES, *local, *on_ray, strict=True):
        (local_few, few), (local_all, many), (ray_few, _), (ray_all, _) = runs
        more = many - few
        rows.append(
            [
                *(stage, f"{many:,}", f"{local_all.seconds:.1f}", f"{ray_all.seconds:.1f}"),
                f"{ray_few.seconds - local_few.seconds:.1f}",
                f"{more / (local_all.seconds - local_few.seconds):,.0f}",
                f"{more / (ray_all.seconds - ray_few.seconds):,.0f}",
                f"{more / (ray_all.cpu_seconds - ray_few.cpu_seconds):,.0f}",
            ]
        )
    heading = ["stage", "photos", "local, s", "Ray, s", "extra s on a tenth"]
    print_table([*heading, "local, photos/s", "Ray, photos/s", "driver's ceiling"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
