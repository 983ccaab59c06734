"""Divides whole cars among train, val and test, class by class."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.placements import Placements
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

    @property
    def is_fixed(self) -> bool:
        return any(photo.is_fixed for photo in self.photos)


def assign_splits(selection: Selection, options: BalanceOptions, earlier: Placements) -> None:
    """Set each photo's `split`, once the leaks are left out."""
    units = _make_units(selection, earlier)
    # By content, so that the splits do not depend on paths, ports or the order of arrival.
    units.sort(key=lambda unit: digest(options.seed, min(p.sha256 for p in unit.photos)))
    members = defaultdict(list)
    for unit in units:
        for name in unit.sizes:
            members[name].append(unit)
    for name in sorted(members, key=lambda name: (len(members[name]), name)):
        shares = dict(options.shares)
        if options.test_source or any(u.split == "test" and u.is_fixed for u in members[name]):
            del shares["test"]  # it is closed to other cars
        _place_new(name, members[name], shares)
        _fill_empty_splits(name, members[name], shares)
    for unit in units:
        for photo in unit.photos:
            photo.split = str(unit.split)
    for name, photos in list(selection.classes.items()):
        if empty := [split for split in SPLITS if all(p.split != split for p in photos)]:
            is_untested = options.test_source and "test" in empty
            reason = "not in the test source" if is_untested else f"no car is free for {empty[0]}"
            selection.drop(name, reason)


def _make_units(selection: Selection, earlier: Placements) -> list[_Unit]:
    units: dict[tuple[str, str | None], _Unit] = defaultdict(_Unit)
    for name, photos in selection.classes.items():
        for photo in photos:
            unit = units[photo.car, photo.given_split if photo.is_fixed else "train"]
            unit.photos.append(photo)
            unit.sizes[name] += 1
    lacks_val = all(photo.given_split != "val" for photo in selection.photos())
    for unit in units.values():
        given = {photo.given_split for photo in unit.photos if photo.given_split}
        if given == {"train"} and lacks_val and earlier.of_photo.get(unit.photos[0].id) == "val":
            given = {"val"}  # an earlier version took it from train
        claims = given or earlier.of_car[unit.photos[0].car]
        unit.split, unit.given = max(claims, key=SPLITS.index, default=None), bool(given)
    return list(units.values())


def _place_new(name: str, units: list[_Unit], shares: Mapping[str, float]) -> None:
    sizes = _sizes(name, units)
    for unit in units:
        if unit.split is None:
            size = unit.sizes[name]
            # The Sainte-Laguë rule, once every split has a car.
            unit.split = min(
                shares, key=lambda s: (sizes[s] > 0, (sizes[s] + size / 2) / shares[s])
            )
            sizes[unit.split] += size


def _fill_empty_splits(name: str, units: list[_Unit], shares: Mapping[str, float]) -> None:
    """A source may give no `val`, and a leak may empty a split. Only `train` loses given cars."""
    for split in shares:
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
