"""Which listings a crawl takes: the filters, and the quota that fills thin classes."""

from collections import Counter

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.files import slug
from vmmr_data.core.names import Names, Vehicle
from vmmr_data.core.vehicle_filter import VehicleFilter
from vmmr_data.spiders.options import CLASS_FIELDS, CrawlOptions

# A listing counts towards its class while it has a photo that is usable or on its way.
_CLASS_SIZES = """
    SELECT make, model, year, count(*) FROM (
        SELECT max(value) FILTER (WHERE field = 'make') AS make,
               max(value) FILTER (WHERE field = 'model') AS model,
               max(value) FILTER (WHERE field = 'year') AS year, subject
        FROM decisions WHERE scope = 'listing' AND author = 'source'
         AND subject IN (SELECT listing FROM downloads WHERE NOT final)
         AND subject NOT IN (SELECT listing FROM photos)
        GROUP BY subject
        UNION
        SELECT make, model, year, listing FROM photos WHERE status != 'rejected'
    ) GROUP BY 1, 2, 3"""


class Wanted:
    def __init__(self, options: CrawlOptions, names: Names, catalog: Catalog) -> None:
        self._options = options
        self._names = names
        self._filter = VehicleFilter(names, options.make, options.model, options.year)
        self._sizes: Counter[tuple[str, ...]] = Counter()
        if options.per_class:
            for make, model, year, size in catalog.execute(_CLASS_SIZES):
                self._sizes[self._class(Vehicle(make, model, year))] += size

    def accepts(self, vehicle: Vehicle) -> bool:
        """A listing that does not state what a filter or the quota needs is left out."""
        return (
            self._filter.passes(vehicle)
            and not (self._options.per_class and ("unknown" in self._class(vehicle)))
            and not self._is_full(vehicle)
        )

    def rules_out(self, card_title: str | None) -> bool:
        """Whether a list's few words on a car are enough to spare the request for its page."""
        if not card_title or not (self._options.make or self._options.per_class):
            return False
        vehicle = self._names.read_title(card_title)
        if not vehicle.make or "unknown" in self._class(vehicle):
            return False
        return not self._filter.passes_make(vehicle) or self._is_full(vehicle)

    def count(self, vehicle: Vehicle) -> None:
        self._sizes[self._class(vehicle)] += 1

    def _is_full(self, vehicle: Vehicle) -> bool:
        quota = self._options.per_class
        return quota is not None and self._sizes[self._class(vehicle)] >= quota

    def _class(self, vehicle: Vehicle) -> tuple[str, ...]:
        parts = (slug(vehicle.make), slug(vehicle.model), str(vehicle.year or "unknown"))
        return parts[: CLASS_FIELDS[self._options.by]]
