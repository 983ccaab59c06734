"""One photo under two different labels."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import winning_decisions

LABELS = ("make", "model", "year", "color")


class Agreement(NamedTuple):
    """What the copies of one photo say together."""

    best_copy: str
    photos: list[str]
    labels: dict[str, Any]  # those on which they agree
    conflicts: dict[str, list[Any]]


def cluster_labels(catalog: Catalog) -> Iterator[Agreement]:
    """For each cluster whose copies are labelled differently, be it only by a missing label.

    A person settles a conflict by correcting a label, which then outranks the other copies',
    or by rejecting the copy that is wrong.
    """
    rows = catalog.execute(
        """SELECT duplicate_of, id FROM photos WHERE duplicate_of IN (
               SELECT best.id FROM photos copy JOIN photos best ON best.id = copy.duplicate_of
               WHERE copy.duplicate_of IS NOT NULL AND best.status = 'kept'
                 AND (copy.make, copy.model, copy.year, copy.color)
                     IS NOT (best.make, best.model, best.year, best.color)
           ) ORDER BY 1, 2"""
    ).fetchall()
    for best, copies in groupby(rows, lambda row: row[0]):
        yield agreement(catalog, [best, *(row[1] for row in copies)])


def agreement(catalog: Catalog, photos: list[str]) -> Agreement:
    """`photos` are the copies of one picture, the best first."""
    said: dict[str, dict[str, set[Any]]] = defaultdict(lambda: defaultdict(set))
    for winners in winning_decisions(catalog, photos).values():
        if "status" not in winners or winners["status"].value != "rejected":
            for field in winners.keys() & LABELS:
                said[field][winners[field].author].add(winners[field].value)
    values = {
        field: sorted(by["person"] or by["source"] or by["model"])
        for field in LABELS
        if (by := said.get(field))
    }
    return Agreement(
        photos[0],
        photos,
        {field: found[0] for field, found in values.items() if len(found) == 1},
        {field: found for field, found in values.items() if len(found) > 1},
    )
