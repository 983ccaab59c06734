"""Which kept photos go into a dataset, and under which class."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from vmmr_data.augment.cars import cars_of_listings
from vmmr_data.augment.enlarging import PublishedClasses
from vmmr_data.augment.generations import Generations
from vmmr_data.augment.options import CLASS_FIELDS, BalanceOptions
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.conflicts import Agreement, cluster_labels
from vmmr_data.core.datasets import SPLITS
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import slug
from vmmr_data.core.names import COLORS, Names, Vehicle
from vmmr_data.core.progress import counted
from vmmr_data.core.settings import require
from vmmr_data.core.vehicle_filter import VehicleFilter

_KEPT = """
SELECT p.id, sha256, path, listing, p.source, address, p.added_at, make, model, year, color, split,
       as_is
FROM photos p JOIN listings l ON l.id = listing JOIN sources ON address = l.source
WHERE status = 'kept' ORDER BY sha256, p.source"""
_OWN_WORDS = """
SELECT printf('%s %s %s', model, body, title) FROM statements
WHERE scope = 'listing' AND subject = ? OR scope = 'photo' AND subject = ? ORDER BY scope DESC"""


@dataclass(slots=True)
class Photo:
    id: str
    sha256: str
    path: str
    listing: str
    source: str
    collection: str  # the site, folder or table that it came with
    added_at: str
    make: str | None
    model: str | None
    year: int | None
    color: str | None
    given_split: str | None
    as_is: bool
    generation: str | None = None
    car: str = ""
    split: str = ""

    @property
    def is_fixed(self) -> bool:
        """A benchmark's own split holds even where it divides a car."""
        return bool(self.as_is and self.given_split)

    @property
    def vehicle(self) -> Vehicle:
        return Vehicle(self.make, self.model, self.year)


@dataclass
class Selection:
    classes: dict[str, list[Photo]]
    cars: dict[str, str]  # of listings that share one
    left_out: Counter[str] = field(default_factory=Counter)  # photos, by reason
    dropped: dict[str, str] = field(default_factory=dict)  # classes, with the reason
    found: dict[str, dict[str, Any]] = field(default_factory=dict)  # dropped classes too

    def photos(self) -> Iterator[Photo]:
        return (photo for photos in self.classes.values() for photo in photos)

    def drop(self, name: str, reason: str) -> None:
        self.left_out["in dropped classes"] += len(self.classes.pop(name))
        self.dropped[name] = reason


def class_labels(photo: Photo, by: str) -> dict[str, Any]:
    return {name: getattr(photo, name) for name in CLASS_FIELDS[by]}


def kept_photos(catalog: Catalog) -> Iterator[Photo]:
    return (Photo(*row) for row in catalog.execute(_KEPT))


def select(catalog: Catalog, names: Names, options: BalanceOptions) -> Selection:
    cars, judge = cars_of_listings(catalog), _Judge(catalog, names, options)
    classes, left_out = defaultdict(list), Counter[str]()
    for photo in kept_photos(catalog):
        photo.car = cars.get(photo.listing, photo.listing)
        if reason := judge.label(photo):
            left_out[reason] += 1
        else:
            labels = class_labels(photo, options.by).values()
            classes["_".join(slug(str(value)) for value in labels)].append(photo)
    selection = Selection(dict(sorted(classes.items())), cars, left_out)
    for name, photos in list(selection.classes.items()):
        separable = len({(photo.car, photo.is_fixed and photo.given_split) for photo in photos})
        sizes = {"cars": len({photo.car for photo in photos}), "photos": len(photos)}
        selection.found[name] = {**class_labels(photos[0], options.by), **sizes}
        if separable < len(SPLITS):
            selection.drop(name, f"{counted(separable, 'car')}; a class needs {len(SPLITS)}")
        elif len(photos) < options.min_photos:
            selection.drop(
                name, f"{counted(len(photos), 'photo')}; fewer than {options.min_photos}"
            )
    return selection


class _Judge:
    def __init__(self, catalog: Catalog, names: Names, options: BalanceOptions) -> None:
        self._catalog, self._names, self._options = catalog, names, options
        self._clusters = {id_: c for c in cluster_labels(catalog) for id_ in c.photos}
        self._filter = VehicleFilter(names, options.make, options.model, options.year)
        self._generations = Generations(options, names)
        self._colors = {names.color(typed) for typed in options.color}
        require(None not in self._colors, f"each color must be one of {', '.join(COLORS)}")

    def label(self, photo: Photo) -> str | None:
        """Give the photo its labels in this dataset, or return why it is left out."""
        options = self._options
        years = [photo.year]
        if not photo.as_is and (cluster := self._clusters.get(photo.id)):
            if cluster.conflicts.keys() & CLASS_FIELDS[options.by]:
                return "under conflicting labels"
            years = _take_labels(photo, cluster)
        if not self._filter.passes(photo.vehicle) or (
            self._colors and photo.color not in self._colors
        ):
            return "outside the filters"
        if options.enlarge and not photo.as_is and not self._join_published_class(photo):
            return "of no published class"
        if options.by == "generation":
            found = {self._generations.name(photo.make, photo.model, year) for year in years}
            if len(found) > 1:
                return "under conflicting labels"
            photo.generation = found.pop()
        unknown = [name for name, value in class_labels(photo, options.by).items() if value is None]
        return f"with no {unknown[0]}" if unknown else None

    def _join_published_class(self, photo: Photo) -> bool:
        words = self._catalog.value(_OWN_WORDS, photo.listing, photo.id)
        if published := self._published.match(photo.vehicle, words or ""):
            photo.make, photo.model = published.make, published.model
        return published is not None

    @cached_property
    def _published(self) -> PublishedClasses:
        rows = self._catalog.execute(
            """SELECT DISTINCT make, model, year FROM photos JOIN listings l ON l.id = listing
               JOIN sources ON address = l.source WHERE as_is AND status = 'kept'"""
        ).fetchall()
        if not rows:
            raise VmmrError("there is no published set to enlarge; import one with --as-is")
        return PublishedClasses((Vehicle(*row) for row in rows), self._names)


def _take_labels(photo: Photo, cluster: Agreement) -> list[int | None]:
    """A label on which the copies disagree becomes unknown. Returns the years that they give."""
    for name, value in {**cluster.labels, **dict.fromkeys(cluster.conflicts)}.items():
        setattr(photo, name, value)
    return cluster.conflicts.get("year", [photo.year])
