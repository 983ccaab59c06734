"""The formats that pack images into shards: WebDataset and Hugging Face's Parquet."""

import io
import json
import math
import tarfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

import pyarrow
from pyarrow import parquet

from vmmr_data.augment.export.contents import COLUMNS, Contents, Row
from vmmr_data.core.progress import Bar, progress

SHARD_BYTES = 100_000_000
HUB_SPLITS = {"train": "train", "val": "validation", "test": "test"}

_GROUP_ROWS, _GROUP_BYTES = 100, 4_000_000
_IMAGE = pyarrow.struct({"bytes": pyarrow.binary(), "path": pyarrow.string()})

Samples = Iterator[tuple[Row, bytes]]


def _shards(contents: Contents) -> Iterator[tuple[str, int, int, Samples]]:
    """Each shard's split, number, count of fellows and samples. Shards are equally long."""
    with progress("Exporting", contents.table.num_rows, "images") as bar:
        for split, images in contents.images.items():
            samples = _samples(contents, split, bar)
            count = min(images, math.ceil(contents.sizes[split] / SHARD_BYTES)) or 1
            for number in range(count):
                length = images // count + (number < images % count)
                yield split, number, count, islice(samples, length)


def _samples(contents: Contents, split: str, bar: Bar) -> Samples:
    """A streaming loader shuffles only within a small buffer, so training is shuffled here."""
    for row in contents.rows(split, shuffled=split == "train"):
        bar.advance()
        yield row, contents.file(row).read_bytes()


def write_webdataset(contents: Contents, folder: Path) -> None:
    for split, number, _, samples in _shards(contents):
        with tarfile.open(folder / f"{split}-{number:06}.tar", "w") as shard:
            for row, image in samples:
                key = PurePosixPath(row["path"]).stem
                facts = json.dumps({column: row[column] for column in COLUMNS}).encode()
                for suffix, data in (
                    ("jpg", image),
                    ("cls", b"%d" % row["label"]),
                    ("json", facts),
                ):
                    member = tarfile.TarInfo(f"{key}.{suffix}")
                    member.size = len(data)
                    shard.addfile(member, io.BytesIO(data))


def write_huggingface(contents: Contents, folder: Path) -> None:
    (folder / "data").mkdir()
    schema = _hub_schema(contents)
    # JPEG bytes neither compress nor repeat, and have no use for statistics.
    facts = [column for column in COLUMNS if column != "box"]
    settings = {
        "compression": dict.fromkeys(facts, "snappy"),
        "use_dictionary": facts,
        "write_statistics": facts,
    }
    for split, number, count, samples in _shards(contents):
        path = folder / "data" / f"{HUB_SPLITS[split]}-{number:05}-of-{count:05}.parquet"
        with parquet.ParquetWriter(path, schema, **settings) as shard:
            for rows in _row_groups(samples):
                shard.write_table(pyarrow.Table.from_pylist(rows, schema))


def _hub_schema(contents: Contents) -> pyarrow.Schema:
    """`datasets` learns from the metadata which column is an image and which a class."""
    types = {field.name: field.type for field in contents.table.schema} | {"label": pyarrow.int64()}
    features = {
        "image": {"_type": "Image"},
        "label": {"_type": "ClassLabel", "names": list(contents.labels)},
    }
    return pyarrow.schema(
        {"image": _IMAGE} | {column: types[column] for column in COLUMNS},
        {"huggingface": json.dumps({"info": {"features": features}})},
    )


def _row_groups(samples: Samples) -> Iterator[list[Row]]:
    rows, size = [], 0
    for row, image in samples:
        rows.append(row | {"image": {"bytes": image, "path": row["path"].rpartition("/")[2]}})
        size += len(image)
        if len(rows) == _GROUP_ROWS or size >= _GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows
