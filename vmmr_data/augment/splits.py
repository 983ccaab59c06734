"""Divides whole cars among train, val and test, class by class."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.selection import Photo, Selection
from vmmr_data.core.datasets import SPLITS
from vmmr_data.core.files import digest


@dataclass(eq=False)
class _Unit:
    """Photos that go into one split together."""

    photos: list[Photo] = field(default_factory=list)
    sizes: Counter[str] = field(default_factory=Counter)  # by class
    split: str | None = None
    given: bool = False


class SplitReport(NamedTuple):
    moved: int  # listings that had to leave the split of an earlier version
    overlaps: int  # cars that a benchmark's own splits divide


def assign_splits(
    selection: Selection, options: BalanceOptions, earlier: Mapping[str, str]
) -> SplitReport:
    """Set each photo's `split`. `earlier` says where the last version put each listing."""
    overlaps = _leave_out_leaks(selection)
    units = _make_units(selection, earlier)
    # By content, so that the splits do not depend on paths, ports or the order of arrival.
    units.sort(key=lambda unit: digest(options.seed, min(p.sha256 for p in unit.photos)))
    members = defaultdict(list)
    for unit in units:
        for name in unit.sizes:
            members[name].append(unit)
    for name in sorted(members, key=lambda name: (len(members[name]), name)):
        _place_new(name, members[name], options.shares)
        _fill_empty_splits(name, members[name], options.shares)
    for unit in units:
        for photo in unit.photos:
            photo.split = str(unit.split)
    for name, photos in list(selection.classes.items()):
        if empty := [split for split in SPLITS if all(p.split != split for p in photos)]:
            selection.drop(name, f"no car is free for {empty[0]}")
    photos = [photo for photos in selection.classes.values() for photo in photos]
    moved = {
        p.listing for p in photos if earlier.get(p.listing, p.split) != p.split and not p.is_fixed
    }
    return SplitReport(len(moved), overlaps)


def _leave_out_leaks(selection: Selection) -> int:
    """Where a source's splits divide a car, the most held-out one keeps it."""
    given, fixed = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for photos in selection.classes.values():
        for photo in photos:
            if photo.given_split:
                (fixed if photo.is_fixed else given)[photo.car].add(photo.given_split)

    def is_safe(photo: Photo) -> bool:
        if photo.is_fixed:
            return True
        if photo.car in fixed:  # a benchmark's val and test splits gain nothing either
            return fixed[photo.car] == {"train"} and photo.given_split in (None, "train")
        return not photo.given_split or photo.given_split == max(given[photo.car], key=SPLITS.index)

    for name, photos in selection.classes.items():
        selection.classes[name] = safe = list(filter(is_safe, photos))
        selection.left_out["of a car in another split"] += len(photos) - len(safe)
    return sum(len(splits) > 1 for splits in fixed.values())


def _make_units(selection: Selection, earlier: Mapping[str, str]) -> list[_Unit]:
    units: dict[tuple[str, str | None], _Unit] = defaultdict(_Unit)
    for name, photos in selection.classes.items():
        for photo in photos:
            unit = units[photo.car, photo.given_split if photo.is_fixed else "train"]
            unit.photos.append(photo)
            unit.sizes[name] += 1
    for unit in units.values():
        given = {photo.given_split for photo in unit.photos if photo.given_split}
        before = {earlier[photo.listing] for photo in unit.photos if photo.listing in earlier}
        # Cars that turn out to be one go to train if any was there: a model may have seen it.
        unit.split, unit.given = min(given or before, key=SPLITS.index, default=None), bool(given)
    return list(units.values())


def _place_new(name: str, units: list[_Unit], shares: Mapping[str, float]) -> None:
    sizes = _sizes(name, units)
    benchmark = any(unit.split == "test" and unit.photos[0].is_fixed for unit in units)
    open_splits = ("train", "val") if benchmark else SPLITS
    for unit in units:
        if unit.split is None:
            size = unit.sizes[name]
            # The Sainte-Laguë rule, once every split has a car.
            unit.split = min(
                open_splits, key=lambda s: (sizes[s] > 0, (sizes[s] + size / 2) / shares[s])
            )
            sizes[unit.split] += size


def _fill_empty_splits(name: str, units: list[_Unit], shares: Mapping[str, float]) -> None:
    """A given split may lack `val`, and a merge may empty one. Only `train` gives up given cars."""
    for split in SPLITS:
        sizes, cars = _sizes(name, units), Counter(unit.split for unit in units)
        if sizes[split]:
            continue
        wanted = sizes["train"] * shares[split] / (shares["train"] + shares[split])
        for unit in sorted(units, key=lambda unit: unit.split != "train"):
            movable = len(unit.sizes) == 1 and (unit.split == "train" or not unit.given)
            if movable and cars[unit.split] > 1:
                cars[unit.split] -= 1
                unit.split = split
                sizes[split] += unit.sizes[name]
                if sizes[split] >= wanted or not unit.given:
                    break


def _sizes(name: str, units: list[_Unit]) -> Counter[str | None]:
    sizes = Counter[str | None]()
    for unit in units:
        sizes[unit.split] += unit.sizes[name]
    return sizes
