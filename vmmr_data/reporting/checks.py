"""The split check: the manifest against today's catalog, whatever `balance` meant to do."""

from dataclasses import dataclass

from pyarrow import compute

from vmmr_data.augment.cars import cars_of_listings
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.datasets import SPLITS, Dataset
from vmmr_data.core.progress import counted
from vmmr_data.reporting.manifests import distinct, rows

_EXAMPLES = 5

# Each gives something that one split alone may have, and a listing that has it.
_MARKS = {
    "listing": "SELECT listing, listing FROM placed",
    "VIN": "SELECT vin, id FROM listings WHERE vin IS NOT NULL",
    "duplicate cluster": """
        SELECT duplicate_of, listing FROM photos
        WHERE duplicate_of IS NOT NULL AND reason IS NOT 'stock_photo'
        UNION ALL SELECT id, listing FROM photos
        WHERE id IN (SELECT duplicate_of FROM photos WHERE duplicate_of IS NOT NULL)
          AND reason IS NOT 'stock_photo'""",
    "car": "SELECT car, listing FROM cars",
}


@dataclass(frozen=True)
class Check:
    rule: str
    failure: str
    count: int
    examples: list[str]


def check_splits(catalog: Catalog, dataset: Dataset) -> list[Check]:
    manifest = dataset.manifest
    _fill(catalog, "placed", "split", rows(distinct(manifest, "listing", "split")))
    _fill(catalog, "cars", "car", list(cars_of_listings(catalog).items()))
    is_stray = compute.field("augmentation").is_valid() & (compute.field("split") != "train")
    strays = manifest.select(["path", "split", "augmentation"]).filter(is_stray)["path"]
    filled = set(rows(distinct(manifest, "class", "split")))
    gaps = [
        f"{name}: none in {', '.join(empty)}"
        for name in {*dataset.classes, *(name for name, _ in filled)}
        if (empty := [split for split in SPLITS if (name, split) not in filled])
    ]
    unknown = catalog.column(
        "SELECT DISTINCT listing FROM placed WHERE listing NOT IN (SELECT id FROM listings)"
    )
    return [
        *(
            _check(f"No {noun} is in two splits", noun, "in two splits", _divided(catalog, query))
            for noun, query in _MARKS.items()
        ),
        _check("Only train is augmented", "augmented image", "outside train", strays.to_pylist()),
        _check("Every class is in every split", "class", "missing from a split", gaps),
        _check("The catalog knows every listing", "listing", "unknown, and so unchecked", unknown),
    ]


def _check(rule: str, noun: str, fault: str, cases: list[str]) -> Check:
    failure = f"{counted(len(cases), noun)} {fault}"
    return Check(rule, failure, len(cases), sorted(cases)[:_EXAMPLES])


def _fill(catalog: Catalog, table: str, column: str, pairs: list[tuple[str, str]]) -> None:
    catalog.execute(
        f"""CREATE TEMP TABLE {table} (listing TEXT, {column} TEXT, PRIMARY KEY (listing, {column}))
            WITHOUT ROWID"""
    )
    catalog.executemany(f"INSERT INTO {table} VALUES (?, ?)", sorted(pairs))


def _divided(catalog: Catalog, marks: str) -> list[str]:
    return catalog.column(
        f"""WITH marks (mark, listing) AS ({marks})
            SELECT mark || ': in ' || replace(group_concat(DISTINCT split), ',', ', ')
            FROM marks JOIN placed USING (listing) GROUP BY mark HAVING MIN(split) < MAX(split)"""
    )
