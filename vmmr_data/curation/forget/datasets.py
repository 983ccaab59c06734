"""Takes forgotten photos, and the augmented copies made from them, out of datasets."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow
from pyarrow import compute, parquet

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.datasets import DESCRIPTION, MANIFEST, SPLITS, read_description
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import atomic_file, write_json
from vmmr_data.core.progress import log


class Affected(NamedTuple):
    folder: Path
    files: list[str]
    rest: pyarrow.Table
    """The manifest without those files."""


def affected_datasets(datasets: Path, photo_ids: Collection[str]) -> Iterator[Affected]:
    for folder in sorted(datasets.glob("[!.]*/")):
        manifest = folder / MANIFEST
        if not (read_description(folder) or manifest.exists()):  # it also refuses a newer format
            continue
        try:
            table = parquet.read_table(manifest)
            goes = compute.is_in(table["photo_id"], pyarrow.array(photo_ids, pyarrow.string()))
            files = table.filter(goes)["path"].to_pylist()
        except (pyarrow.ArrowException, KeyError, OSError) as error:
            raise VmmrError(f"cannot read {manifest}; remove that dataset first") from error
        if files:
            yield Affected(folder, files, table.filter(compute.invert(goes)))


def remove_copies(dataset: Affected, catalog: Catalog) -> None:
    """The manifest is written last, so that a rerun finds what a killed run left."""
    root = dataset.folder.resolve()
    files = [root / file for file in dataset.files]
    for file in files:
        if file.parent.resolve().is_relative_to(root):
            file.unlink(missing_ok=True)
    _tidy_classes(root, {file.parent for file in files}, dataset.rest["path"].to_pylist())
    _recount_sources(dataset, catalog)
    with atomic_file(root / MANIFEST) as partial, partial.open("wb") as manifest:
        parquet.write_table(dataset.rest, manifest)


def _recount_sources(dataset: Affected, catalog: Catalog) -> None:
    """Or the next export's card would still name what was forgotten."""
    if description := read_description(dataset.folder):
        sources = catalog.execute(
            f"""SELECT l.source AS address, COUNT(*) AS photos,
                       MIN(p.added_at) AS first, MAX(p.added_at) AS last
                FROM photos p JOIN listings l ON l.id = listing
                WHERE p.id {AMONG} GROUP BY 1 ORDER BY 1""",
            [among(dataset.rest["photo_id"].unique().to_pylist())],
        )
        write_json(dataset.folder / DESCRIPTION, description | {"sources": [*map(dict, sources)]})


def _tidy_classes(root: Path, touched: set[Path], remaining: list[str]) -> None:
    """ImageFolder numbers each split's classes on its own, so a class leaves all or none."""
    filled = {(root / file).parent for file in remaining}
    classes = {folder.name for folder in filled}
    emptied = {folder.name for folder in touched - filled}
    for name in emptied - classes:
        for split in SPLITS:
            with suppress(OSError):
                (root / split / name).rmdir()
    if gaps := sorted(emptied & classes):
        log.warning(
            "dataset %s has a split with no photo of %s; run `vmmr-data balance` again",
            *(root.name, ", ".join(gaps)),
        )
