"""The photos that the page shows: rejections, duplicate clusters and label conflicts."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vmmr_data.core.boxes import Box, within
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.conflicts import Agreement, cluster_labels
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.executor import map_photos
from vmmr_data.core.images import UnreadableImage, open_photo
from vmmr_data.core.workspace import Workspace

_PER_REASON = 12
_CLUSTERS_SHOWN = 6
_COPIES_SHOWN = 3
_THUMBNAIL = (224, 168)

_PHOTOS = f"""
SELECT p.id, path, listing, p.make, p.model, p.year, p.color, status, reason, score,
       COALESCE(own.title, said.title) AS title
FROM photos p
LEFT JOIN statements said ON said.scope = 'listing' AND said.subject = listing
LEFT JOIN statements own ON own.scope = 'photo' AND own.subject = p.id
WHERE p.id {AMONG}"""


@dataclass(frozen=True)
class Cluster:
    shown: list[str]  # the best copy comes first
    size: int
    conflicts: dict[str, list[Any]]


@dataclass(frozen=True)
class Samples:
    rejected: dict[str, list[str]]  # ids, by reason
    clusters: list[Cluster]
    cluster_count: int
    conflicts: list[Cluster]
    conflict_count: int
    photos: dict[str, dict[str, Any]]  # by id


def pick_samples(workspace: Workspace, catalog: Catalog, rejected: Mapping[str, int]) -> Samples:
    by_reason = _spread_over_scores(catalog, rejected)
    largest = catalog.execute(
        """SELECT duplicate_of, COUNT(*) + 1, COUNT(*) OVER () FROM photos
           WHERE duplicate_of IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?""",
        [_CLUSTERS_SHOWN],
    ).fetchall()
    clusters = [Cluster(_least_alike(catalog, best), size, {}) for best, size, _ in largest]
    disputed = [cluster for cluster in cluster_labels(catalog) if cluster.conflicts]
    conflicts = [_each_side(catalog, cluster) for cluster in _most_telling(disputed)]
    groups = [*by_reason.values(), *(cluster.shown for cluster in clusters + conflicts)]
    photos = _with_thumbnails(workspace, catalog, (id_ for ids in groups for id_ in ids))
    cluster_count = largest[0][2] if largest else 0
    return Samples(by_reason, clusters, cluster_count, conflicts, len(disputed), photos)


def _spread_over_scores(catalog: Catalog, rejected: Mapping[str, int]) -> dict[str, list[str]]:
    """From each reason's lowest score to its highest, so that the closest calls show too."""
    catalog.execute(
        """CREATE TEMP TABLE ranked AS
           SELECT id FROM photos WHERE reason IS NOT NULL ORDER BY reason, score, id"""
    )
    picked, first = {}, 1
    for reason, count in sorted(rejected.items()):
        ranks = {first + step * (count - 1) // (_PER_REASON - 1) for step in range(_PER_REASON)}
        query = f"SELECT id FROM ranked WHERE rowid {AMONG} ORDER BY rowid"
        picked[reason] = catalog.column(query, among(ranks))
        first += count
    return picked


def _least_alike(catalog: Catalog, best: str) -> list[str]:
    query = "SELECT id FROM photos WHERE duplicate_of = ? ORDER BY score, id LIMIT ?"
    return [best, *catalog.column(query, best, _COPIES_SHOWN - 1)]


def _most_telling(disputed: list[Agreement]) -> list[Agreement]:
    """Each dispute once before any recurs, and makes and models before years and colors."""
    seen = Counter[str]()

    def rank(cluster: Agreement) -> tuple[int, bool]:
        dispute = repr((cluster.labels, cluster.conflicts))
        seen[dispute] += 1
        return seen[dispute], cluster.conflicts.keys().isdisjoint({"make", "model"})

    return sorted(disputed, key=rank)[:_CLUSTERS_SHOWN]


def _each_side(catalog: Catalog, cluster: Agreement) -> Cluster:
    """The best copy, then one copy for each other way of labelling it."""
    fields = ", ".join(cluster.conflicts)
    sides = catalog.column(
        f"""SELECT id, MAX(duplicate_of IS NULL) FROM photos WHERE id {AMONG}
            GROUP BY {fields} ORDER BY 2 DESC, json_array({fields}) LIKE '%null%', 1 LIMIT ?""",
        among(cluster.photos),
        _COPIES_SHOWN,
    )
    return Cluster(sides, len(cluster.photos), cluster.conflicts)


def _with_thumbnails(
    workspace: Workspace, catalog: Catalog, ids: Iterable[str]
) -> dict[str, dict[str, Any]]:
    photos = catalog.execute(_PHOTOS, [among(ids)]).fetchall()
    files = [workspace.root / photo["path"] for photo in photos]
    thumbnails = map_photos(thumbnail, files, "Sampling", len(files))
    return {
        photo["id"]: {**photo, "thumbnail": jpeg}
        for photo, jpeg in zip(photos, thumbnails, strict=True)
    }


def thumbnail(path: Path, box: Box | None = None) -> str | None:
    """A JPEG in base64, or None where the file is missing or unreadable."""
    try:
        image = open_photo(path, None if box else min(_THUMBNAIL)).image
    except (UnreadableImage, OSError):
        return None
    if box:
        image = image.crop(within(box, image.size))
    image.thumbnail(_THUMBNAIL)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=70, optimize=True, comment="")
    return base64.b64encode(jpeg.getvalue()).decode()
