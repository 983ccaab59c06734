"""Builds a workspace from the text that a release left here, with none of the product's code.

Each folder beside this file is one format, and never changes once that format is released. In it:

- `catalog.sql` becomes `catalog.sqlite`, and a picture is drawn for each of its photos.
- `X.parquet.json` and `X.safetensors.json` become `X.parquet` and `X.safetensors`.
- `expected.json` says what the product must find. Any other file is copied.
"""

import hashlib
import json
import sqlite3
import struct
import zlib
from contextlib import closing

import numpy as np
import pyarrow
from PIL import Image
from pyarrow import parquet
from safetensors.numpy import save_file

_TYPES = {
    "string": pyarrow.string(),
    "int32": pyarrow.int32(),
    "uint32": pyarrow.uint32(),
    "int32[]": pyarrow.list_(pyarrow.int32()),
}


def picture(name):
    """A BMP of colored squares. No library has a hand in it, so its bytes stay the same."""
    colors = hashlib.shake_256(name.encode()).digest(3 * 20 * 15)
    pixels = np.frombuffer(colors, np.uint8).reshape(15, 20, 3).repeat(16, 0).repeat(16, 1)
    sizes = 54 + pixels.size, 54, 40, 320, 240, 1, 24
    return struct.pack("<2sI4xIIiiHH24x", b"BM", *sizes) + pixels.tobytes()


def unpack(fixture, root):
    root.mkdir()
    with closing(sqlite3.connect(root / "catalog.sqlite")) as catalog:
        catalog.executescript((fixture / "catalog.sql").read_text("utf-8"))
        for path, source in catalog.execute("SELECT path, source FROM photos"):
            _place(root / path).write_bytes(picture(source.rpartition("/")[2]))
    fingerprints = {}
    for file in sorted(fixture.rglob("*.json"), key=lambda file: -len(file.suffixes)):
        target = _place(root / file.relative_to(fixture))
        text = file.read_text("utf-8")
        if len(file.suffixes) == 2:
            target = target.with_suffix("")
            {".parquet": _table, ".safetensors": _arrays}[target.suffix](json.loads(text), target)
            fingerprints[target.name] = hashlib.sha256(target.read_bytes()).hexdigest()
        elif file.name != "expected.json":
            for name, fingerprint in fingerprints.items():
                text = text.replace(f"<sha256 of {name}>", fingerprint)
            target.write_text(text, "utf-8")
    (root / "vmmr.toml").write_bytes((fixture / "vmmr.toml").read_bytes())
    return json.loads((fixture / "expected.json").read_text("utf-8"))


def _table(frozen, target):
    rows = [dict(zip(frozen["columns"], row, strict=True)) for row in frozen["rows"]]
    for row in rows if target.name == "manifest.parquet" else ():
        file = _place(target.parent / row["path"])
        Image.new("RGB", (row["width"], row["height"]), f"#{row['photo_id'][:6]}").save(file)
        row.update(bytes=file.stat().st_size, crc32=zlib.crc32(file.read_bytes()))
    schema = pyarrow.schema({name: _TYPES[kind] for name, kind in frozen["columns"].items()})
    parquet.write_table(pyarrow.Table.from_pylist(rows, schema), target)


def _arrays(frozen, target):
    """Each array repeats its few values until it has its shape."""
    arrays = {
        name: np.resize(np.float32(own["values"]), own["shape"]) for name, own in frozen.items()
    }
    save_file(arrays, target)


def _place(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    return file
