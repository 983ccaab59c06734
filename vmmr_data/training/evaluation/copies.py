"""`clean`'s duplicate search between outside photos and a workspace's, which stays as it is."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from vmmr_data.core.database import AMONG, among
from vmmr_data.core.executor import map_photos
from vmmr_data.core.images import UnreadableImage, read_file
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import GLANCE, load_backbone
from vmmr_data.curation.cleaning.duplicates.comparing import Comparer, ordered
from vmmr_data.curation.cleaning.measuring import measure_file
from vmmr_data.curation.cleaning.options import CleanOptions
from vmmr_data.curation.cleaning.picture_cache import Pair, PictureCache, open_cache


def hash_files(files: Iterable[Path], workers: int | None) -> dict[Path, str]:
    """Without the files that cannot be read."""

    def sha256(file: Path) -> str | None:
        try:
            return hashlib.sha256(read_file(file)).hexdigest() if file.is_file() else None
        except (OSError, UnreadableImage):
            return None

    files = list(files)
    hashes = map_photos(sha256, files, "Checking", len(files), workers)
    return {file: found for file, found in zip(files, hashes, strict=True) if found}


class CopyFinder(PictureCache):
    """A picture cache in memory, which borrows what the workspace's own has measured."""

    def __init__(self, workspace: Workspace, known: PictureCache, workers: int | None) -> None:
        super().__init__(Path(":memory:"))
        for statement in known.column("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"):
            self.execute(statement)
        cleaned = workspace.catalog_file.exists()
        self._options = (workspace.last_options if cleaned else workspace.options)(CleanOptions)
        self._known, self._workers = known, workers
        self._comparer = Comparer(workspace, self, workers)

    def thumbnail(self, sha256: str) -> bytes:
        return super().thumbnail(sha256) or self._known.thumbnail(sha256)

    def take(self, files: Mapping[str, Path]) -> dict[str, tuple[int, int]]:
        """Add pictures by their hashes, and return the sizes of those that can be read."""
        query = f"SELECT * FROM pictures WHERE sha256 {AMONG}"
        for row in self._known.execute(query, [among(files)]):
            self.execute(f"INSERT OR IGNORE INTO pictures VALUES (?{', ?' * (len(row) - 1)})", row)
        measured = self.sizes(files)
        if new := {sha256: file for sha256, file in files.items() if sha256 not in measured}:
            backbone = load_backbone(GLANCE.backbone, self._options.device)
            measure = partial(measure_file, backbone=backbone)
            pictures = map_photos(measure, new.values(), "Reading", len(new), self._workers)
            for sha256, picture in zip(new, pictures, strict=True):
                if picture is not None:
                    self.add(sha256, picture)
        return {sha256: size for sha256, size in self.sizes(files).items() if size[0]}

    def copies_of(self, hashes: Iterable[str], crops: Mapping[str, Path]) -> list[Pair]:
        """The matches of these pictures among all that were taken.

        A copy of a picture's crop is too narrow to match the whole. So where a likely pair fails
        and `crops` has one for it, the crop is tried in its place.
        """
        wanted = set(hashes)
        self.execute(f"UPDATE pictures SET searched = NOT sha256 {AMONG}", [among(wanted)])
        self._comparer.search_new()
        least = self._options.min_match
        found = self.matching_pairs(least)
        retries = [
            (own, other)
            for a, b in self.execute("SELECT a, b FROM pairs WHERE score < ?", [least]).fetchall()
            for own, other in ((a, b), (b, a))
            if own in wanted and other in crops
        ]
        hash_of = hash_files({crops[other] for _, other in retries}, self._workers)
        readable = self.take({sha256: file for file, sha256 in hash_of.items()})
        stand_ins = {
            (own, other): ordered(own, crop)
            for own, other in retries
            if (crop := hash_of.get(crops[other], "")) in readable
        }
        matches = self._comparer.matches(stand_ins.values())
        return found + [pair for pair, tried in stand_ins.items() if matches[tried].score >= least]


@contextmanager
def open_finder(workspace: Workspace, workers: int | None) -> Iterator[CopyFinder]:
    with open_cache(workspace) as known, closing(CopyFinder(workspace, known, workers)) as finder:
        yield finder
