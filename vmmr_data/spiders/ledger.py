"""What earlier runs learnt of each address, so that no advert is fetched twice."""

import json
import re
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from vmmr_data.core.addresses import is_web_address, page_key, site_of, without_query
from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.files import digest
from vmmr_data.core.statements import Statement
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.reading import DetailPage

_LOOK_AGAIN_AFTER = timedelta(days=7)


class Found(StrEnum):
    CAR = "car"
    NO_PHOTOS = "no_photos"
    LIST = "list"
    NOTHING = "nothing"


class Visit(NamedTuple):
    found: Found
    origin: str | None = None
    """The listing's own address."""
    statement: Statement | None = None


class Ledger:
    def __init__(self, catalog: Catalog, options: CrawlOptions) -> None:
        self._catalog = catalog
        self._oldest = (datetime.now(UTC) - _LOOK_AGAIN_AFTER).isoformat(timespec="seconds")
        profile = options.profile and Path(options.profile)
        rules = profile.read_bytes() if profile and profile.is_file() else profile
        self._reader = digest(rules, options.spider, options.render)
        gone = catalog.column("SELECT address FROM forgotten")
        self._forgotten = {page_key(address) for address in gone if is_web_address(address)}

    def is_forgotten(self, url: str) -> bool:
        """Whether the page, or its whole site, was removed for good."""
        return bool(self._forgotten) and not self._forgotten.isdisjoint(
            map(page_key, (url, site_of(url)))
        )

    def recall(self, *keys: str) -> Visit | None:
        """A car is known for good. Any other finding lapses with time or with another reader."""
        for key in keys:
            row = self._catalog.execute(
                """SELECT found, origin, statement FROM visits WHERE key = ?
                   AND (found = 'car' OR reader = ? AND visited_at > ?)""",
                (key, self._reader, self._oldest),
            ).fetchone()
            if row:
                return Visit(Found(row[0]), row[1], row[2] and Statement(**json.loads(row[2])))
        return None

    def record(self, source: str, keys: list[str], visit: Visit) -> None:
        statement = visit.statement and json.dumps(asdict(visit.statement))
        self._catalog.executemany(
            "INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (key, source, visit.found, visit.origin, statement, self._reader, now())
                for key in keys
            ),
        )


def link_keys(url: str) -> list[str]:
    """The keys under which the ledger may know this link."""
    return [page_key(url), _any_query(url)]


def advert_keys(url: str, page: DetailPage) -> list[str]:
    """The keys of the advert served at `url`, which also match it under unknown tracking."""
    content = digest(page.title, page.vin, page.listing_id, *page.photos)
    keys = [page_key(url), f"{page_key(without_query(url))} {content}"]
    return [*keys, _any_query(url)] if path_names_car(url, page) else keys


def path_names_car(url: str, page: DetailPage) -> bool:
    """Whether the path holds the car's VIN or number, so that no query can make it another."""
    parts = urlsplit(url.lower())
    return any(
        len(name) > 4
        and re.search(r"\d", name)
        and name.lower() not in parts.query
        and re.search(rf"(?<![a-z\d]){re.escape(name.lower())}(?![a-z\d])", parts.path)
        for name in (page.vin or "", page.listing_id or "")
    )


def _any_query(url: str) -> str:
    return f"{page_key(without_query(url))} *"
