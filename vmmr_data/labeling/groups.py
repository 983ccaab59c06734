"""Kept photos, in the groups that are judged as one: those of a listing that share a label."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmmr_data.augment.cars import cars_of_listings
from vmmr_data.core.boxes import Box
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import Decision, Scope, decide
from vmmr_data.core.executor import batched
from vmmr_data.curation.cleaning.backbones import Floats

Indices = NDArray[np.intp]


class Photo(NamedTuple):
    id: str
    listing: str
    sha256: str
    path: str
    stored_box: str | None
    make: str | None
    model: str | None
    color: str | None  # as a source or a person gave it; never a model's
    color_source: str | None

    @property
    def box(self) -> Box | None:
        return tuple(json.loads(self.stored_box)) if self.stored_box else None


def kept_photos(catalog: Catalog) -> list[Photo]:
    """In an order that depends on their content, not on where or when they came in."""
    rows = catalog.execute(
        """SELECT id, listing, sha256, path, box, make, model,
                  IIF(color_source = 'model', NULL, color), NULLIF(color_source, 'model')
           FROM photos WHERE status = 'kept' ORDER BY sha256, id"""
    )
    return [Photo(*row) for row in rows]


class Groups:
    """`photos` runs group by group, and arrays with one row a photo follow that order."""

    def __init__(
        self, catalog: Catalog, photos: Iterable[Photo], label: Callable[[Photo], Hashable]
    ) -> None:
        members: dict[tuple[str, Hashable], list[Photo]] = {}
        self._listing_sizes: dict[str, int] = {}
        for photo in photos:
            members.setdefault((photo.listing, label(photo)), []).append(photo)
            self._listing_sizes[photo.listing] = self._listing_sizes.get(photo.listing, 0) + 1
        self.members = list(members.values())
        self.photos = [photo for group in self.members for photo in group]
        self.sizes = np.array([len(group) for group in self.members], np.intp)
        same_car, numbers = cars_of_listings(catalog), dict[str, int]()
        cars = (same_car.get(listing, listing) for listing, _ in members)
        self.cars = np.array([numbers.setdefault(car, len(numbers)) for car in cars], np.intp)

    def subjects(self, group: int) -> list[tuple[Scope, str]]:
        """What a question on this group is about: its listing, unless it is only a part of it."""
        photos = self.members[group]
        if len(photos) == self._listing_sizes[photos[0].listing]:
            return [("listing", photos[0].listing)]
        return [("photo", photo.id) for photo in photos]


def group_means(rows: Floats, sizes: Indices) -> Floats:
    sums = np.add.reduceat(rows, np.cumsum(sizes) - sizes)
    return np.asarray(sums / sizes[:, None], np.float32)


def deal_folds(cars: Indices, labels: Indices, count: int) -> Indices:
    """Each group's fold. A car lies in one fold, and each label's cars are spread over all."""
    _, first, car_of_group = np.unique(cars, return_index=True, return_inverse=True)
    folds = np.empty(len(first), np.intp)
    folds[np.argsort(labels[first], kind="stable")] = np.arange(len(first)) % count
    return folds[car_of_group]


def replace_guesses(catalog: Catalog, fields: Sequence[str], guesses: Iterable[Decision]) -> None:
    """Make these the model's only decisions on `fields`, writing just what has changed."""
    rows = catalog.execute(
        f"""SELECT scope, subject, field, author, value, reason, score FROM decisions
            WHERE author = 'model' AND field IN ({", ".join("?" * len(fields))})""",
        fields,
    )
    earlier = {row[:3]: Decision(*row) for row in rows}
    changes = [guess for guess in guesses if earlier.pop(guess[:3], None) != guess]
    changes += [stale._replace(value=None) for stale in earlier.values()]
    for batch in batched(changes, 2000):
        decide(catalog, batch)
