"""Whether the files under `raw/` still hold the bytes that came in.

A file is read only if its size and times differ from when its bytes were last seen to be right.
"""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from sqlite3 import Row

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import winning_decisions
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.files import file_sha256, stamp_of


def intact_stamp(root: Path, photo: Row, read: bool = True) -> str | None:
    """None where the photo's file is gone or changed, or where only reading it would tell."""
    file = f"{root}/{photo['path']}"
    try:
        about = os.stat(file)  # noqa: PTH116 (a Path would take ten times as long)
        if (stamp := stamp_of(about)) == photo["checked"]:
            return stamp
        if read and about.st_size == photo["size"] and file_sha256(file) == photo["sha256"]:
            return stamp
    except OSError:
        pass
    return None


def lost_photos(
    root: Path, catalog: Catalog, source: str | None = None, workers: int | None = None
) -> set[str]:
    """The ids of the photos, of one source or of all, whose files are gone or changed."""
    query = "SELECT id, path, sha256, size, checked FROM photos"
    if source is not None:
        query += " WHERE listing IN (SELECT id FROM listings WHERE source = :source)"
    photos = catalog.execute(query, {"source": source})
    doubtful = [photo for photo in photos if not intact_stamp(root, photo, read=False)]
    stamps = map_photos(partial(intact_stamp, root), doubtful, "Checking", len(doubtful), workers)
    lost = set[str]()
    for batch in batched(zip(stamps, (photo["id"] for photo in doubtful), strict=True), 5000):
        lost.update(id_ for stamp, id_ in batch if not stamp)
        with catalog.transaction():
            catalog.executemany("UPDATE photos SET checked = ? WHERE id = ?", batch)
    return lost


def still_wanted(catalog: Catalog, photo_ids: Iterable[str]) -> list[str]:
    """Without those that a person rejected, which is also how a lost photo is given up."""
    wanted = []
    for ids in batched(photo_ids, 2000):
        winners = winning_decisions(catalog, ids)
        for id_ in ids:
            word = winners[id_].get("status")
            if not (word and word.author == "person" and word.value == "rejected"):
                wanted.append(id_)
    return wanted
