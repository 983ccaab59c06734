"""How many photos are left after each step, and where the others went."""

from collections import Counter
from dataclasses import dataclass

from pyarrow import compute

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.datasets import Dataset
from vmmr_data.reporting.manifests import image_counts

_SOURCES_SHOWN = 10


@dataclass(frozen=True)
class Funnel:
    sources: list[tuple[str, str, int]]  # the largest: address, kind and listings
    source_count: int
    listings: int
    pending: int
    failed: int
    stored: int
    new: int
    kept: int
    rejected: dict[str, int]  # by reason
    selected: int  # the photos behind the dataset's images
    images: Counter[str]

    @property
    def found(self) -> int:
        return self.stored + self.pending + self.failed


def count_funnel(catalog: Catalog, dataset: Dataset | None) -> Funnel:
    sources = catalog.execute(
        """SELECT address, kind, (SELECT COUNT(*) FROM listings WHERE source = address)
           FROM sources ORDER BY 3 DESC, 1"""
    ).fetchall()
    stored, new, kept = catalog.execute(
        """SELECT COUNT(*), COUNT(*) FILTER (WHERE status = 'new'),
                  COUNT(*) FILTER (WHERE status = 'kept') FROM photos"""
    ).fetchone()
    return Funnel(
        sources=[tuple(row) for row in sources[:_SOURCES_SHOWN]],
        source_count=len(sources),
        listings=sum(row[2] for row in sources),
        pending=catalog.value("SELECT COUNT(*) FROM downloads WHERE NOT final"),
        failed=catalog.value("SELECT COUNT(*) FROM downloads WHERE final"),
        stored=stored,
        new=new,
        kept=kept,
        rejected=catalog.counts("reason"),
        selected=compute.count_distinct(dataset.manifest["photo_id"]).as_py() if dataset else 0,
        images=sum(image_counts(dataset, "split").values() if dataset else (), Counter[str]()),
    )
