"""What training keeps of forgotten photos."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import pyarrow
from pyarrow import parquet

from vmmr_data.core.caches import open_cache_file
from vmmr_data.core.database import AMONG, Database, among
from vmmr_data.core.files import atomic_file, digest, file_sha256
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.model import (
    CHECKPOINTS,
    EVALUATIONS,
    TRAINED_ON,
    checkpoint_job,
    stored_model,
)

_PHOTO_ID = re.compile(r"\b[0-9a-f]{16}\b")
_VECTOR_TABLES = {"features-*.sqlite": "features", "paint-*.sqlite": "readings"}


def affected_models(workspace: Workspace, photo_ids: Collection[str]) -> list[str]:
    names = []
    for record in sorted(workspace.models.glob(f"[!.]*/{TRAINED_ON}")):
        stored_model(record.parent)  # refuses a newer format
        with suppress(pyarrow.ArrowException):  # a damaged record cannot clear its model
            if set(parquet.read_table(record)["photo_id"].to_pylist()).isdisjoint(photo_ids):
                continue
        names.append(record.parent.name)
    return names


def erase_mentions(workspace: Workspace, photos: set[str], sources: Collection[str]) -> None:
    """The weights stay. What names the photos' adverts or sources beside them goes."""
    quoted = [json.dumps(source) for source in sources]
    for evaluation in workspace.models.glob(f"*/{EVALUATIONS}/*"):
        text = evaluation.read_text("ascii", errors="replace")
        if any(own in text for own in quoted) or not photos.isdisjoint(_PHOTO_ID.findall(text)):
            evaluation.unlink()
    for record in workspace.models.glob(f"*/{TRAINED_ON}"):
        with suppress(pyarrow.ArrowException):
            _rename_cars(record, photos)


def _rename_cars(record: Path, photos: set[str]) -> None:
    """A car goes by its advert's address. The ids still tell `evaluate` what the model has seen."""
    table = parquet.read_table(record)
    ids, cars = (table[column].to_pylist() for column in ("photo_id", "car"))
    if not photos.isdisjoint(ids):
        cars = [digest(id_) if id_ in photos else car for id_, car in zip(ids, cars, strict=True)]
        with atomic_file(record) as partial, partial.open("wb") as file:
            parquet.write_table(pyarrow.table({"photo_id": ids, "car": cars}), file)


def erase_checkpoints(workspace: Workspace, datasets: Collection[str]) -> None:
    """They have learnt from these datasets, and no run can go on from them once those change."""
    for path in (workspace.models / CHECKPOINTS).glob("*"):
        if not (job := checkpoint_job(path)) or job.partition(" ")[2] in datasets:
            path.unlink()


def erase_vectors(workspace: Workspace, hashes: Iterable[str]) -> None:
    """A vector's key starts with the hash of its file."""
    caches = {
        path: table
        for pattern, table in _VECTOR_TABLES.items()
        for path in workspace.cache.glob(pattern)
    }
    keys = among(hashes if caches else ())
    for path, table in caches.items():
        with open_cache_file(Database, path, "PRAGMA secure_delete = ON") as cache:
            if cache.value("SELECT 1 FROM sqlite_master WHERE name = ?", table):
                cache.execute(f"DELETE FROM {table} WHERE substr(key, 1, 64) {AMONG}", [keys])


def hashes_of(files: Iterable[Path]) -> Iterable[str]:
    return (file_sha256(file) for file in files if file.is_file())
