"""What every format is written from: a dataset's rows, checked, numbered and fit to publish."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy
import pyarrow
from numpy.typing import NDArray

from vmmr_data.core.datasets import MANIFEST, SPLITS, Dataset, require_whole
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import digest

Row = dict[str, Any]

# What the formats that have room for it say of an image.
COLUMNS = (
    *("label", "class", "class_id", "make", "model", "year", "generation", "color"),
    *("photo_id", "listing", "car", "source", "augmentation", "parameters"),
    *("width", "height", "box"),
)

_BATCH = 1024
_PATH = re.compile(rf"({'|'.join(SPLITS)})/([\w-]+)/[\w-]+\.jpg", re.ASCII)
_WEB_ADDRESS = re.compile(r"(https?://)(?:[^/?#]*@)?(.*)", re.IGNORECASE | re.DOTALL)


def shareable(place: str) -> str:
    """An address without its login, or a local path without its folders."""
    if web := _WEB_ADDRESS.match(place):
        return web[1] + web[2]
    return re.split(r"[/\\]", place.rstrip("/\\"))[-1]


def _shareable_id(name: str) -> str:
    """Listings that differ only in their folders stay apart."""
    if _WEB_ADDRESS.match(name):
        return shareable(name)
    if name.startswith(("/", "\\")) or (name[1:2] == ":" and PureWindowsPath(name).is_absolute()):
        return f"{shareable(name)}-{digest(name)[:8]}"
    return name


def records(table: pyarrow.Table) -> Iterator[Row]:
    for batch in table.to_batches(_BATCH):
        yield from batch.to_pylist()


@dataclass(frozen=True)
class Contents:
    name: str
    dataset: Dataset
    table: pyarrow.Table  # the manifest's rows that are exported
    splits: NDArray[numpy.uint8]  # each row's place in SPLITS
    labels: dict[str, int]  # 0 and up in the order of the names, as ImageFolder counts
    counts: Counter[tuple[str, str]]  # images, by split and class
    sizes: Counter[str]  # bytes, by split

    @property
    def images(self) -> dict[str, int]:
        """The size of each split that has any image."""
        sizes = {split: sum(self.counts[split, name] for name in self.labels) for split in SPLITS}
        return {split: size for split, size in sizes.items() if size}

    @property
    def without_box(self) -> int:
        return int(self.dataset.manifest.num_rows - self.table.num_rows)

    def file(self, row: Row) -> Path:
        return self.dataset.folder.joinpath(row["path"])

    def rows(self, split: str, shuffled: bool = False) -> Iterator[Row]:
        places = numpy.flatnonzero(self.splits == SPLITS.index(split))
        if shuffled:
            # The legacy generator is the one whose stream NumPy keeps from version to version.
            numpy.random.RandomState(0).shuffle(places)
        for start in range(0, len(places), _BATCH):
            for row in self.table.take(_indices(places[start : start + _BATCH])).to_pylist():
                yield row | {
                    "label": self.labels[row["class"]],
                    "source": shareable(row["source"]),
                    "listing": _shareable_id(row["listing"]),
                    "car": _shareable_id(row["car"]),
                }


def _indices(places: NDArray[numpy.int64]) -> pyarrow.Array:
    """`pyarrow.array` would import pandas, which takes longer than a small export."""
    buffers = [None, pyarrow.py_buffer(places)]
    return pyarrow.Array.from_buffers(pyarrow.int64(), len(places), buffers)


def read_contents(name: str, dataset: Dataset, needs_boxes: bool) -> Contents:
    """Finds every image before any is written."""
    table, again = dataset.manifest, f"run `vmmr-data balance {name}` again"
    if not table.num_rows:
        raise VmmrError(f"the dataset {name} has no images; {again}")
    if missing := {"path", "split", "bytes", *COLUMNS} - {"label", *table.column_names}:
        raise VmmrError(f"{dataset.folder / MANIFEST} has no column {min(missing)}; {again}")
    if needs_boxes:
        table = table.filter(table["box"].is_valid())
        if not table.num_rows:
            raise VmmrError(f"the dataset {name} has no boxes; run `vmmr-data crop`, then {again}")
    counts, sizes, splits = Counter[tuple[str, str]](), Counter[str](), bytearray()
    for row in records(table.select(["path", "split", "class", "bytes"])):
        path, split, class_name, size = row.values()
        parts = _PATH.fullmatch(path or "")
        if not parts or parts.groups() != (split, class_name):
            raise VmmrError(f"{dataset.folder / MANIFEST} is damaged: it lists the file {path!r}")
        sizes[split] += size or 0
        counts[split, class_name] += 1
        splits.append(SPLITS.index(split))
    require_whole(dataset.folder)
    # From the whole manifest, so that a class has the same number in every format.
    names = sorted(dataset.manifest["class"].unique().to_pylist())
    labels = {class_name: label for label, class_name in enumerate(names)}
    return Contents(
        name, dataset, table.combine_chunks(), numpy.array(splits), labels, counts, sizes
    )
