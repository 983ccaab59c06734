"""Each photo's paint vector, cached by its content and its box.

A photo without a box gets one from `crop`'s box head, in the same decoding. A rough box does for a
color, so the slow detector is asked only where the head finds a vehicle in no photo of a listing.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vmmr_data.core.boxes import in_pixels, within
from vmmr_data.core.caches import open_cache_file
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import Database
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.core.engines import spread
from vmmr_data.core.executor import batched
from vmmr_data.core.images import KnownFile
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.curation.cropping.locator import INPUT_SIZE, Locator
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.curation.cropping.stage import find_boxes
from vmmr_data.labeling.color_reader import ColorReader, head_version
from vmmr_data.labeling.groups import Photo, kept_photos
from vmmr_data.training.framing import cut_out, read_photo

# Enough to fill the network's input, as decoding is most of the work. A vehicle that this leaves
# smaller than the least side is decoded again, larger.
_DECODE_SIZE = 144
_LEAST_SIDE = 64
_LOST = 0.5  # below this confidence the head's box may miss the vehicle, as in a street scene
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS readings (key TEXT PRIMARY KEY, vector BLOB, trust REAL) WITHOUT ROWID
"""


class _Reading(NamedTuple):
    vector: bytes
    trust: float  # in the box


def paint_vectors(
    workspace: Workspace, catalog: Catalog, photos: Sequence[Photo], workers: int | None
) -> tuple[Floats, int]:
    """Shape (photos, features), and how many photos had to be read for it."""
    path = workspace.cache / f"paint-{head_version()}.sqlite"
    with open_cache_file(Database, path, _SCHEMA) as cache:
        painter = _Painter(workspace, catalog, cache, workers)
        readings = painter.readings(photos)
        least = min(_LOST, painter.cropping.min_confidence)
        found = {p.listing for p, r in zip(photos, readings, strict=True) if r.trust >= least}
        if lost := {photo.id for photo in photos if photo.listing not in found}:
            find_boxes(workspace, painter.cropping, lost)
            boxed = {photo.id: photo for photo in kept_photos(catalog)}
            readings = painter.readings([boxed.get(photo.id, photo) for photo in photos])
    joined = np.frombuffer(b"".join(reading.vector for reading in readings), np.float16)
    return joined.reshape(len(photos), -1).astype(np.float32), len(painter.read)


class _Painter:
    def __init__(
        self, workspace: Workspace, catalog: Catalog, cache: Database, workers: int | None
    ) -> None:
        self.cropping = workspace.last_options(CropOptions)
        self.read: set[str] = set()
        self._workspace, self._catalog, self._cache = workspace, catalog, cache
        self._workers = workers
        self._known = {key: _Reading(*row) for key, *row in cache.execute("SELECT * FROM readings")}

    def readings(self, photos: Sequence[Photo]) -> list[_Reading]:
        if missing := [photo for photo in photos if _key(photo) not in self._known]:
            unboxed = not all(photo.stored_box for photo in missing)
            locator = Locator(self.cropping) if unboxed else None
            work = partial(_read, ColorReader(), locator, self._workspace.root)
            found = spread(
                self._workspace, work, missing, "Reading colors", len(missing), self._workers
            )
            for batch in batched(zip(missing, found, strict=True), 256):
                self._store(batch)
        return [self._known[_key(photo)] for photo in photos]

    def _store(self, batch: Sequence[tuple[Photo, tuple[_Reading, str]]]) -> None:
        """A box that `crop` would accept is kept, so that neither stage does this work again."""
        rows, boxes = [], []
        for photo, (reading, box) in batch:
            self.read.add(photo.id)
            self._known[_key(photo)] = reading
            if not photo.stored_box and reading.trust > self.cropping.min_confidence:
                boxes.append(
                    Decision("photo", photo.id, "box", "model", box, "box head", reading.trust)
                )
                photo = photo._replace(stored_box=box)
                self._known[_key(photo)] = reading
            rows.append((_key(photo), *reading))
        with self._cache.transaction():
            self._cache.executemany("REPLACE INTO readings VALUES (?, ?, ?)", rows)
        decide(self._catalog, boxes)


def _key(photo: Photo) -> str:
    return f"{photo.sha256}{photo.stored_box}"


def _read(
    reader: ColorReader, locator: Locator | None, root: Path, photo: Photo
) -> tuple[_Reading, str]:
    """With the box that was judged, as the catalog stores one."""
    file = root / photo.path
    whole = read_photo(
        KnownFile(file, photo.sha256), _DECODE_SIZE if photo.box else min(INPUT_SIZE)
    )
    box, trust = within(photo.box or (0, 0, *whole[1:]), whole[1:]), 1.0
    if locator and not photo.box:
        shares, _, trust = locator.glance(np.asarray(whole.image))
        box = in_pixels(shares, whole[1:])
    vector = reader.describe(np.asarray(cut_out(file, whole, box, _LEAST_SIDE)))
    return _Reading(vector.tobytes(), trust), json.dumps(box)
