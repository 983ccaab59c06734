"""Which cars a model learnt from, as far as today's catalog and datasets can tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow

from vmmr_data.augment.cars import cars_of_listings
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.datasets import SPLITS, Dataset, parquet_file
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.evaluation.cases import Case, originals
from vmmr_data.training.model import TRAINED_ON


class Original(NamedTuple):
    id: str
    sha256: str
    path: str
    listing: str
    vin: str | None


@dataclass(frozen=True)
class Learnt:
    """Validation photos count too: they chose the model's settings and its calibration."""

    model: str
    dataset: Dataset | None
    photo_ids: set[str]
    cars: set[str]  # under the names that they had then
    originals: list[Original]  # all that the catalog now has of those cars

    @property
    def images(self) -> dict[str, Path]:
        """The unaltered images that it was shown, by photo id."""
        if not (dataset := self.dataset):
            return {}
        rows = originals(dataset, SPLITS[:2], "photo_id", "path")
        return {row["photo_id"]: dataset.folder / row["path"] for row in rows}

    @property
    def untraced(self) -> set[str]:
        """The photos that the catalog lacks: they were forgotten, or belong to another."""
        return self.photo_ids - {photo.id for photo in self.originals}


def read_learnt(workspace: Workspace, name: str, dataset: Dataset | None) -> Learnt:
    path = workspace.model(name) / TRAINED_ON
    try:
        table = parquet_file(path.read_bytes()).read()
        ids, cars = (set(table[column].to_pylist()) for column in ("photo_id", "car"))
    except (OSError, pyarrow.ArrowException, KeyError) as error:
        raise VmmrError(
            f"{path} is missing or damaged, so nothing tells which cars {name} trained on"
        ) from error
    return Learnt(name, dataset, ids, cars, _photos_of_those_cars(workspace, ids))


def _photos_of_those_cars(workspace: Workspace, ids: set[str]) -> list[Original]:
    if not workspace.catalog_file.exists():
        return []
    with workspace.catalog() as catalog:
        car_of = cars_of_listings(catalog)
        listings = set(catalog.column(f"SELECT listing FROM photos WHERE id {AMONG}", among(ids)))
        cars = {car_of.get(listing, listing) for listing in listings}
        listings |= {listing for listing, car in car_of.items() if car in cars}
        rows = catalog.execute(
            f"""SELECT p.id, sha256, path, listing, vin
                FROM photos p JOIN listings l ON l.id = listing
                WHERE listing {AMONG} AND (reason IS NOT 'stock_photo' OR p.id {AMONG})""",
            [among(listings), among(ids)],
        )
        return [Original(*row) for row in rows]


def mark_seen(cases: Sequence[Case], learnt: Learnt, dataset: Dataset) -> None:
    """For a dataset's photos. A car's name changes when a new listing turns out to be that car."""
    rows = originals(dataset, SPLITS, "photo_id", "car")
    cars = learnt.cars | {row["car"] for row in rows if row["photo_id"] in learnt.photo_ids}
    listings = {photo.listing for photo in learnt.originals}
    cars |= {case.car for case in cases if case.listing in listings}
    for case in cases:
        if case.car in cars:
            case.seen_by |= {learnt.model}
