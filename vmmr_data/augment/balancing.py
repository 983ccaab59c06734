"""Brings each training class to the target: large ones are thinned, small ones filled."""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from vmmr_data.augment.options import LARGEST_DEFAULT_TARGET, BalanceOptions
from vmmr_data.augment.selection import Photo, Selection
from vmmr_data.core.files import digest


class Entry(NamedTuple):
    """One photo's images in a dataset: the original, and a copy for each of `filters`."""

    class_name: str
    photo: Photo
    filters: list[str]


def choose_target(selection: Selection, options: BalanceOptions) -> int:
    if options.target is not None:
        return options.target
    sizes = [sum(p.split == "train" for p in photos) for photos in selection.classes.values()]
    return min(statistics.median_high(sizes), LARGEST_DEFAULT_TARGET)


def plan_entries(selection: Selection, options: BalanceOptions, target: int) -> Iterator[Entry]:
    for name, photos in selection.classes.items():
        training = _car_by_car([photo for photo in photos if photo.split == "train"], options.seed)
        if target:
            # A benchmark loses photos only to a target that the user named.
            spared = options.target is None
            training = [p for i, p in enumerate(training) if i < target or (p.as_is and spared)]
        rounds, extra = divmod(max(target - len(training), 0), len(training))
        for index, photo in enumerate(training):
            yield Entry(name, photo, _filters_for(photo, rounds + (index < extra), options))
        yield from (Entry(name, photo, []) for photo in photos if photo.split != "train")


def _car_by_car(photos: list[Photo], seed: int) -> list[Photo]:
    """One photo of each car, then a second of each, so that any cut keeps the most cars."""
    taken, turns = Counter[str](), []
    for photo in sorted(photos, key=lambda photo: digest(seed, photo.sha256)):
        taken[photo.car] += 1
        turns.append((taken[photo.car], photo))
    return [photo for _, photo in sorted(turns, key=lambda turn: turn[0])]


def _filters_for(photo: Photo, copies: int, options: BalanceOptions) -> list[str]:
    """No filter recurs on a photo before it has had all the others."""
    if not copies:
        return []
    order = sorted(options.usable_filters, key=lambda f: digest(options.seed, photo.sha256, f))
    return list(itertools.islice(itertools.cycle(order), copies))
