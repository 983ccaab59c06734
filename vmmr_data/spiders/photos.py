"""Fetches the photos that the catalog's `downloads` table lists, and stores their bytes."""

import asyncio
from collections.abc import Awaitable
from time import monotonic
from typing import NamedTuple

from scrapy.http import HtmlResponse

from vmmr_data.core.addresses import is_web_address
from vmmr_data.core.images import file_suffix
from vmmr_data.core.intake import Intake, Listing, StoredPhoto, read_facts
from vmmr_data.core.progress import Bar
from vmmr_data.spiders.failures import FetchError, Gone, HostClosed, barrier
from vmmr_data.spiders.spider import DealerSpider
from vmmr_data.spiders.summary import CrawlSummary
from vmmr_data.spiders.tasks import run_together

_WORKERS = 16
_QUEUED = 2000  # enough for the bar to know a dealer's total early, and for memory to stay flat
_SECONDS_A_COMMIT = 0.25


class _Download(NamedTuple):
    listing: Listing
    url: str
    facts: str | None
    failed_before: bool


class PhotoQueue:
    def __init__(
        self, spider: DealerSpider, intake: Intake, summary: CrawlSummary, bar: Bar
    ) -> None:
        self._spider = spider
        self._intake = intake
        self._summary = summary
        self._bar = bar
        self._queue: asyncio.Queue[_Download] = asyncio.Queue(_QUEUED)
        self._unrecorded: list[StoredPhoto] = []
        self._added: set[str] = set()
        self._done = self._total = 0
        self._committed_at = monotonic()

    async def work_during(self, feeding: Awaitable[None]) -> None:
        """Fetch what `feeding` adds, until it has ended and the queue is empty."""

        async def feed() -> None:
            await feeding
            await self._queue.join()

        try:
            await run_together(feed(), *(self._work() for _ in range(_WORKERS)))
        finally:
            self._commit()

    async def add(self, listing_id: str, counted: bool = False) -> None:
        self._added.add(listing_id)
        listing = self._intake.listing(listing_id)
        rows = self._intake.catalog.execute(
            """SELECT url, facts, failure IS NOT NULL FROM downloads
               WHERE listing = ? AND (NOT final OR ?)""",
            (listing_id, self._spider.options.refresh),
        ).fetchall()
        self._total += 0 if counted else len(rows)
        for row in rows:
            await self._queue.put(_Download(listing, *row))

    async def add_backlog(self, source: str) -> None:
        """Queue what an import listed or an earlier run left, with past failures last."""
        rows = self._intake.catalog.execute(
            """SELECT listing, count(*) FROM downloads JOIN listings ON listing = id
               WHERE source = ? AND (NOT final OR ?)
               GROUP BY listing ORDER BY count(failure) > 0""",
            (source, self._spider.options.refresh),
        )
        backlog = {listing: size for listing, size in rows if listing not in self._added}
        self._total += sum(backlog.values())
        for listing in backlog:
            await self.add(listing, counted=True)

    async def _work(self) -> None:
        while True:
            download = await self._queue.get()
            try:
                await self._fetch(download)
            except FetchError as error:
                self._fail(download, error)
            if monotonic() - self._committed_at > _SECONDS_A_COMMIT or self._queue.empty():
                self._commit()
            self._done += 1
            self._bar.update(self._done, self._total)
            self._queue.task_done()

    async def _fetch(self, download: _Download) -> None:
        listing, url = download.listing, download.url
        if not is_web_address(url):
            raise Gone("not a plain http or https address")
        response = await self._spider.fetch(self._spider.photo_request(url, listing.origin))
        if isinstance(response, HtmlResponse) and file_suffix(response.body) == ".bin":
            raise barrier(response) or Gone("a web page, not a photo")
        self._spider.hosts[url].succeeded("photo")
        stored = self._intake.restore(listing, url, response.body) or self._intake.store(
            listing, url, response.body, read_facts(download.facts)
        )
        self._unrecorded.append(stored)
        self._summary.photos += 1
        self._summary.size += stored.size

    def _fail(self, download: _Download, error: FetchError) -> None:
        self._summary.failed_photos += 1
        self._summary.note_failure(download.url, str(error))
        # Photos that failed before must not close the host to the others in every run.
        if not download.failed_before and is_web_address(download.url):
            self._spider.hosts[download.url].failed("photo", download.listing.id, error)
        if not isinstance(error, HostClosed):
            self._intake.catalog.execute(
                "UPDATE downloads SET failure = ?, final = ? WHERE listing = ? AND url = ?",
                (str(error), isinstance(error, Gone), download.listing.id, download.url),
            )

    def _commit(self) -> None:
        photos, self._unrecorded = self._unrecorded, []
        if photos:
            self._intake.record(photos)
        self._committed_at = monotonic()
