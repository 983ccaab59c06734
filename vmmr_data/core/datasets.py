"""The dataset format, where `balance` and `train` meet."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import read_versioned_json, write_json

FORMAT_VERSION = 1
MANIFEST = "manifest.parquet"
DESCRIPTION = "dataset.json"
SPLITS = ("train", "val", "test")

_TEXT = pyarrow.string()
_SCHEMA = pyarrow.schema(
    [
        *((name, _TEXT) for name in ("path", "split", "class", "photo_id", "listing", "car")),
        *((name, _TEXT) for name in ("source", "make", "model")),
        ("year", pyarrow.int32()),
        ("color", _TEXT),
        ("box", pyarrow.list_(pyarrow.int32())),
        ("augmentation", _TEXT),
    ]
)


@dataclass(frozen=True)
class Dataset:
    folder: Path
    classes: dict[str, dict[str, Any]]  # each class folder's labels, in ImageFolder's order
    manifest: pyarrow.Table
    checksum: str

    def split(self, name: str) -> tuple[list[Path], list[str]]:
        """The files of one split, and the class of each."""
        columns = self.manifest.select(["split", "path", "class"]).to_pydict().values()
        rows = [row for row in zip(*columns, strict=True) if row[0] == name]
        if not rows:
            raise VmmrError(f"the dataset {self.folder} has no {name} photos; balance it again")
        return [self.folder / row[1] for row in rows], [row[2] for row in rows]


def read_description(folder: Path) -> dict[str, Any] | None:
    path = folder / DESCRIPTION
    return read_versioned_json(path, FORMAT_VERSION) if path.is_file() else None


def open_dataset(folder: Path) -> Dataset:
    description = read_description(folder)
    if description is None:
        raise VmmrError(f"no dataset at {folder}; make one with `vmmr-data balance {folder.name}`")
    data = (folder / MANIFEST).read_bytes()
    try:
        manifest = parquet.ParquetFile(pyarrow.BufferReader(data)).read()
    except pyarrow.ArrowException as error:
        raise VmmrError(f"{folder / MANIFEST} is damaged: {error}") from error
    return Dataset(folder, description["classes"], manifest, hashlib.sha256(data).hexdigest())


def write_records(
    folder: Path, description: dict[str, Any], batches: Iterable[list[dict[str, Any]]]
) -> None:
    with parquet.ParquetWriter(folder / MANIFEST, _SCHEMA) as writer:
        for rows in batches:
            writer.write_table(pyarrow.Table.from_pylist(rows, _SCHEMA))
    write_json(folder / DESCRIPTION, {"format": FORMAT_VERSION, **description})
