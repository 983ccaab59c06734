"""The dataset format, where `balance` and `train` meet."""

import hashlib
import os
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow
from pyarrow import parquet

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import read_versioned_json, write_json

FORMAT_VERSION = 1
MANIFEST = "manifest.parquet"
DESCRIPTION = "dataset.json"
SPLITS = ("train", "val", "test")

_TEXT, _NUMBER = pyarrow.string(), pyarrow.int32()
_SCHEMA = pyarrow.schema(
    {
        **dict.fromkeys(("path", "split", "class"), _TEXT),
        "class_id": _NUMBER,
        **dict.fromkeys(("photo_id", "listing", "car", "source", "make", "model"), _TEXT),
        "year": _NUMBER,
        **dict.fromkeys(("generation", "color"), _TEXT),
        **dict.fromkeys(("width", "height"), _NUMBER),
        **dict.fromkeys(("box", "region"), pyarrow.list_(_NUMBER)),
        **dict.fromkeys(("augmentation", "parameters"), _TEXT),
        **dict.fromkeys(("bytes", "crc32"), pyarrow.uint32()),
    }
)


@dataclass(frozen=True)
class Dataset:
    folder: Path
    description: dict[str, Any]
    manifest: pyarrow.Table
    checksum: str

    @property
    def classes(self) -> dict[str, dict[str, Any]]:
        """Each class folder's labels, in ImageFolder's order."""
        return dict(self.description["classes"])

    def split(
        self, name: str, wanted: Iterable[str] = ("path", "class", "car")
    ) -> dict[str, list[Any]]:
        """Columns of the manifest, for the images of one split."""
        columns = self.manifest.select(["split", *wanted]).to_pydict()
        chosen = [split == name for split in columns.pop("split")]
        if not any(chosen):
            raise VmmrError(f"the dataset {self.folder} has no {name} photos; balance it again")
        return {key: list(compress(values, chosen)) for key, values in columns.items()}


def read_description(folder: Path) -> dict[str, Any] | None:
    path = folder / DESCRIPTION
    return read_versioned_json(path, FORMAT_VERSION) if path.is_file() else None


def parquet_file(data: bytes) -> parquet.ParquetFile:
    """On Arrow's own copy: if its threads free a Python object at exit, the process aborts."""
    copy = pyarrow.BufferOutputStream()
    copy.write(data)
    return parquet.ParquetFile(pyarrow.BufferReader(copy.getvalue()))


def open_dataset(folder: Path) -> Dataset:
    description = read_description(folder)
    if description is None:
        raise VmmrError(f"no dataset at {folder}; make one with `vmmr-data balance {folder.name}`")
    data = (folder / MANIFEST).read_bytes()
    try:
        manifest = parquet_file(data).read()
    except pyarrow.ArrowException as error:
        raise VmmrError(f"{folder / MANIFEST} is damaged: {error}") from error
    return Dataset(folder, description, manifest, hashlib.sha256(data).hexdigest())


class Written(NamedTuple):
    """An image as `balance` wrote it."""

    path: str
    split: str
    bytes: int
    crc32: int


def written_images(folder: Path) -> Iterator[Written]:
    """From the manifest, of which only a little is unpacked at a time."""
    try:
        manifest = parquet_file((folder / MANIFEST).read_bytes())
        for batch in manifest.iter_batches(8192, columns=Written._fields):
            columns = (batch[name].to_pylist() for name in Written._fields)
            yield from map(Written, *columns)
    except (pyarrow.ArrowException, OSError, KeyError, UnicodeError) as error:
        raise VmmrError(f"{folder / MANIFEST} is damaged or gone: {error}") from error


def image_flaw(folder: Path, image: Written, trusted_until: float = -1) -> str | None:
    """`missing` or `altered`. A file of the right size is read only if it is of a later time."""
    path = f"{folder}/{image.path}"
    try:
        about = os.stat(path)  # noqa: PTH116 (a Path would take ten times as long)
        is_same = about.st_size == image.bytes and (
            about.st_mtime <= trusted_until or zlib.crc32(Path(path).read_bytes()) == image.crc32
        )
    except (FileNotFoundError, NotADirectoryError):
        return "missing"
    return None if is_same else "altered"


def require_whole(folder: Path, splits: Collection[str] = SPLITS) -> int:
    """Returns the manifest's length. It is written last, so only a younger image is read."""
    written_at, length = (folder / MANIFEST).stat().st_mtime, 0
    for image in written_images(folder):
        length += 1
        if image.split in splits and (flaw := image_flaw(folder, image, written_at)):
            raise VmmrError(
                f"{folder / image.path} is {flaw}; run `vmmr-data balance {folder.name}` again"
            )
    return length


def write_records(
    folder: Path, description: dict[str, Any], batches: Iterable[list[dict[str, Any]]]
) -> None:
    with parquet.ParquetWriter(folder / MANIFEST, _SCHEMA) as writer:
        for rows in batches:
            writer.write_table(pyarrow.Table.from_pylist(rows, _SCHEMA))
    write_json(folder / DESCRIPTION, {"format": FORMAT_VERSION, **description})
