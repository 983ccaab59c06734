"""What training keeps of forgotten photos."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path

from vmmr_data.core.database import AMONG, Database, among
from vmmr_data.core.workspace import Workspace


def affected_models(workspace: Workspace, photo_ids: Collection[str]) -> list[str]:
    names = []
    for record in sorted(workspace.models.glob("[!.]*/trained_on.parquet")):
        import pyarrow
        from pyarrow import parquet

        with suppress(pyarrow.ArrowException):  # a damaged record cannot clear its model
            if set(parquet.read_table(record)["photo_id"].to_pylist()).isdisjoint(photo_ids):
                continue
        names.append(record.parent.name)
    return names


def erase_features(workspace: Workspace, files: Iterable[Path]) -> None:
    """A vector's key starts with the hash of its file, so this must run before the files go."""
    if not (caches := list(workspace.cache.glob("features-*.sqlite"))):
        return
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()]
    for path in caches:
        with closing(Database(path)) as cache:
            cache.execute("PRAGMA secure_delete = ON")
            cache.execute(f"DELETE FROM features WHERE substr(key, 1, 64) {AMONG}", [among(hashes)])
