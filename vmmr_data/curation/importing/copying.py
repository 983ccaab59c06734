"""Copies the files that are new or changed, and brings the rest up to date in the catalog."""

import hashlib
import sqlite3
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import Decision, decide, settle
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.files import stamp_of, write_atomic
from vmmr_data.core.images import ImageTooLarge, read_file
from vmmr_data.core.intake import Intake, Listing, PhotoFacts, StoredPhoto
from vmmr_data.core.originals import intact_stamp
from vmmr_data.curation.importing.entries import Entry, as_text

_BATCH = 500

Result = Literal["new", "changed", "unchanged", "failed"]


class _Job(NamedTuple):
    entry: Entry
    listing: Listing
    versions: list[sqlite3.Row]
    """The photos that came from this file before. Only the current one has a stamp."""


class _Outcome(NamedTuple):
    job: _Job
    result: Result
    photo: StoredPhoto | None = None
    problem: str = ""


class Copier:
    def __init__(self, intake: Intake, listings: dict[str, Listing]) -> None:
        """`listings` has the recorded listing for each entry's origin."""
        self._intake, self._catalog, self._listings = intake, intake.catalog, listings
        self.counts: Counter[Result] = Counter()
        self.problems: list[str] = []

    def copy(self, entries: Sequence[Entry], workers: int | None) -> None:
        outcomes = map_photos(self._copy, self._jobs(entries), "Importing", len(entries), workers)
        for batch in batched(outcomes, _BATCH):
            self.counts.update(outcome.result for outcome in batch)
            self.problems += [outcome.problem for outcome in batch if outcome.problem]
            with self._catalog.transaction():
                self._record([(outcome.job, outcome.photo) for outcome in batch if outcome.photo])

    def _jobs(self, entries: Sequence[Entry]) -> Iterator[_Job]:
        for entry in entries:
            versions = self._catalog.execute(
                """SELECT id, listing, stamp, path, sha256, size, checked, split, box,
                          EXISTS (SELECT 1 FROM statements WHERE scope = 'photo' AND subject = id)
                          AS has_facts
                   FROM photos WHERE source = ?""",
                [as_text(entry.location)],
            ).fetchall()
            yield _Job(entry, self._listings[entry.car.origin], versions)

    def _copy(self, job: _Job) -> _Outcome:
        """Runs on a worker thread, so it leaves the catalog alone."""
        path, source = Path(job.entry.location), as_text(job.entry.location)
        try:
            about = path.stat()
            if not stat.S_ISREG(about.st_mode):
                return _Outcome(job, "failed", problem=f"{source}: not a file")
            stamp = stamp_of(about)
            known = next((row for row in job.versions if row["stamp"] == stamp), None)
            data = None if known and self._is_stored(known) else read_file(path)
        except (OSError, ValueError, ImageTooLarge) as error:
            cause = getattr(error, "strerror", None) or error
            return _Outcome(job, "failed", problem=f"{source}: {cause}")
        if data is not None and job.versions:
            sha256 = hashlib.sha256(data).hexdigest()
            known = next((row for row in job.versions if row["sha256"] == sha256), None)
            if known and not self._is_stored(known):
                write_atomic(self._intake.workspace.root / known["path"], data)
        if known:
            stored = (known["path"], known["sha256"], known["size"], job.entry.facts)
            photo = StoredPhoto(known["id"], job.listing.id, source, stamp, *stored)
            return _Outcome(job, "unchanged" if known["stamp"] else "changed", photo)
        photo = self._intake.store(job.listing, source, data or b"", job.entry.facts, stamp)
        return _Outcome(job, "changed" if job.versions else "new", photo)

    def _is_stored(self, photo: sqlite3.Row) -> bool:
        return bool(intact_stamp(self._intake.workspace.root, photo))

    def _record(self, done: list[tuple[_Job, StoredPhoto]]) -> None:
        fresh, statuses, moves = [], [], []
        for job, photo in done:
            current = next((row for row in job.versions if row["id"] == photo.id), None)
            if current and current["has_facts"] and not photo.facts:
                photo = photo._replace(facts=PhotoFacts())  # withdraws what the source once said
            if not current or current["stamp"] != photo.stamp or photo.facts:
                fresh.append(photo)
            for row in job.versions:
                # The bytes that an edit replaced stay, as all originals do, but are not used.
                if (row is current) != bool(row["stamp"]):
                    status = None if row is current else "rejected"
                    statuses.append(
                        Decision("photo", row["id"], "status", "source", status, "replaced")
                    )
                if row["listing"] != photo.listing:
                    moves.append((row["id"], row["listing"], photo.listing))
        replaced = among(decision.subject for decision in statuses if decision.value)
        self._catalog.execute(f"UPDATE photos SET stamp = NULL WHERE id {AMONG}", [replaced])
        move_photos(self._catalog, moves)
        self._intake.record(fresh)
        decide(self._catalog, statuses)


def move_photos(catalog: Catalog, moves: list[tuple[str, str, str]]) -> None:
    """Put known photos in the listing that the source now names; corrections go along.

    Each move is a photo's id, its listing and its new listing.
    """
    catalog.executemany(
        """INSERT OR IGNORE INTO decisions
           SELECT 'photo', ?, field, author, value, reason, score, made_at FROM decisions
           WHERE scope = 'listing' AND subject = ? AND author = 'person'""",
        (move[:2] for move in moves),
    )
    catalog.executemany(
        "UPDATE photos SET listing = ? WHERE id = ?", ((new, photo) for photo, _, new in moves)
    )
    settle(catalog, (photo for photo, _, _ in moves))
