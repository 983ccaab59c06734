"""What changed from one dataset to another."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyarrow import compute

from vmmr_data.core.datasets import SPLITS, Dataset
from vmmr_data.reporting.manifests import distinct, image_counts

_CLASSES_SHOWN = 15


class Change(NamedTuple):
    label: str
    old: Any
    new: Any


@dataclass(frozen=True)
class Changes:
    other: str
    settings: list[Change]
    totals: list[Change]
    classes: list[Change]  # images; the greatest changes
    changed_classes: int
    added_classes: list[str]
    removed_classes: list[str]
    added: int  # photos, as are the next three
    removed: int
    moved: int
    relabelled: int
    seen: int  # val and test listings that the other dataset trains on


def compare(new: Dataset, old: Dataset) -> Changes:
    was, now = (image_counts(dataset, "class") for dataset in (old, new))
    sizes = [
        Change(name, *(counts.get(name, Counter()).total() for counts in (was, now)))
        for name in sorted(was.keys() | now.keys())
    ]
    classes = sorted(_differing(sizes), key=lambda change: -abs(change.new - change.old))
    before, after = (distinct(d.manifest, "photo_id", "split", "class") for d in (old, new))
    both = after.join(before, "photo_id", join_type="inner", right_suffix="_old")
    is_training = compute.field("split") == "train"
    trained = distinct(old.manifest, "listing", "split").filter(is_training)
    held_out = distinct(new.manifest, "listing", "split").filter(~is_training)
    return Changes(
        other=old.folder.name,
        settings=_differing(_paired(_settings(old), _settings(new))),
        totals=_paired(_totals(was, len(before)), _totals(now, len(after))),
        classes=classes[:_CLASSES_SHOWN],
        changed_classes=len(classes),
        added_classes=sorted(now.keys() - was.keys()),
        removed_classes=sorted(was.keys() - now.keys()),
        added=len(after) - len(both),
        removed=len(before) - len(both),
        moved=len(both.filter(compute.field("split") != compute.field("split_old"))),
        relabelled=len(both.filter(compute.field("class") != compute.field("class_old"))),
        seen=len(held_out.join(trained, "listing", join_type="left semi")),
    )


def _paired(old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    return [Change(key, old.get(key), new.get(key)) for key in old | new]


def _differing(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.old != change.new]


def _settings(dataset: Dataset) -> dict[str, Any]:
    """The target is the one that was used, also where none was asked for."""
    settings = {**dataset.description["options"], "target": dataset.description["target"]}
    return {k: ", ".join(v) or None if isinstance(v, list) else v for k, v in settings.items()}


def _totals(classes: dict[str, Counter[str]], photos: int) -> dict[str, int]:
    images = sum(classes.values(), Counter[str]())
    return {
        "Classes": len(classes),
        "Photos": photos,
        **{f"Unaltered in {split}": images[split] for split in SPLITS},
        "Augmented copies": images["copies"],
    }
