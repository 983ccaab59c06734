"""Classes, years and colors: kept photos before balancing, and the dataset's images after."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.datasets import Dataset
from vmmr_data.core.files import slug
from vmmr_data.reporting.manifests import image_counts

_CLASSES_SHOWN = 40
_LABELS_SHOWN = 150  # every year in which cars were made
_CURVE_POINTS = 300

Found = dict[str, dict[str, Any]]  # each class's labels, `cars` and `photos`


class Row(NamedTuple):
    label: str
    before: int
    after: Counter[str]

    @property
    def training(self) -> int:
        return self.after["train"] + self.after["copies"]


@dataclass(frozen=True)
class Chart:
    rows: list[Row]
    limit: int = _LABELS_SHOWN

    @property
    def hidden(self) -> int:
        return max(len(self.rows) - self.limit, 0)

    @property
    def shown(self) -> list[Row | None]:
        """Both ends of a long chart, with None for the rows between."""
        half = self.limit // 2
        return [*self.rows[:half], None, *self.rows[-half:]] if self.hidden else [*self.rows]

    @property
    def curve(self) -> list[Row]:
        """Evenly spaced rows, from the first to the last."""
        last = len(self.rows) - 1
        return [self.rows[step * last // (_CURVE_POINTS - 1)] for step in range(_CURVE_POINTS)]

    @cached_property
    def longest(self) -> int:
        return max(max(row.before, row.after.total()) for row in self.rows)

    def height(self, size: int) -> float:
        """From 0 to 1 and logarithmic, since a few classes are often a hundred times the rest."""
        return math.log1p(size) / math.log1p(self.longest)


def found_classes(catalog: Catalog) -> Found:
    """Classes by make and model, where there is no dataset to say what a class is."""
    sizes = catalog.execute(
        """SELECT make, model, COUNT(DISTINCT listing) AS cars, COUNT(*) AS photos FROM photos
           WHERE status != 'rejected' AND make IS NOT NULL AND model IS NOT NULL GROUP BY 1, 2"""
    )
    found: Found = {}
    for make, model, cars, photos in sizes:
        empty = {"make": make, "model": model, "cars": 0, "photos": 0}
        own = found.setdefault(f"{slug(make)}_{slug(model)}", empty)
        own["cars"] += cars
        own["photos"] += photos
    return found


def class_chart(found: Found, dataset: Dataset | None) -> Chart:
    after = image_counts(dataset, "class") if dataset else {}
    rows = [Row(name, own["photos"], after.get(name, Counter())) for name, own in found.items()]
    return Chart(sorted(rows, key=lambda row: (-row.before, row.label)), _CLASSES_SHOWN)


def label_chart(
    catalog: Catalog, dataset: Dataset | None, column: Literal["year", "color"]
) -> Chart:
    """Without a dataset, photos that are not cleaned yet count too."""
    usable = "status = 'kept'" if dataset else "status != 'rejected'"
    query = f"SELECT {column}, COUNT(*) FROM photos WHERE {usable} GROUP BY 1"
    before = Counter(dict(catalog.execute(query).fetchall()))
    after = image_counts(dataset, column) if dataset else {}
    values = before.keys() | after.keys()
    known = sorted(values - {None}, key=lambda v: v if column == "year" else (-before[v], v))
    if not known:
        return Chart([])
    order = [*known, *(values & {None})]
    return Chart([Row(str(v or "unknown"), before[v], after.get(v, Counter())) for v in order])
