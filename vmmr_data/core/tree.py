"""The folder tree under `raw/`, which follows the labels in the catalog."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.files import files_under, slug


def raw_path(labels: Mapping[str, Any], file_name: str) -> str:
    make, model, year = (labels.get(field) for field in ("make", "model", "year"))
    return f"raw/{slug(make)}/{slug(model)}/{year or 'unknown'}/{file_name}"


def move_misplaced(root: Path, catalog: Catalog) -> None:
    """Move relabelled photos to their folders. A rerun finishes a move that was cut short."""
    query = "SELECT id, path, make, model, year FROM photos WHERE misplaced LIMIT 500"
    where = cache(partial(_files_by_name, root))
    while catalog.value(query):
        with catalog.transaction():
            for photo in catalog.execute(query).fetchall():
                photo_id, old = photo["id"], photo["path"]
                name = PurePosixPath(old).name
                new = raw_path(dict(photo), name)
                if not (root / old).exists() and not (root / new).exists():
                    old = where().get(name, old)  # a killed run took it to labels that have gone
                if new != old:
                    _move(root, old, new)
                catalog.execute(
                    "UPDATE photos SET path = ?, misplaced = 0 WHERE id = ?", (new, photo_id)
                )


def _files_by_name(root: Path) -> dict[str, str]:
    return {file.name: f"raw/{path}" for path, file in files_under(root / "raw")}


def _move(root: Path, old: str, new: str) -> None:
    if (root / old).exists():
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        (root / old).replace(root / new)
    remove_empty_folders(root, old)


def remove_empty_folders(root: Path, removed_file: str) -> None:
    """Remove the year, model and make folders that a file's departure left empty."""
    with suppress(OSError):
        for folder in PurePosixPath(removed_file).parents[:3]:
            (root / folder).rmdir()
