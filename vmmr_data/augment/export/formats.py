"""The formats: how each is written, and what its card says about reading it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vmmr_data.augment.export.contents import Contents
from vmmr_data.augment.export.loose import write_class_folders, write_coco, write_csv
from vmmr_data.augment.export.shards import write_huggingface, write_webdataset


class Format(NamedTuple):
    write: Callable[[Contents, Path], None]
    layout: str
    example: str  # Python, to be run in the export's folder


FORMATS = {
    "imagefolder": Format(
        write_class_folders,
        "Each image is `SPLIT/CLASS/FILE.jpg`.",
        "from torchvision.datasets import ImageFolder\n\n"
        'train = ImageFolder("train", allow_empty=True)',
    ),
    "huggingface": Format(
        write_huggingface,
        "Parquet shards in `data/` hold each `image` with its `label` and what is known of it. "
        "The training split is shuffled, and `val` is called `validation`.",
        "from pathlib import Path\n\nfrom datasets import load_dataset\n\n"
        'train = load_dataset(str(Path.cwd()), split="train")',
    ),
    "webdataset": Format(
        write_webdataset,
        "In the tar shards a sample is a `jpg`, its label as `cls`, and what is known of it as "
        "`json`. The training split is shuffled.",
        "from glob import glob\n\nfrom webdataset import WebDataset\n\n"
        'shards = WebDataset(sorted(glob("train-*.tar")), shardshuffle=100)\n'
        'train = shards.shuffle(1000).decode("pil").to_tuple("jpg", "cls")',
    ),
    "yolo": Format(
        write_class_folders,
        "Each image is `SPLIT/CLASS/FILE.jpg`, the layout of Ultralytics YOLO classification.",
        "from pathlib import Path\n\nfrom ultralytics import YOLO\n\n"
        'YOLO("yolo26n-cls.pt").train(data=str(Path.cwd()))',
    ),
    "coco": Format(
        write_coco,
        "`annotations/instances_SPLIT.json` describes the images in `SPLIT/`. A category's id is "
        "its label plus 1. Only an image's main vehicle has a box, which a model found unless the "
        "source or a person gave it.",
        "from torchvision.datasets import CocoDetection\n\n"
        'train = CocoDetection("train", "annotations/instances_train.json")',
    ),
    "csv": Format(
        write_csv,
        "`images.csv` has a row for each image, with its path from this folder. Text that a "
        "spreadsheet would run as a formula has an apostrophe in front.",
        "import pandas\n\n"
        'images = pandas.read_csv("images.csv", keep_default_na=False, na_values=[""])\n'
        'train = images[images["split"] == "train"]',
    ),
}
