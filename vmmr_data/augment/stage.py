"""The `balance` stage: select, split, then balance the training split alone."""

import hashlib
import shutil
from dataclasses import asdict, replace
from typing import Any

from vmmr_data.augment.framing import frame_photos, place_boxes
from vmmr_data.augment.images import Images
from vmmr_data.augment.options import PRESETS, BalanceOptions
from vmmr_data.augment.planning import Plan, make_plan
from vmmr_data.augment.selection import class_labels
from vmmr_data.augment.summary import BalanceSummary, Outcome
from vmmr_data.augment.writing import is_whole, write_dataset
from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.datasets import SPLITS, read_description
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import usable_cores
from vmmr_data.core.files import remove_leftovers
from vmmr_data.core.progress import counted, expect, log
from vmmr_data.core.settings import require
from vmmr_data.core.targets import lasting_name
from vmmr_data.core.workspace import PathLike, Workspace, is_previous_version, previous_version
from vmmr_data.curation.cleaning.stage import clean_as_before
from vmmr_data.labeling.stage import fill_in_colors

_SECONDS_PER_IMAGE = 0.006
_BYTES_PER_PIXEL = 0.3
_MOSTLY_COPIES = 0.75


def balance_options(
    workspace: PathLike, name: str, preset: str | None = None, reset: bool = False, **flags: Any
) -> BalanceOptions:
    """The settings, then the flags that the dataset was last made with, then these flags.

    A `preset` takes the place of the remembered flags, and `reset` drops them.
    """
    require(preset in (None, *PRESETS), f"preset must be one of {', '.join(PRESETS)}")
    workspace = Workspace(workspace)
    earlier = None if reset else read_description(workspace.dataset(name))
    remembered = PRESETS[preset] if preset else (earlier or {}).get("flags", {})
    given = {key: value for key, value in flags.items() if value is not None}
    return workspace.options(BalanceOptions, **{**remembered, **given})


def balance(
    workspace: PathLike,
    name: str,
    options: BalanceOptions | None = None,
    dry_run: bool = False,
    *,
    curated: bool = False,
) -> BalanceSummary:
    """Write `datasets/<name>`, or its next version.

    New photos are cleaned first, and labelled where colors choose them, unless `curated` says
    that the caller has just done both.
    """
    workspace = Workspace(workspace)
    folder = workspace.dataset(name)
    require(not is_previous_version(folder), f"{name} names an earlier version")
    options = options or balance_options(workspace, name)
    if not read_description(folder) and folder.exists() and any(folder.iterdir()):
        raise VmmrError(f"{folder} holds files but no dataset; move them or use another name")
    with workspace.stage("balance", options) as catalog:
        remove_leftovers(folder)
        if options.test_source is not None:
            options = replace(options, test_source=lasting_name(catalog, options.test_source))
        if not curated:
            clean_as_before(workspace)
            if options.by == "color" or options.color:
                fill_in_colors(workspace)
        plan = make_plan(workspace, catalog, name, options)
        if not dry_run:
            place_boxes(workspace, (entry.photo for entry in plan.entries), options)
        images = _images(workspace, catalog, name, plan, options)
        outcome = "planned" if dry_run else _write(workspace, name, plan, images)
    sizes = plan.class_sizes()
    _warn_of_copies(plan)
    if len(sizes) == 1:
        log.warning("this dataset has one class, and a model needs two")
    return BalanceSummary(
        path=folder,
        outcome=outcome,
        by=options.by,
        target=plan.target,
        images={split: sum(own[split] for own in sizes.values()) for split in SPLITS},
        copies=sum(own["copies"] for own in sizes.values()),
        estimated_bytes=_estimated_bytes(images),
        classes=sizes,
        left_out=dict(+plan.selection.left_out),
        dropped=dict(sorted(plan.selection.dropped.items())),
        moved=len(plan.placements.moved_listings()),
        overlaps=plan.overlaps,
        previous=previous_version(folder) if outcome == "replaced" else None,
    )


def _images(
    workspace: Workspace, catalog: Catalog, name: str, plan: Plan, options: BalanceOptions
) -> Images:
    """A class keeps its id through every version, and no other class ever gets it."""
    class_ids = (read_description(workspace.dataset(name)) or {}).get("class_ids", {})
    for class_name in plan.selection.classes:
        class_ids.setdefault(class_name, len(class_ids))
    frames = frame_photos(workspace, catalog, (entry.photo for entry in plan.entries), options)
    return Images(plan.entries, frames, class_ids, options)


def _write(workspace: Workspace, name: str, plan: Plan, images: Images) -> Outcome:
    folder, options = workspace.dataset(name), replace(images.options, workers=None)
    checksum = hashlib.sha256(repr(options).encode())
    for row in images.rows():
        checksum.update(repr(row).encode())
    earlier = read_description(folder)
    is_same = earlier is not None and earlier["checksum"] == checksum.hexdigest()
    if is_same and is_whole(folder, images):
        return "unchanged"
    _announce(workspace, images)
    selection = plan.selection
    description = {
        "made_at": now(),
        "checksum": checksum.hexdigest(),
        "options": asdict(options),
        "flags": workspace.flags(options),
        "target": plan.target,
        "classes": {k: class_labels(v[0], options.by) for k, v in selection.classes.items()},
        "class_ids": images.class_ids,
        "sources": plan.sources(),
        "found": selection.found,
        "dropped": selection.dropped,
        "left_out": dict(+selection.left_out),
    }
    plan.placements.store()
    previous = previous_version(folder) if earlier and not is_same else None
    write_dataset(workspace, folder, previous, description, images)
    return "replaced" if previous else "written"


def _estimated_bytes(images: Images) -> int:
    sizes = ((entry.images, *images.frames[entry.photo.id].size) for entry in images.entries)
    return round(sum(count * width * height for count, width, height in sizes) * _BYTES_PER_PIXEL)


def _announce(workspace: Workspace, images: Images) -> None:
    count, disk = sum(entry.images for entry in images.entries), _estimated_bytes(images)
    if disk * 0.7 > (free := shutil.disk_usage(workspace.root).free):
        raise VmmrError(
            f"{counted(count, 'image')} need about {disk / 1e9:,.1f} GB and {free / 1e9:,.1f} GB "
            "are free; lower --target or --size"
        )
    seconds = count * _SECONDS_PER_IMAGE / (images.options.workers or usable_cores())
    expect(f"Writing {counted(count, 'image')}", seconds, disk)


def _warn_of_copies(plan: Plan) -> None:
    thin = [
        name
        for name, own in plan.class_sizes().items()
        if own["copies"] > _MOSTLY_COPIES * own["train"]
    ]
    if thin:
        names = ", ".join(thin[:5]) + (f" and {len(thin) - 5:,} more" if thin[5:] else "")
        log.warning("mostly augmented copies, and in need of more cars: %s", names)
