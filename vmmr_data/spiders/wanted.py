"""Which listings a crawl takes: the filters, and the quota that fills thin classes."""

from collections import Counter

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.files import slug
from vmmr_data.core.names import Names, Vehicle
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
        self._makes = {slug(names.resolve(make=make).make) for make in options.named("make")}
        self._models = options.named("model")
        self._sizes: Counter[tuple[str, ...]] = Counter()
        if options.per_class:
            for make, model, year, size in catalog.execute(_CLASS_SIZES):
                self._sizes[self._class(Vehicle(make, model, year))] += size

    def accepts(self, vehicle: Vehicle) -> bool:
        """A listing that does not state what a filter or the quota needs is left out."""
        options = self._options
        return (
            self._is_wanted_make(vehicle)
            and (not self._models or self._is_wanted_model(vehicle))
            and (options.year is None or (vehicle.year or -1) in options.years)
            and not (options.per_class and ("unknown" in self._class(vehicle)))
            and not self._is_full(vehicle)
        )

    def rules_out(self, card_title: str | None) -> bool:
        """Whether a list's few words on a car are enough to spare the request for its page."""
        if not card_title or not (self._makes or self._options.per_class):
            return False
        vehicle = self._names.read_title(card_title)
        if not vehicle.make or "unknown" in self._class(vehicle):
            return False
        return not self._is_wanted_make(vehicle) or self._is_full(vehicle)

    def count(self, vehicle: Vehicle) -> None:
        self._sizes[self._class(vehicle)] += 1

    def _is_wanted_make(self, vehicle: Vehicle) -> bool:
        return not self._makes or slug(vehicle.make) in self._makes

    def _is_wanted_model(self, vehicle: Vehicle) -> bool:
        families = (self._names.resolve(make=vehicle.make, model=typed) for typed in self._models)
        return bool(vehicle.model) and slug(vehicle.model) in {slug(f.model) for f in families}

    def _is_full(self, vehicle: Vehicle) -> bool:
        quota = self._options.per_class
        return quota is not None and self._sizes[self._class(vehicle)] >= quota

    def _class(self, vehicle: Vehicle) -> tuple[str, ...]:
        parts = (slug(vehicle.make), slug(vehicle.model), str(vehicle.year or "unknown"))
        return parts[: CLASS_FIELDS[self._options.by]]
