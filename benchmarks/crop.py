"""Times `crop` beside DETR at 640 px on every photo, and compares their boxes.

python benchmarks/crop.py HEADS

HEADS is the scratch folder of `scripts/fit_box_head.py`, with a head that never saw each dealer.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import DATA, dealer_table, measure, print_table, write_csv

import vmmr_data

OURS = """
import pathlib, sys
from vmmr_data.cli.app import main
from vmmr_data.curation.cropping import locator
locator.HEAD = pathlib.Path(sys.argv.pop())
main()
"""
DETR = """
import json, sys, numpy
from PIL import Image
from vmmr_data.curation.cropping.detector import Detector
detector, boxes = Detector("facebook/detr-resnet-50", "cpu"), []
for file in sys.argv[2:]:
    photo = Image.open(file).convert("RGB")
    box, _ = detector.main_vehicle(numpy.asarray(photo), 640)
    boxes.append(numpy.multiply(box, photo.size * 2).tolist())
open(sys.argv[1], "w").write(json.dumps(boxes))
"""


def overlaps(a, b):
    shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
    return shared / (sum((box[:, 2:] - box[:, :2]).prod(axis=1) for box in (a, b)) - shared)


def compare(dealer, heads, scratch):
    rows = [r for r in dealer_table("labels.csv") if r["view"] == "exterior"]
    paths = [DATA / "dealers" / row["path"] for row in rows if row["path"].startswith(dealer)]
    write_csv(scratch / "photos.csv", [{"path": path} for path in paths])
    workspace = scratch / "workspace"
    vmmr_data.import_photos(workspace, scratch / "photos.csv", vmmr_data.ImportOptions(as_is=True))
    vmmr_data.clean(workspace)
    head = heads / f"without-{dealer}.onnx"
    ours = measure([sys.executable, "-c", OURS, "crop", "-w", workspace, head])
    photos = list(vmmr_data.list_photos(workspace, decisions=True))
    files = [photo["source"] for photo in photos]
    theirs = measure([sys.executable, "-c", DETR, scratch / "boxes.json", *files])
    expected = np.array(json.loads((scratch / "boxes.json").read_text()))
    found = overlaps(np.array([photo["box"] for photo in photos]), expected)
    asked = np.mean([photo["decisions"]["box"]["reason"] != "box head" for photo in photos])
    speed = f"{ours.seconds:.1f}", f"{theirs.seconds:.1f}", f"{theirs.seconds / ours.seconds:.1f}"
    quality = f"{np.mean(found >= 0.8):.1%}", f"{np.median(found):.2f}", f"{asked:.1%}"
    return [dealer, len(photos), *speed, *quality]


def main(heads):
    rows = []
    for dealer in ("lot-a", "lot-b"):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(compare(dealer, Path(heads).resolve(), Path(scratch)))
    heading = ["left out", "exteriors", "crop, s", "DETR, s", "times as fast"]
    print_table([*heading, "IoU ≥ 0.8", "median IoU", "left to the detector"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
