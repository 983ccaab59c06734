"""A video's index: one SQLite file with each track's boxes, best crops and pooled votes.

Tracks and colors are written once. Each model adds its own votes later, from the crops.
"""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.database import Database
from vmmr_data.core.names import COLORS

VERSION = 2  # raise it when a video would be indexed differently
ROW = np.dtype([("frame", "<i4"), ("time", "<f8"), ("box", "<i4", 4)])
KEPT_CLASSES = 32  # the likeliest of a track

_SCHEMA = """
CREATE TABLE about (json TEXT NOT NULL);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, colors BLOB NOT NULL);
CREATE TABLE paths (track INTEGER PRIMARY KEY, rows BLOB NOT NULL);
CREATE TABLE crops (track INTEGER NOT NULL, quality REAL NOT NULL, box TEXT NOT NULL, jpeg BLOB);
CREATE INDEX crops_by_track ON crops (track, quality);
CREATE TABLE votes (
    model TEXT, track INTEGER, classes BLOB, shares BLOB, year REAL, PRIMARY KEY (model, track)
) WITHOUT ROWID;
"""

Floats = NDArray[np.float32]


class Crop(NamedTuple):
    quality: float
    box: list[float]  # the vehicle within the picture
    jpeg: bytes


class Votes(NamedTuple):
    """A row a track. The shares of a track that no model could read are zero."""

    tracks: list[int]
    colors: Floats  # (tracks, colors)
    classes: NDArray[np.int32]  # (tracks, KEPT_CLASSES)
    shares: Floats  # their probabilities
    years: Floats  # from year regression, or NaN


class Index(Database):
    def create(self) -> None:
        self.executescript(_SCHEMA)

    def about(self) -> dict[str, Any]:
        about: dict[str, Any] = json.loads(self.value("SELECT json FROM about"))
        return about

    def set_about(self, **about: Any) -> None:
        self.execute("INSERT INTO about VALUES (?)", [json.dumps(about)])

    def add_track(self, rows: NDArray[np.void], colors: Floats, crops: Iterable[Crop]) -> int:
        track = self.execute("INSERT INTO paths (rows) VALUES (?)", [rows.tobytes()]).lastrowid
        self.executemany(
            "INSERT INTO crops VALUES (?, ?, ?, ?)",
            [(track, crop.quality, json.dumps(crop.box), crop.jpeg) for crop in crops],
        )
        # Last, so that Ctrl-C on a stream leaves no track without its crops.
        self.execute("INSERT INTO tracks VALUES (?, ?)", [track, colors.tobytes()])
        return int(track or 0)

    def path(self, track: int) -> NDArray[np.void]:
        return np.frombuffer(self.value("SELECT rows FROM paths WHERE track = ?", track), ROW)

    def crops(self, track: int, most: int = -1) -> list[Crop]:
        """The best first."""
        sql = "SELECT quality, box, jpeg FROM crops WHERE track = ? ORDER BY quality DESC LIMIT ?"
        return [Crop(q, json.loads(box), jpeg) for q, box, jpeg in self.execute(sql, [track, most])]

    def unread(self, model: str) -> list[int]:
        sql = "SELECT id FROM tracks EXCEPT SELECT track FROM votes WHERE model = ?"
        return self.column(sql, model)

    def add_votes(self, model: str, track: int, probabilities: Floats, year: float | None) -> None:
        padded = np.pad(probabilities, (0, KEPT_CLASSES)).astype(np.float32)
        likeliest = np.argsort(-padded, kind="stable")[:KEPT_CLASSES]
        classes = np.where(likeliest < len(probabilities), likeliest, 0).astype(np.int32)
        row = [model, track, classes.tobytes(), padded[likeliest].tobytes(), year]
        self.execute("INSERT OR REPLACE INTO votes VALUES (?, ?, ?, ?, ?)", row)

    def votes(self, model: str | None, first_track: int = 0) -> Votes:
        rows = self.execute(
            "SELECT id, colors, COALESCE(classes, zeroblob(:bytes)), "
            "COALESCE(shares, zeroblob(:bytes)), year FROM tracks "
            "LEFT JOIN votes ON model = :model AND track = id WHERE id >= :first ORDER BY id",
            {"bytes": 4 * KEPT_CLASSES, "model": model, "first": first_track},
        ).fetchall()

        def joined(column: int, kind: type, width: int) -> NDArray[Any]:
            return np.frombuffer(b"".join(row[column] for row in rows), kind).reshape(-1, width)

        return Votes(
            [row[0] for row in rows],
            joined(1, np.float32, len(COLORS)),
            joined(2, np.int32, KEPT_CLASSES),
            joined(3, np.float32, KEPT_CLASSES),
            np.array([row[4] for row in rows], np.float32),
        )


def is_whole(path: Path) -> bool:
    """A cache may be damaged like any file, and is then made again."""
    if not path.is_file():
        return False
    try:
        with closing(Index(path)) as index:
            return bool(index.about())
    except sqlite3.DatabaseError:
        return False
