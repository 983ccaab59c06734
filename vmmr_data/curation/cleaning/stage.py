"""The `clean` stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from sqlite3 import Row

import numpy as np

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.conflicts import cluster_labels
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.core.engines import spread
from vmmr_data.core.executor import batched
from vmmr_data.core.files import digest, file_sha256
from vmmr_data.core.images import KnownFile
from vmmr_data.core.originals import lost_photos
from vmmr_data.core.progress import counted, tally
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.backbones import GLANCE, Floats, Look, load_backbone
from vmmr_data.curation.cleaning.duplicates.clusters import record_duplicates
from vmmr_data.curation.cleaning.duplicates.comparing import Comparer
from vmmr_data.curation.cleaning.measuring import look_at_file, measure_file
from vmmr_data.curation.cleaning.options import CleanOptions
from vmmr_data.curation.cleaning.picture_cache import PictureCache, open_cache
from vmmr_data.curation.cleaning.quality import Measures, judge_quality
from vmmr_data.curation.cleaning.views import head_path, judge_views, load_heads


@dataclass(frozen=True)
class CleanSummary:
    photos: int
    measured: int  # pictures that this run had to decode for the first time
    kept: int
    rejected: dict[str, int]
    conflicts: int

    def __str__(self) -> str:
        lines = [f"Kept {self.kept:,} of {counted(self.photos, 'photo')} ({self.measured:,} read)."]
        if self.rejected:
            lines.append(f"Rejected: {tally(self.rejected)}.")
        if self.conflicts:
            lines.append(
                f"Under conflicting labels: {counted(self.conflicts, 'photo')}; "
                "see `vmmr-data list --conflicts`."
            )
        return "\n".join(lines)


def clean(workspace: PathLike, options: CleanOptions | None = None) -> CleanSummary:
    """Give every photo a verdict. Nothing is deleted, and a person's decisions stand."""
    workspace = Workspace(workspace)
    options = options or workspace.options(CleanOptions)
    with workspace.stage("clean", options) as catalog, open_cache(workspace) as cache:
        # Photos that a crawl adds meanwhile wait for the next run.
        last_row = catalog.value("SELECT MAX(rowid) FROM photos")
        if last_row is None:
            raise workspace.empty_error()
        workspace.remember_flags(catalog, options)
        gone = lost_photos(workspace.root, catalog, workers=options.workers)
        cleaner = _Cleaner(workspace, catalog, cache, options, last_row, gone)
        measured = cleaner.measure_new()
        comparer = Comparer(workspace, cache, options.workers)
        comparer.search_new()
        record_duplicates(catalog, comparer, options, gone)
        cleaner.judge_stale()  # last, for this is what turns a photo from new to kept
        return CleanSummary(
            photos=catalog.value("SELECT COUNT(*) FROM photos"),
            measured=measured,
            kept=catalog.value("SELECT COUNT(*) FROM photos WHERE status = 'kept'"),
            rejected=catalog.counts("reason"),
            conflicts=sum(bool(cluster.conflicts) for cluster in cluster_labels(catalog)),
        )


def clean_as_before(workspace: Workspace) -> CleanSummary:
    return clean(workspace, workspace.last_options(CleanOptions))


@dataclass
class _Cleaner:
    workspace: Workspace
    catalog: Catalog
    cache: PictureCache
    options: CleanOptions
    last_row: int
    gone: set[str]  # the photos whose files have left `raw/`, or were changed there

    def measure_new(self) -> int:
        if not (lacking := self.cache.keep_only(self.catalog)):
            return 0
        photos = self.catalog.execute(
            "SELECT id, sha256, path FROM photos WHERE rowid <= ?", [self.last_row]
        )
        files = {
            sha256: KnownFile(self.workspace.root / path, sha256)
            for id_, sha256, path in photos
            if sha256 in lacking and id_ not in self.gone
        }
        if not files:
            return 0
        measure = partial(
            measure_file, backbone=load_backbone(GLANCE.backbone, self.options.device)
        )
        pictures = spread(
            self.workspace, measure, files.values(), "Reading", len(files), self.options.workers
        )
        for batch in batched(zip(files, pictures, strict=True), 128):
            with self.cache.transaction():
                for sha256, picture in batch:
                    if picture is not None:
                        self.cache.add(sha256, picture)
        return len(files)

    def judge_stale(self) -> None:
        """Judge the new photos, or all of them where a limit or the view head has changed."""
        path = head_path(self.workspace, self.options.backbone)
        rules = digest(
            replace(self.options, workers=None, device="auto", min_match=1),
            file_sha256(path),
        )
        changed = rules != self.catalog.note("clean rules")
        if changed:  # so that a killed run is not taken for a finished one under the old rules
            self.catalog.set_note("clean rules", "changing")
        stale = self.catalog.column(
            f"""SELECT id FROM photos WHERE rowid <= ?
                AND (? OR status = 'new' OR reason = 'missing' OR view IS NULL OR id {AMONG})""",
            self.last_row,
            changed,
            among(self.gone),
        )
        heads = load_heads(path, self.options.backbone)
        for ids in batched(stale, 4000):
            query = f"SELECT id, sha256, path FROM photos WHERE id {AMONG}"
            photos = self.catalog.execute(query, [among(ids)]).fetchall()
            measures = self.cache.measures(photo["sha256"] for photo in photos)
            decisions, readable = [], []
            for photo in photos:
                found = measures.get(photo["sha256"], "missing")
                if photo["id"] in self.gone:
                    found = "missing"
                verdict, score = str(found), None
                if isinstance(found, Measures):
                    verdict, score = judge_quality(found, self.options)
                    readable.append(photo)
                decisions.append(
                    Decision("photo", photo["id"], "quality", "model", verdict, "measured", score)
                )
            views = judge_views(heads, len(readable), partial(self._features, readable))
            decisions += [
                Decision("photo", photo["id"], "view", "model", view, self.options.backbone, score)
                for photo, (view, score) in zip(readable, views, strict=True)
            ]
            decide(self.catalog, decisions)
        self.catalog.set_note("clean rules", rules)

    def _features(self, photos: Sequence[Row], look: Look, chosen: Sequence[int]) -> Floats:
        hashes = [photos[index]["sha256"] for index in chosen]
        vectors = self.cache.features(look.name, hashes)
        files = {
            sha256: KnownFile(self.workspace.root / photos[index]["path"], sha256)
            for sha256, index in zip(hashes, chosen, strict=True)
            if sha256 not in vectors
        }
        if files:
            work = partial(look_at_file, look, load_backbone(look.backbone, self.options.device))
            found = spread(
                self.workspace,
                work,
                files.values(),
                "Looking closer",
                len(files),
                self.options.workers,
            )
            for batch in batched(zip(files, found, strict=True), 128):
                with self.cache.transaction():
                    self.cache.add_features(look.name, batch)
                vectors.update(batch)
        return np.array([vectors[sha256] for sha256 in hashes], np.float32)
