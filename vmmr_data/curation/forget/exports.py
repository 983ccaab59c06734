"""Deletes the workspace's exports that hold forgotten photos, and names those out of reach."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vmmr_data.augment.export import tracking
from vmmr_data.core.workspace import Workspace


class AffectedExports(NamedTuple):
    inside: list[Path]
    unfinished: list[Path]
    """What killed exports left in the workspace."""
    out_of_reach: list[Path]
    settled: list[Path]
    """The receipts of all that is deleted."""


def affected_exports(workspace: Workspace, photo_ids: list[str]) -> AffectedExports:
    photos = set(photo_ids)
    homes = (workspace.root.resolve(), tracking.exports_folder(workspace).resolve())
    inside = {
        folder: next(tracking.marked(folder, "id"))
        for folder in sorted({found for home in homes for found in _exports_in(home, workspace)})
        if not photos.isdisjoint(tracking.marked(folder, "photos"))
    }
    receipts = list(tracking.receipts(workspace))
    known = {receipt.folder for receipt in receipts}
    renamed = {identity for folder, identity in inside.items() if folder not in known}
    unfinished, out_of_reach, settled = set(), set(), []
    for receipt in (receipt for receipt in receipts if receipt.holds_any(photos)):
        folder, left = receipt.folder, tracking.leftovers(receipt.folder)
        if not any(map(folder.is_relative_to, homes)):
            out_of_reach.update([folder, *left])
        elif left or inside.get(folder) == receipt.identity or receipt.identity in renamed:
            unfinished.update(left)
            settled.append(receipt.file)
        else:
            out_of_reach.add(folder)
    whole = [folder for folder in inside if folder not in unfinished]
    return AffectedExports(whole, sorted(unfinished), sorted(out_of_reach), settled)


def _exports_in(home: Path, workspace: Workspace) -> Iterator[Path]:
    """Wherever they were moved or copied to within the workspace. Links are not followed."""
    skipped = {workspace.root.resolve() / name for name in tracking.WORKING_FOLDERS}
    for parent, folders, _ in os.walk(home):
        if tracking.MARK in folders and tracking.is_export(Path(parent)):
            yield Path(parent)
        folders[:] = [name for name in folders if Path(parent, name) not in skipped]


def remove_exports(exports: AffectedExports) -> None:
    for folder in exports.unfinished:
        shutil.rmtree(folder)
    for folder in exports.inside:
        _remove_own_files(folder)
    for receipt in exports.settled:
        receipt.unlink()


def _remove_own_files(folder: Path) -> None:
    """What a person added stays. The mark goes last, so that a rerun finds a killed run's rest."""
    own = set(tracking.marked(folder, "files"))
    for file in tracking.files_in(folder):
        if file in own and not file.startswith(f"{tracking.MARK}/"):
            (folder / file).unlink()
    (folder / tracking.MARK / "files.txt").unlink()
    shutil.rmtree(folder / tracking.MARK)
    for parent, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            Path(parent).rmdir()
