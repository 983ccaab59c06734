"""The photos to score, and those of them that a dataset's split holds."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

from pyarrow import compute

from vmmr_data.core.database import AMONG, among
from vmmr_data.core.datasets import Dataset, open_dataset, require_whole
from vmmr_data.core.errors import NewerFormat, VmmrError
from vmmr_data.core.workspace import Workspace, previous_version

Labels = dict[str, Any]  # None or absent where unknown

FIELDS = ("make", "model", "generation", "year", "color")


@dataclass(slots=True)
class Case:
    file: Path
    labels: Labels
    car: str
    source: str
    photo_id: str | None = None  # this and `listing` are a dataset's photo's
    listing: str | None = None
    vin: str | None = None
    box: Sequence[int] | None = None  # as the source gives it, without a margin
    size: tuple[int, int] = (0, 0)  # known for outside photos
    seen_by: frozenset[str] = frozenset()  # the models that trained on its car


@dataclass
class Cases:
    kept: list[Case]
    left_out: Counter[str] = field(default_factory=Counter)

    def leave_out(self, reason: str, goes: Callable[[Case], object]) -> None:
        before, self.kept = len(self.kept), [case for case in self.kept if not goes(case)]
        self.left_out += {reason: before - len(self.kept)}


def fitted_dataset(workspace: Workspace, name: str, checksum: str) -> Dataset | None:
    """The version of the named dataset that a model was fitted on, if it is still there."""
    for folder in (workspace.dataset(name), previous_version(workspace.dataset(name))):
        try:
            if (dataset := open_dataset(folder)).checksum == checksum:
                return dataset
        except NewerFormat:
            raise
        except (VmmrError, OSError):
            continue
    return None


def originals(dataset: Dataset, splits: Iterable[str], *columns: str) -> list[dict[str, Any]]:
    """The manifest's rows for these splits' unaltered images."""
    wanted = compute.field("split").isin(list(splits)) & compute.field("augmentation").is_null()
    table = dataset.manifest.select(list({"split", "augmentation", *columns})).filter(wanted)
    return list(table.select(columns).to_pylist())


def split_cases(workspace: Workspace, dataset: Dataset, split: str) -> Cases:
    rows = originals(dataset, [split], "path", "photo_id", "listing", "car", "source", *FIELDS)
    if not rows:
        raise VmmrError(f"the dataset {dataset.folder} has no {split} photos; balance it again")
    require_whole(dataset.folder, [split])
    sources = _sources_of_photos(workspace, (row["photo_id"] for row in rows))
    addresses = [source["address"] for source in dataset.description["sources"]]
    return Cases(
        [
            Case(
                file=dataset.folder / row["path"],
                labels={name: row[name] for name in FIELDS},
                car=row["car"],
                source=sources.get(row["photo_id"]) or likely_source(row["source"], addresses),
                photo_id=row["photo_id"],
                listing=row["listing"],
            )
            for row in rows
        ]
    )


def _sources_of_photos(workspace: Workspace, ids: Iterable[str]) -> dict[str, str]:
    if not workspace.catalog_file.exists():
        return {}
    query = f"""SELECT p.id, l.source FROM photos p JOIN listings l ON l.id = listing
                WHERE p.id {AMONG}"""
    with workspace.catalog() as catalog:
        return dict(catalog.execute(query, [among(ids)]).fetchall())


def likely_source(location: str, addresses: list[str]) -> str:
    """For a dataset that came without its catalog: the photo's host, or the source above it."""
    if len(addresses) == 1:
        return addresses[0]
    if location.lower().startswith(("http://", "https://")):
        return urlsplit(location).netloc
    paths = {PurePath(address): address for address in addresses}
    for folder in PurePath(location).parents:
        if folder in paths:
            return paths[folder]
        if tables := [address for path, address in paths.items() if path.parent == folder]:
            return str(folder) if tables[1:] else tables[0]
    return "unknown"
