"""Brings each training class to the target: large ones are thinned, small ones filled."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vmmr_data.augment.options import LARGEST_DEFAULT_TARGET, BalanceOptions
from vmmr_data.augment.selection import Photo, Selection
from vmmr_data.core.files import digest
from vmmr_data.curation.cleaning.picture_cache import PictureCache

_MOST_COMPARED = 200  # photos of one car; a tracked vehicle may have thousands


class Entry(NamedTuple):
    """How many images of each kind one photo gives."""

    class_name: str
    photo: Photo
    originals: int = 1
    fillers: int = 0
    degraded: int = 0

    @property
    def images(self) -> int:
        return self.originals + self.fillers + self.degraded


def choose_target(selection: Selection, options: BalanceOptions) -> int:
    if options.target is not None:
        return options.target
    sizes = [sum(p.split == "train" for p in photos) for photos in selection.classes.values()]
    return min(statistics.median_high(sizes), LARGEST_DEFAULT_TARGET)


def plan_entries(
    selection: Selection, options: BalanceOptions, target: int, cache: PictureCache
) -> Iterator[Entry]:
    for name, photos in selection.classes.items():
        training = _most_varied_first([p for p in photos if p.split == "train"], options, cache)
        if not target:
            degraded = round(len(training) * options.degrade / (1 - options.degrade))
            originals, fillers = len(training), 0
        else:
            degraded = int(target * options.degrade)
            originals = min(len(training), target - degraded)
            fillers = target - degraded - originals
        for index, photo in enumerate(training):
            # A benchmark loses photos only to a target that the user named.
            is_kept = index < originals or (photo.as_is and options.target is None)
            # Degraded images go first to the photos that would be thinned out.
            turn = (index - originals - fillers) % len(training)
            copies = _dealt(fillers, index, len(training)), _dealt(degraded, turn, len(training))
            if (entry := Entry(name, photo, int(is_kept), *copies)).images:
                yield entry
        yield from (Entry(name, photo) for photo in photos if photo.split != "train")


def _dealt(cards: int, turn: int, players: int) -> int:
    rounds, extra = divmod(cards, players)
    return rounds + (turn < extra)


def _most_varied_first(
    photos: list[Photo], options: BalanceOptions, cache: PictureCache
) -> list[Photo]:
    """One photo of each car, then of each the one least like it, and so on."""
    by_car = defaultdict(list)
    for photo in sorted(photos, key=lambda photo: digest(options.seed, photo.sha256)):
        by_car[photo.car].append(photo)
    turns = [pair for own in by_car.values() for pair in enumerate(_farthest_first(own, cache))]
    return [photo for _, photo in sorted(turns, key=lambda turn: turn[0])]


def _farthest_first(photos: list[Photo], cache: PictureCache) -> list[Photo]:
    """Photos of one car share color and place, so what sets them apart is the viewpoint."""
    if len(photos) < 3:
        return photos
    vectors = cache.fingerprints([photo.sha256 for photo in photos[:_MOST_COMPARED]])
    likeness = np.einsum("ad,bd->ab", vectors, vectors)
    np.fill_diagonal(likeness, np.inf)
    order, to_nearest = [0], likeness[0]
    while len(order) < len(vectors):
        order.append(int(to_nearest.argmin()))
        to_nearest = np.maximum(to_nearest, likeness[order[-1]])
    return [photos[index] for index in order] + photos[_MOST_COMPARED:]
