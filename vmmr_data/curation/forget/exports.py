"""Deletes the workspace's exports that hold forgotten photos, and names those out of reach."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vmmr_data.augment.export import tracking
from vmmr_data.core.files import leftovers, meant_for
from vmmr_data.core.workspace import Workspace


class AffectedExports(NamedTuple):
    inside: list[Path]
    unfinished: list[Path]
    """What killed exports left in the workspace."""
    out_of_reach: list[Path]
    settled: list[Path]
    """The receipts of all that is deleted."""
    emptied: list[Path]
    """Those of which a killed `forget` left only a part of the mark."""


def affected_exports(workspace: Workspace, photo_ids: list[str]) -> AffectedExports:
    photos = set(photo_ids)
    homes = (workspace.root.resolve(), tracking.exports_folder(workspace).resolve())
    marked = sorted({found for home in homes for found in _marked_in(home, workspace)})
    inside = {
        folder: next(tracking.marked(folder, "id"))
        for folder in filter(tracking.is_export, marked)
        if not photos.isdisjoint(tracking.marked(folder, "photos"))
    }
    receipts = list(tracking.receipts(workspace))
    known = {receipt.folder for receipt in receipts}
    renamed = {identity for folder, identity in inside.items() if folder not in known}
    unfinished, out_of_reach, settled = set(), set(), []
    for receipt in (receipt for receipt in receipts if receipt.holds_any(photos)):
        folder, left = receipt.folder, leftovers(receipt.folder)
        if not any(map(folder.is_relative_to, homes)):
            out_of_reach.update([folder, *left])
        elif left or inside.get(folder) == receipt.identity or receipt.identity in renamed:
            unfinished.update(left)
            settled.append(receipt.file)
        else:
            out_of_reach.add(folder)
    whole = [folder for folder in inside if folder not in unfinished]
    emptied = [own for own in marked if not (tracking.is_export(own) or meant_for(own))]
    return AffectedExports(whole, sorted(unfinished), sorted(out_of_reach), settled, emptied)


def _marked_in(home: Path, workspace: Workspace) -> Iterator[Path]:
    """Wherever they were moved or copied to within the workspace. Links are not followed."""
    skipped = {workspace.root.resolve() / name for name in tracking.WORKING_FOLDERS}
    for parent, folders, _ in os.walk(home):
        if tracking.MARK in folders:
            yield Path(parent)
        folders[:] = [name for name in folders if Path(parent, name) not in skipped]


def remove_exports(exports: AffectedExports) -> None:
    """What a person added stays. The marks go last, so that a rerun finds a killed run's rest."""
    for folder in exports.unfinished:
        shutil.rmtree(folder)
    for folder in exports.inside:
        own = set(tracking.marked(folder, "files"))
        for file in tracking.files_in(folder):
            if file in own and not file.startswith(f"{tracking.MARK}/"):
                (folder / file).unlink()
    for receipt in exports.settled:
        receipt.unlink()
    for folder in [*exports.inside, *exports.emptied]:
        (folder / tracking.MARK / "files.txt").unlink(missing_ok=True)
        shutil.rmtree(folder / tracking.MARK)
        for parent, _, _ in os.walk(folder, topdown=False):
            with suppress(OSError):
                Path(parent).rmdir()
