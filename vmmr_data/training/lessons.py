"""What `train` takes from a dataset. The test split is never read."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyarrow import compute, parquet

from vmmr_data.core.datasets import Dataset
from vmmr_data.core.errors import VmmrError


class Part(NamedTuple):
    files: list[Path]
    truth: NDArray[np.intp]  # class numbers
    cars: NDArray[np.str_]
    years: list[int | None]
    colors: list[str | None]
    is_original: NDArray[np.bool_]


class Lessons(NamedTuple):
    classes: dict[str, dict[str, Any]]
    train: Part
    val: Part


def read_lessons(dataset: Dataset) -> Lessons:
    columns = "path", "class", "car", "year", "color", "augmentation"
    train, val = (dataset.split(split, columns) for split in ("train", "val"))
    present = set(train["class"])  # `forget` may have emptied some
    classes = {name: labels for name, labels in dataset.classes.items() if name in present}
    if len(classes) < 2:
        raise VmmrError(
            f"a model needs two classes or more, and {dataset.folder.name} has {len(classes)}"
        )
    if untrained := set(val["class"]) - present:
        raise VmmrError(f"the class {min(untrained)} has no training photos; run `balance` again")
    numbers = {name: number for number, name in enumerate(classes)}
    parts = (
        Part(
            [dataset.folder / path for path in own["path"]],
            np.array([numbers[name] for name in own["class"]]),
            np.array(own["car"]),
            own["year"],
            own["color"],
            np.array([filters is None for filters in own["augmentation"]]),
        )
        for own in (train, val)
    )
    return Lessons(classes, *parts)


def write_trained_on(path: Path, dataset: Dataset) -> None:
    """The cars that `evaluate` must not take for new."""
    rows = dataset.manifest.filter(compute.field("split") != "test")
    parquet.write_table(rows.group_by(["photo_id", "car"], use_threads=False).aggregate([]), path)
