"""Which kept photos go into a dataset, and under which class."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from vmmr_data.augment.cars import cars_of_listings
from vmmr_data.augment.options import CLASS_FIELDS, BalanceOptions
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.conflicts import cluster_labels
from vmmr_data.core.datasets import SPLITS
from vmmr_data.core.files import slug
from vmmr_data.core.progress import counted


@dataclass(slots=True)
class Photo:
    id: str
    sha256: str
    path: str
    listing: str
    source: str
    make: str | None
    model: str | None
    year: int | None
    color: str | None
    box: str | None
    given_split: str | None
    as_is: bool
    car: str = ""
    split: str = ""

    @property
    def is_fixed(self) -> bool:
        """A benchmark's own split holds even where it divides a car."""
        return bool(self.as_is and self.given_split)


@dataclass
class Selection:
    classes: dict[str, list[Photo]]
    left_out: Counter[str] = field(default_factory=Counter)  # photos, by reason
    dropped: dict[str, str] = field(default_factory=dict)  # classes, with the reason

    def drop(self, name: str, reason: str) -> None:
        self.left_out["in dropped classes"] += len(self.classes.pop(name))
        self.dropped[name] = reason


def class_labels(photo: Photo, by: str) -> dict[str, Any]:
    return {name: getattr(photo, name) for name in CLASS_FIELDS[by]}


def select(catalog: Catalog, options: BalanceOptions) -> Selection:
    cars = cars_of_listings(catalog)
    clusters = {photo: cluster for cluster in cluster_labels(catalog) for photo in cluster.photos}
    classes, left_out = defaultdict(list), Counter[str]()
    for row in catalog.execute(
        """SELECT p.id, sha256, path, listing, p.source, make, model, year, color, box, split, as_is
           FROM photos p JOIN listings l ON l.id = listing JOIN sources ON address = l.source
           WHERE status = 'kept' ORDER BY sha256, p.source"""
    ):
        photo = Photo(*row)
        photo.car = cars.get(photo.listing, photo.listing)
        if not photo.as_is and (cluster := clusters.get(photo.id)):
            if cluster.conflicts.keys() & CLASS_FIELDS[options.by]:
                left_out["under conflicting labels"] += 1
                continue
            for name, value in {**cluster.labels, **dict.fromkeys(cluster.conflicts)}.items():
                setattr(photo, name, value)
        labels = class_labels(photo, options.by)
        if unknown := [name for name, value in labels.items() if value is None]:
            left_out[f"with no {unknown[0]}"] += 1
        else:
            classes["_".join(slug(str(value)) for value in labels.values())].append(photo)
    selection = Selection(dict(sorted(classes.items())), left_out)
    for name, photos in classes.items():
        separable = len({(photo.car, photo.is_fixed and photo.given_split) for photo in photos})
        if separable < len(SPLITS):
            selection.drop(name, f"{counted(separable, 'car')}; a class needs {len(SPLITS)}")
        elif len(photos) < options.min_photos:
            selection.drop(
                name, f"{counted(len(photos), 'photo')}; fewer than {options.min_photos}"
            )
    return selection
