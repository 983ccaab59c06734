"""The `balance` stage: select, split, then balance the training split alone."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vmmr_data.augment.balancing import Entry, choose_target, plan_entries
from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.selection import Selection, class_labels, select
from vmmr_data.augment.splits import assign_splits
from vmmr_data.augment.summary import BalanceSummary
from vmmr_data.augment.writing import ImageWriter, image_files, manifest_rows
from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.datasets import MANIFEST, SPLITS, read_description, write_records
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched, map_photos, usable_cores
from vmmr_data.core.files import atomic_folder
from vmmr_data.core.progress import counted, expect, log, tally
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace, previous_version
from vmmr_data.curation.cleaning.stage import clean_as_before

_SECONDS_PER_IMAGE = 0.012
_BYTES_PER_PIXEL = 0.3
_MOSTLY_COPIES = 0.75


def balance_options(workspace: PathLike, name: str, **flags: Any) -> BalanceOptions:
    """The settings, then the flags that the dataset was last made with, then these flags."""
    workspace = Workspace(workspace)
    remembered = (read_description(workspace.dataset(name)) or {}).get("flags", {})
    given = {key: value for key, value in flags.items() if value is not None}
    return workspace.options(BalanceOptions, **{**remembered, **given})


def balance(
    workspace: PathLike, name: str, options: BalanceOptions | None = None
) -> BalanceSummary:
    """Write `datasets/<name>`, or its next version. New photos are cleaned first."""
    workspace = Workspace(workspace)
    folder = workspace.dataset(name)
    require(previous_version(folder.with_suffix("")) != folder, f"{name} names an earlier version")
    options = options or balance_options(workspace, name)
    with workspace.stage("balance", options) as catalog:
        earlier = read_description(folder)
        if earlier is None and folder.exists() and any(folder.iterdir()):
            raise VmmrError(f"{folder} holds files but no dataset; move them or use another name")
        clean_as_before(workspace)
        selection = select(catalog, options)
        placement = json.dumps([name, options.by, options.seed, options.val, options.test])
        report = assign_splits(selection, options, _placements(catalog, placement))
        _check_classes(selection, options)
        target = choose_target(selection, options)
        entries = list(plan_entries(selection, options, target))
        settings = replace(options, workers=None)
        description = {
            "made_at": now(),
            "checksum": _checksum(entries, settings),
            "options": asdict(settings),
            "flags": workspace.flags(settings),
            "classes": {k: class_labels(v[0], options.by) for k, v in selection.classes.items()},
        }
        stale = earlier is None or earlier["checksum"] != description["checksum"]
        previous = previous_version(folder) if earlier and stale else None
        if written := stale or not _is_whole(folder, entries, options):
            _store_placements(catalog, placement, selection)
            _write(workspace, folder, previous, description, entries, options)
    images = Counter[str]()
    for entry in entries:
        images[entry.photo.split] += 1 + len(entry.filters)
    selected = sum(map(len, selection.classes.values()))
    selection.left_out["over the target"] = selected - len(entries)
    _warn_of_copies(entries, target)
    return BalanceSummary(
        path=folder,
        by=options.by,
        classes=len(selection.classes),
        target=target,
        images={split: images[split] for split in SPLITS},
        copies=images.total() - len(entries),
        left_out=dict(+selection.left_out),
        dropped=dict(sorted(selection.dropped.items())),
        **report._asdict(),
        written=written,
        previous=previous,
    )


def _check_classes(selection: Selection, options: BalanceOptions) -> None:
    if selection.classes:
        return
    if not +selection.left_out:
        raise VmmrError("no photo was kept; `vmmr-data status` shows why")
    example = "".join(f" ({k}: {why})" for k, why in list(selection.dropped.items())[:1])
    hint = "; add photos or try `--by make`" if example and options.by in ("model", "year") else ""
    raise VmmrError(
        f"no class by {options.by} can be made; photos left out: "
        f"{tally(+selection.left_out)}{example}{hint}"
    )


def _placements(catalog: Catalog, key: str) -> dict[str, str]:
    rows = catalog.execute("SELECT listing, split FROM placements WHERE dataset = ?", [key])
    return dict(rows.fetchall())


def _store_placements(catalog: Catalog, key: str, selection: Selection) -> None:
    splits = {p.listing: p.split for photos in selection.classes.values() for p in photos}
    for batch in batched(splits.items(), 20_000):
        with catalog.transaction():
            catalog.executemany(
                "INSERT OR REPLACE INTO placements VALUES (?, ?, ?)", ((key, *row) for row in batch)
            )


def _rows(entries: list[Entry], options: BalanceOptions) -> Iterator[dict[str, Any]]:
    return (row for entry in entries for row in manifest_rows(entry, options))


def _checksum(entries: list[Entry], options: BalanceOptions) -> str:
    checksum = hashlib.sha256(repr(options).encode())
    for row in _rows(entries, options):
        checksum.update(repr(row).encode())
    return checksum.hexdigest()


def _is_whole(folder: Path, entries: list[Entry], options: BalanceOptions) -> bool:
    files = (file.path for entry in entries for file in image_files(entry, options))
    return (folder / MANIFEST).is_file() and all((folder / file).is_file() for file in files)


def _write(
    workspace: Workspace,
    folder: Path,
    previous: Path | None,
    description: dict[str, Any],
    entries: list[Entry],
    options: BalanceOptions,
) -> None:
    images = sum(1 + len(entry.filters) for entry in entries)
    disk = images * options.size**2 * 1.5 * _BYTES_PER_PIXEL
    if disk / 4 > (free := shutil.disk_usage(workspace.root).free):  # small photos take far less
        raise VmmrError(
            f"{counted(images, 'image')} need about {disk / 1e9:,.0f} GB and {free / 1e9:,.1f} GB "
            "are free; lower --target or --size"
        )
    seconds = images * _SECONDS_PER_IMAGE / (options.workers or usable_cores())
    expect(f"Writing {counted(images, 'image')}", seconds, disk)
    with atomic_folder(folder, keep_as=previous) as partial:
        for split in SPLITS:
            for class_name in description["classes"]:
                (partial / split / class_name).mkdir(parents=True)
        writer = ImageWriter(workspace.root, partial, folder, options)
        for _ in map_photos(writer, entries, "Writing", len(entries), options.workers):
            pass
        write_records(partial, description, batched(_rows(entries, options), 50_000))


def _warn_of_copies(entries: list[Entry], target: int) -> None:
    copies = Counter[str]()
    for entry in entries:
        copies[entry.class_name] += len(entry.filters)
    if thin := [name for name, number in copies.items() if number > _MOSTLY_COPIES * target]:
        names = ", ".join(thin[:5]) + (f" and {len(thin) - 5:,} more" if thin[5:] else "")
        log.warning("mostly augmented copies, and in need of more cars: %s", names)
