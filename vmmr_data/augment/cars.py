"""Which listings show one physical car."""

from collections.abc import Iterator

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.groups import connected_groups

# Each gives a listing and something that only one car has. A stock photo belongs to no car.
_EVIDENCE = {
    "vin": "SELECT id, vin FROM listings WHERE vin IS NOT NULL",
    "stock": """SELECT DISTINCT l.id, json_array(stock, make, model)
                FROM listings l JOIN photos ON listing = l.id WHERE stock IS NOT NULL""",
    "name": """SELECT DISTINCT l.id, json_array(name, make, model)
               FROM listings l JOIN photos ON listing = l.id
               WHERE name IN (SELECT name FROM listings GROUP BY 1 HAVING COUNT(*) > 1)""",
    "photo": """SELECT listing, COALESCE(duplicate_of, id) FROM photos
                WHERE reason IS NOT 'stock_photo' AND (duplicate_of IS NOT NULL OR id IN (
                    SELECT duplicate_of FROM photos WHERE duplicate_of IS NOT NULL))""",
    "likeness": """SELECT listing, value FROM decisions JOIN photos p ON p.id IN (subject, value)
                   WHERE field = 'resembles' AND p.reason IS NOT 'stock_photo'""",
}


def cars_of_listings(catalog: Catalog) -> dict[str, str]:
    """Map listings to the first listing of the same car. Any other is a car of its own."""

    def links() -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
        for kind, query in _EVIDENCE.items():
            for listing, mark in catalog.execute(query):
                yield ("listing", listing), (kind, mark)

    first: dict[tuple[str, str], str] = {}
    return {
        name: first.setdefault(group, name)
        for (kind, name), group in sorted(connected_groups(links()).items())
        if kind == "listing"
    }
