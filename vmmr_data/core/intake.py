"""How listings and photos enter a workspace, from a crawl or an import alike."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import Decision, decide, settle
from vmmr_data.core.files import digest, stamp_of, write_atomic
from vmmr_data.core.images import file_suffix
from vmmr_data.core.originals import lost_photos, still_wanted
from vmmr_data.core.statements import Statement, read_statement, store_statement
from vmmr_data.core.tree import raw_path
from vmmr_data.core.workspace import Workspace


class Listing(NamedTuple):
    """A recorded listing, with the labels that name its photos' folder."""

    id: str
    origin: str
    labels: dict[str, str | int | None]


@dataclass(frozen=True)
class PhotoFacts:
    """What a source says of one photo alone; `statement` only where it departs from the listing."""

    statement: Statement | None = None
    split: Literal["train", "val", "test"] | None = None
    box: Sequence[int] | None = None


class StoredPhoto(NamedTuple):
    """A file that lies in `raw/` and awaits its row in the catalog."""

    id: str
    listing: str
    source: str
    stamp: str | None
    path: str
    sha256: str
    size: int
    facts: PhotoFacts | None
    checked: str | None = None


class Intake:
    """Files are written before their rows, so the catalog never names a file that is not there.

    Ids and paths follow from a photo's origin and bytes, so a rerun after a crash writes the same
    files again and leaves no strays. Only `store` may be called from other threads.
    """

    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace = workspace
        self.catalog = catalog
        self.names = workspace.names

    def add_source(
        self, address: str, kind: Literal["site", "folder", "table"], as_is: bool = False
    ) -> None:
        self.catalog.execute(
            """INSERT INTO sources VALUES (?, ?, ?, ?)
               ON CONFLICT (address) DO UPDATE SET as_is = excluded.as_is""",
            (address, kind, as_is, now()),
        )

    def is_forgotten(self, address: str) -> bool:
        return bool(self.catalog.value("SELECT 1 FROM forgotten WHERE address = ?", address))

    def find_listing(self, origin: str) -> str | None:
        found: str | None = self.catalog.value("SELECT id FROM listings WHERE origin = ?", origin)
        return found

    def add_listing(
        self,
        source: str,
        origin: str,
        name: str,
        statement: Statement,
        vin: str | None = None,
        stock: str | None = None,
    ) -> Listing:
        """Record a listing, or bring a known one up to date with what its source now says.

        `origin` identifies it for good. `name` becomes its id, numbered if another has that id.
        Listings count as one car if they share a VIN, or make, model and a name or stock id.
        """
        with self.catalog.transaction():
            listing_id = self.find_listing(origin) or self._free_id(name)
            self.catalog.execute(
                """INSERT INTO listings VALUES (?, ?, ?, ?, ?, ?, ?)
                   ON CONFLICT (id) DO UPDATE SET vin = excluded.vin, stock = excluded.stock""",
                (listing_id, name, origin, source, vin and vin.upper(), stock, now()),
            )
            labels = store_statement(self.catalog, self.names, "listing", listing_id, statement)
            as_is = self.catalog.value("SELECT as_is FROM sources WHERE address = ?", source)
            status = "kept" if as_is else None
            decide(
                self.catalog,
                [*labels, Decision("listing", listing_id, "status", "source", status, "as_is")],
            )
        return self.listing(listing_id)

    def listing(self, listing_id: str) -> Listing:
        origin = self.catalog.value("SELECT origin FROM listings WHERE id = ?", listing_id)
        labels = self.catalog.execute(
            """SELECT field, value FROM decisions WHERE scope = 'listing' AND subject = ?
               ORDER BY author = 'person'""",
            [listing_id],
        )
        return Listing(listing_id, origin, dict(labels.fetchall()))

    def _free_id(self, name: str) -> str:
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        return next(
            candidate
            for candidate in itertools.chain([name], numbered)
            if not self.catalog.value("SELECT 1 FROM listings WHERE id = ?", candidate)
        )

    def add_downloads(
        self, listing: Listing, urls: Iterable[tuple[str, PhotoFacts | None]]
    ) -> None:
        """Queue the addresses of which the listing has no photo yet."""
        self.catalog.executemany(
            """INSERT OR IGNORE INTO downloads (listing, url, facts) SELECT :listing, :url, :facts
               WHERE NOT EXISTS (SELECT 1 FROM photos WHERE source = :url AND listing = :listing)
            """,
            (
                {"listing": listing.id, "url": url, "facts": facts and json.dumps(asdict(facts))}
                for url, facts in urls
            ),
        )

    def store(
        self,
        listing: Listing,
        source: str,
        data: bytes,
        facts: PhotoFacts | None = None,
        stamp: str | None = None,
    ) -> StoredPhoto:
        """Write a file's original bytes under `raw/`."""
        sha256 = hashlib.sha256(data).hexdigest()
        photo_id = digest(listing.origin, source, sha256)
        labels = dict(listing.labels)
        if facts and facts.statement:
            own = read_statement(self.names, "photo", photo_id, facts.statement)
            labels.update({d.field: d.value for d in own if d.value is not None})
        path = raw_path(labels, photo_id + file_suffix(data))
        write_atomic(file := self.workspace.root / path, data)
        about = path, sha256, len(data), facts, stamp_of(file.stat())
        return StoredPhoto(photo_id, listing.id, source, stamp, *about)

    def queue_lost(self, source: str) -> None:
        """Queue again the downloaded photos whose files are gone from `raw/`, or were changed."""
        lost = lost_photos(self.workspace.root, self.catalog, source)
        self.catalog.execute(
            f"""INSERT OR IGNORE INTO downloads (listing, url) SELECT listing, source FROM photos p
                WHERE id {AMONG} AND source LIKE 'http%' AND NOT EXISTS (
                    SELECT 1 FROM photos WHERE source = p.source AND listing = p.listing
                    AND NOT id {AMONG})""",
            [among(still_wanted(self.catalog, lost)), among(lost)],
        )

    def restore(self, listing: Listing, url: str, data: bytes) -> StoredPhoto | None:
        """Put a download back where its row says, if it is a photo that the listing had."""
        for photo_id, path, sha256 in self.catalog.execute(
            "SELECT id, path, sha256 FROM photos WHERE source = ? AND listing = ?",
            (url, listing.id),
        ).fetchall():
            if sha256 == hashlib.sha256(data).hexdigest():
                write_atomic(self.workspace.root / path, data)
                return StoredPhoto(photo_id, listing.id, url, None, path, sha256, len(data), None)
        return None

    def record(self, photos: Sequence[StoredPhoto]) -> None:
        """Give stored files their rows, in one transaction, and strike them off the downloads."""
        with self.catalog.transaction():
            self.catalog.executemany(
                """INSERT INTO photos
                   (id, listing, source, stamp, path, sha256, size, checked, added_at)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                   ON CONFLICT (id) DO UPDATE SET stamp = excluded.stamp""",
                ((*photo[:7], photo.checked, now()) for photo in photos),
            )
            self.catalog.executemany(
                "DELETE FROM downloads WHERE listing = ? AND url = ?",
                ((photo.listing, photo.source) for photo in photos),
            )
            self.update_facts((photo.id, photo.facts) for photo in photos if photo.facts)
            settle(self.catalog, (photo.id for photo in photos if not photo.facts))

    def update_facts(self, photos: Iterable[tuple[str, PhotoFacts]]) -> None:
        """Record, or replace, what the source says of each of these photos alone."""
        with self.catalog.transaction():
            decisions = []
            for photo_id, facts in photos:
                statement = facts.statement or Statement()
                decisions += store_statement(self.catalog, self.names, "photo", photo_id, statement)
                box = facts.box and json.dumps(list(facts.box))
                decisions += [
                    Decision("photo", photo_id, "split", "source", facts.split, "stated"),
                    Decision("photo", photo_id, "box", "source", box or None, "stated"),
                ]
            decide(self.catalog, decisions)


def read_facts(stored: str | None) -> PhotoFacts | None:
    """The `facts` column of `downloads`."""
    if stored is None:
        return None
    facts = json.loads(stored)
    statement = facts["statement"] and Statement(**facts["statement"])
    return PhotoFacts(statement, facts["split"], facts["box"])
