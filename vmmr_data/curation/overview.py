"""`status` and `list`: what a workspace holds. Both work beside a running stage."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vmmr_data.core.conflicts import cluster_labels
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import STATUSES, VIEWS, winning_decisions
from vmmr_data.core.executor import batched
from vmmr_data.core.progress import counted, tally
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace

_MAKES_SHOWN = 12
_LIST_QUERY = """
SELECT p.id, path, p.source, listing, p.make, p.model, p.year, p.color, color_source, view, status,
       reason, score, duplicate_of, box, split, sha256, p.added_at, vin,
       COALESCE(own.title, said.title) AS title,
       COALESCE(own.make, said.make) AS stated_make,
       COALESCE(own.model, said.model) AS stated_model,
       COALESCE(own.color, said.color) AS stated_color,
       COALESCE(own.year_kind, said.year_kind) AS year_kind
FROM photos p JOIN listings l ON l.id = listing
LEFT JOIN statements said ON said.scope = 'listing' AND said.subject = listing
LEFT JOIN statements own ON own.scope = 'photo' AND own.subject = p.id
"""


@dataclass(frozen=True)
class Status:
    workspace: Path
    sources: list[str]
    listings: int
    photos: int
    new: int
    kept: int
    rejected: dict[str, int]  # by reason
    conflicts: int
    pending_downloads: int
    makes: dict[str, int]  # kept photos
    datasets: list[str]
    models: list[str]

    def __str__(self) -> str:
        makes = tally(dict(list(self.makes.items())[:_MAKES_SHOWN]))
        rejected = sum(self.rejected.values())
        rows = {
            "Workspace": self.workspace,
            "Sources": ", ".join(self.sources),
            "Photos": f"{self.photos:,} in {counted(self.listings, 'listing')}",
            "To fetch": self.pending_downloads and f"{self.pending_downloads:,}",
            "To clean": self.new and f"{self.new:,}",
            "Kept": self.kept and f"{self.kept:,}",
            "By make": makes + (", ..." if len(self.makes) > _MAKES_SHOWN else ""),
            "Rejected": rejected and f"{rejected:,} ({tally(self.rejected)})",
            "Conflicts": self.conflicts and f"{self.conflicts:,} (see `list --conflicts`)",
            "Datasets": ", ".join(self.datasets),
            "Models": ", ".join(self.models),
        }
        return "\n".join(f"{label:<10} {value}" for label, value in rows.items() if value)


def status(workspace: PathLike) -> Status:
    workspace = Workspace(workspace)
    with workspace.catalog() as catalog:
        workspace.follow_labels(catalog)
        statuses = catalog.counts("status")
        pending = catalog.value("SELECT COUNT(*) FROM downloads WHERE NOT final")
        if not statuses and not pending:
            raise workspace.empty_error()
        return Status(
            workspace=workspace.root,
            sources=catalog.column("SELECT address FROM sources ORDER BY 1"),
            listings=catalog.value("SELECT COUNT(*) FROM listings"),
            photos=sum(statuses.values()),
            new=statuses.get("new", 0),
            kept=statuses.get("kept", 0),
            rejected=catalog.counts("reason"),
            conflicts=sum(bool(cluster.conflicts) for cluster in cluster_labels(catalog)),
            pending_downloads=pending,
            makes=catalog.counts("make", "kept"),
            datasets=sorted(folder.name for folder in workspace.datasets.glob("[!.]*/")),
            models=sorted(folder.name for folder in workspace.models.glob("[!.]*/")),
        )


def list_photos(
    workspace: PathLike,
    *,
    status: str | None = None,
    reason: str | None = None,
    view: str | None = None,
    make: str | None = None,
    model: str | None = None,
    year: int | None = None,
    listing: str | None = None,
    conflicts: bool = False,
    decisions: bool = False,
) -> Iterator[dict[str, Any]]:
    """One record for each file that came in and passes every filter given.

    `conflicts` keeps the copies whose labels disagree. `decisions` adds who decided each field.
    """
    require(status in (None, *STATUSES), f"status must be one of {', '.join(STATUSES)}")
    require(view in (None, *VIEWS), f"view must be one of {', '.join(VIEWS)}")
    workspace = Workspace(workspace)
    exact = {"status": status, "reason": reason, "view": view, "p.year": year, "listing": listing}
    conditions = {f"{column} = ?": [value] for column, value in exact.items() if value is not None}
    if make or model:
        known = workspace.names.resolve(make=make, model=model)
        for column, typed, usual in (("make", make, known.make), ("model", model, known.model)):
            if typed:
                conditions[f"p.{column} COLLATE NOCASE IN (?, ?)"] = [typed, usual or typed]
    with workspace.catalog() as catalog:
        workspace.follow_labels(catalog)
        if not catalog.value("SELECT 1 FROM photos"):
            raise workspace.empty_error()
        order = "listing, p.source"
        if conflicts:
            ids = (id_ for c in cluster_labels(catalog) if c.conflicts for id_ in c.photos)
            conditions[f"p.id {AMONG}"] = [among(ids)]
            order = "COALESCE(duplicate_of, p.id), duplicate_of"
        rows = catalog.execute(
            f"{_LIST_QUERY} WHERE {' AND '.join(conditions) or 1} ORDER BY {order}",
            [value for values in conditions.values() for value in values],
        )
        columns = [column[0] for column in rows.description]
        for batch in batched(rows, 1000):
            winners = winning_decisions(catalog, [row[0] for row in batch]) if decisions else None
            for row in batch:
                record = dict(zip(columns, row, strict=True))
                record["box"] = record["box"] and json.loads(record["box"])
                if winners is not None:
                    record["decisions"] = {
                        field: {
                            "by": d.author,
                            "value": d.value,
                            "reason": d.reason,
                            "score": d.score,
                        }
                        for field, d in winners[row[0]].items()
                    }
                yield record
