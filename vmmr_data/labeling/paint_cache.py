"""Each photo's paint vector, cached by its content and its box."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from vmmr_data.core.boxes import within
from vmmr_data.core.database import Database
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.labeling.color_reader import ColorReader, head_version
from vmmr_data.labeling.groups import Photo
from vmmr_data.training.framing import cut_out, read_photo

# Enough to fill the network's input, as decoding is most of the work. A vehicle that this leaves
# smaller than the least side is decoded again, larger.
_DECODE_SIZE = 144
_LEAST_SIDE = 64


def paint_vectors(
    workspace: Workspace, photos: Sequence[Photo], workers: int | None
) -> tuple[Floats, int]:
    """Shape (photos, features), and how many photos had to be read for it."""
    keys = [f"{photo.sha256}{photo.stored_box}" for photo in photos]
    workspace.cache.mkdir(exist_ok=True)
    with closing(Database(workspace.cache / f"paint-{head_version()}.sqlite")) as cache:
        cache.executescript(
            """PRAGMA journal_mode = WAL;
               CREATE TABLE IF NOT EXISTS paint (key TEXT PRIMARY KEY, vector BLOB) WITHOUT ROWID"""
        )
        vectors = dict(cache.execute("SELECT * FROM paint").fetchall())
        missing = {key: p for key, p in zip(keys, photos, strict=True) if key not in vectors}
        if missing:
            work = partial(_describe, ColorReader(), workspace.root)
            found = map_photos(work, missing.values(), "Reading colors", len(missing), workers)
            for batch in batched(zip(missing, found, strict=True), 256):
                with cache.transaction():
                    cache.executemany("REPLACE INTO paint VALUES (?, ?)", batch)
                vectors.update(batch)
    joined = np.frombuffer(b"".join(vectors[key] for key in keys), np.float16)
    return joined.reshape(len(keys), -1).astype(np.float32), len(missing)


def _describe(reader: ColorReader, root: Path, photo: Photo) -> bytes:
    file = root / photo.path
    whole = read_photo(file, _DECODE_SIZE)
    box = within(photo.box or (0, 0, *whole[1:]), whole[1:])
    return reader.describe(np.asarray(cut_out(file, whole, box, _LEAST_SIDE))).tobytes()
