"""What `clean` has computed, keyed by a file's SHA-256, so that no verdict needs a decode twice."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.caches import open_cache_file
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, Database, among
from vmmr_data.core.images import UnreadableImage
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.backbones import GLANCE
from vmmr_data.curation.cleaning.duplicates.matching import Match
from vmmr_data.curation.cleaning.measuring import Picture
from vmmr_data.curation.cleaning.quality import Measures

Pair = tuple[str, str]  # in sorted order

# Raise the number when a measure, a feature or the match score changes its meaning.
_FILE = "clean-1.sqlite"
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS pictures (
    sha256 TEXT PRIMARY KEY, fault TEXT, searched INTEGER NOT NULL, fingerprint BLOB, overlay REAL,
    width INTEGER, height INTEGER, contrast REAL, highlight REAL, shadow REAL, glare REAL,
    sharpness REAL
);
CREATE TABLE IF NOT EXISTS thumbnails (sha256 TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS features (
    sha256 TEXT, look TEXT, vector BLOB NOT NULL, PRIMARY KEY (sha256, look)
);
CREATE TABLE IF NOT EXISTS pairs (
    a TEXT, b TEXT, score REAL, zoom REAL, PRIMARY KEY (a, b)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pairs_by_score ON pairs (score) WHERE score >= 0.5;
"""


def open_cache(workspace: Workspace) -> AbstractContextManager["PictureCache"]:
    return open_cache_file(PictureCache, workspace.cache / _FILE, _SCHEMA)


class PictureCache(Database):
    def add(self, sha256: str, picture: Picture | UnreadableImage) -> None:
        if isinstance(picture, UnreadableImage):
            self.execute(
                "INSERT INTO pictures (sha256, fault, searched) VALUES (?, ?, 1)",
                (sha256, picture.reason),
            )
            return
        self.execute(
            "INSERT INTO pictures VALUES (?, NULL, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (sha256, picture.fingerprint.tobytes(), picture.overlay, *picture.measures),
        )
        self.execute("INSERT INTO thumbnails VALUES (?, ?)", (sha256, picture.thumbnail))
        self.add_features(GLANCE.name, [(sha256, picture.features)])

    def add_features(self, look: str, vectors: Iterable[tuple[str, NDArray[np.float16]]]) -> None:
        self.executemany(
            "INSERT OR REPLACE INTO features VALUES (?, ?, ?)",
            ((sha256, look, vector.tobytes()) for sha256, vector in vectors),
        )

    def features(self, look: str, hashes: Sequence[str]) -> dict[str, NDArray[np.float16]]:
        query = f"SELECT sha256, vector FROM features WHERE look = ? AND sha256 {AMONG}"
        rows = self.execute(query, (look, among(hashes)))
        return {sha256: np.frombuffer(vector, np.float16) for sha256, vector in rows}

    def measures(self, hashes: Iterable[str]) -> dict[str, Measures | str]:
        """Each known picture's measures, or the fault that kept it from being read."""
        columns = ", ".join(Measures._fields)
        query = f"SELECT sha256, fault, {columns} FROM pictures WHERE sha256 {AMONG}"
        return {
            row[0]: row[1] or Measures(*row[2:]) for row in self.execute(query, [among(hashes)])
        }

    def sizes(self, hashes: Iterable[str]) -> dict[str, tuple[int, int]]:
        query = f"SELECT sha256, width, height FROM pictures WHERE sha256 {AMONG}"
        return {row[0]: row[1:] for row in self.execute(query, [among(hashes)])}

    def fingerprints(self, hashes: Sequence[str]) -> NDArray[np.float32]:
        """Shape (hashes, dimensions)."""
        query = "SELECT fingerprint FROM pictures WHERE sha256 = ?"
        joined = b"".join(self.value(query, sha256) for sha256 in hashes)
        return np.frombuffer(joined, np.float16).reshape(len(hashes), -1).astype(np.float32)

    def overlays(self, hashes: Iterable[str]) -> dict[str, float]:
        query = f"SELECT sha256, overlay FROM pictures WHERE fault IS NULL AND sha256 {AMONG}"
        return dict(self.execute(query, [among(hashes)]).fetchall())

    def thumbnail(self, sha256: str) -> bytes:
        jpeg: bytes = self.value("SELECT jpeg FROM thumbnails WHERE sha256 = ?", sha256)
        return jpeg

    def match(self, pair: Pair) -> Match | None:
        row = self.execute("SELECT score, zoom FROM pairs WHERE a = ? AND b = ?", pair).fetchone()
        return Match(*row) if row else None

    def add_matches(self, matches: Iterable[tuple[Pair, Match]]) -> None:
        with self.transaction():
            rows = ((*pair, *match) for pair, match in matches)
            self.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?)", rows)

    def matching_pairs(self, min_match: float) -> list[Pair]:
        query = "SELECT a, b FROM pairs WHERE score >= 0.5 AND score >= ?"
        return [(a, b) for a, b in self.execute(query, [min_match])]

    def keep_only(self, catalog: Catalog) -> set[str]:
        """Erase all trace of pictures that left the catalog; return the hashes that it lacks."""
        is_wanted, lacking = dict.fromkeys(self.values("SELECT sha256 FROM pictures"), False), set()
        for sha256 in catalog.values("SELECT sha256 FROM photos"):
            if sha256 in is_wanted:
                is_wanted[sha256] = True
            else:
                lacking.add(sha256)
        if gone := [sha256 for sha256, wanted in is_wanted.items() if not wanted]:
            self.execute("PRAGMA secure_delete = ON")
            with self.transaction():
                for table in ("pictures", "thumbnails", "features"):
                    self.execute(f"DELETE FROM {table} WHERE sha256 {AMONG}", [among(gone)])
                self.execute(f"DELETE FROM pairs WHERE a {AMONG} OR b {AMONG}", [among(gone)] * 2)
        return lacking
