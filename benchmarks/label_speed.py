"""`label` beside a plain torchvision MobileNetV3 loop, on the dealers' kept photos.

python benchmarks/label_speed.py [RUNS] [PHOTOS]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from harness import DATA, VMMR_DATA, dealer_table, measure, median_cost, print_table, write_csv

import vmmr_data

# With untrained weights, which take as long. It writes how long its loop alone took.
PLAIN_LOOP = """
import sys, time, torch, torchvision
from pathlib import Path
from PIL import Image
files = Path(sys.argv[1]).read_text().splitlines()
prepare = torchvision.models.MobileNet_V3_Large_Weights.IMAGENET1K_V1.transforms()
model = torchvision.models.mobilenet_v3_large(num_classes=15).eval()
start = time.perf_counter()
with torch.inference_mode():
    for at in range(0, len(files), 8):
        batch = [prepare(Image.open(file).convert("RGB")) for file in files[at : at + 8]]
        model(torch.stack(batch)).softmax(1).max(1)
Path(sys.argv[2]).write_text(str(time.perf_counter() - start))
"""


def main(scratch, runs=3, most=None):
    rows = dealer_table("labels.csv")[:most]
    write_csv(
        scratch / "photos.csv",
        [{**row, "path": DATA / "dealers" / row["path"]} for row in rows],
    )
    cleaned, cropped = scratch / "cleaned", scratch / "cropped"
    vmmr_data.import_photos(cleaned, scratch / "photos.csv")
    vmmr_data.clean(cleaned)
    shutil.copytree(cleaned, cropped)
    vmmr_data.crop(cropped)
    files = [str(cleaned / p["path"]) for p in vmmr_data.list_photos(cleaned, status="kept")]
    (scratch / "files.txt").write_text("\n".join(files))

    def fresh(workspace):
        shutil.rmtree(scratch / "run", ignore_errors=True)
        return shutil.copytree(workspace, scratch / "run")

    def seconds_in_process(source):
        workspace, start = fresh(source), time.perf_counter()
        vmmr_data.label(workspace)
        return time.perf_counter() - start

    seconds_in_process(cropped)  # compiles the network, once
    loop = [sys.executable, "-c", PLAIN_LOOP, scratch / "files.txt", scratch / "seconds"]
    commands = {
        "plain torchvision loop": lambda: loop,
        "`label` after `crop`": lambda: [*VMMR_DATA, "label", "-w", fresh(cropped)],
        "`label` again": lambda: [*VMMR_DATA, "label", "-w", scratch / "run"],
        "`label` with no boxes yet": lambda: [*VMMR_DATA, "label", "-w", fresh(cleaned)],
    }
    costs = {k: median_cost([measure(c()) for _ in range(runs)]) for k, c in commands.items()}
    print(f"{len(files):,} photos\n")
    print_table(
        ["whole process", "s", "CPU s", "photos/s"],
        [
            [name, *cost.cells()[:2], f"{len(files) / cost.seconds:.0f}"]
            for name, cost in costs.items()
        ],
    )
    warm = {
        "plain loop": float((scratch / "seconds").read_text()),
        "`label` after `crop`": seconds_in_process(cropped),
        "`label` with no boxes yet": seconds_in_process(cleaned),
    }
    print_table(
        ["without imports", "photos/s"], [[k, round(len(files) / s)] for k, s in warm.items()]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
