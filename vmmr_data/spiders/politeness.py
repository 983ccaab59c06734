"""Downloader middlewares: robots.txt, pacing, and backing off."""

import asyncio
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from vmmr_data.core.addresses import is_web_address, site_of
from vmmr_data.core.progress import log
from vmmr_data.spiders.failures import (
    ENDLESS_REDIRECTS,
    FetchError,
    Gone,
    Refused,
    Transient,
    barrier,
    is_transient,
    status_error,
    why_ignored,
)
from vmmr_data.spiders.hosts import hosts_of
from vmmr_data.spiders.spider import LARGEST_PAGE

PRODUCT = "vmmr-data"

_RETRIES = 3
_RETRIES_WHEN_TOLD_TO_WAIT = 6
_LONGEST_WAIT = 900
_WAIT_WORTH_A_WORD = 5


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.hosts = hosts_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class Robots(_Middleware):
    """As RFC 9309 asks, and unlike Scrapy's own, it stops where robots.txt is out of reach."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules: dict[str, asyncio.Task[Protego | FetchError]] = {}

    async def process_request(self, request: Request) -> None:
        if not is_web_address(request.url):
            raise Refused("not a plain http or https address")
        if request.meta.get("is_robotstxt_request"):
            return
        if not (await self.rules(request.url)).can_fetch(request.url, PRODUCT):
            raise Refused("forbidden by robots.txt")

    async def rules(self, url: str) -> Protego:
        site = site_of(url)
        if site not in self._rules:
            self._rules[site] = asyncio.create_task(self._fetch(site))
        rules = await asyncio.shield(self._rules[site])
        if isinstance(rules, FetchError):
            raise type(rules)(*rules.args)
        return rules

    async def _fetch(self, site: str) -> Protego | FetchError:
        meta = {"is_robotstxt_request": True, "download_maxsize": LARGEST_PAGE}
        try:
            response = await self.crawler.engine.download_async(
                Request(f"{site}/robots.txt", meta=meta)
            )
        except IgnoreRequest as error:
            if (cause := why_ignored(error)) == ENDLESS_REDIRECTS:  # to the RFC, that is no file
                return Protego.parse("")
            return FetchError(f"its robots.txt cannot be read: {cause}")
        except Gone as error:
            return FetchError(f"its robots.txt cannot be read: {error}")
        except FetchError as error:
            return error
        if is_transient(response.status):
            return FetchError(f"its robots.txt cannot be read: {status_error(response)}")
        text = "" if status_error(response) else response.body.decode("utf-8-sig", "replace")
        rules, host = Protego.parse(text), self.hosts[site]
        if (delay := rules.crawl_delay(PRODUCT) or 0) > _LONGEST_WAIT:
            return Refused(f"its robots.txt asks for {delay:g} s between requests")
        if delay > host.delay:
            log.info("%s asks for %g s between requests", site, delay)
            host.delay = delay
        return rules


class Pacing(_Middleware):
    async def process_request(self, request: Request) -> None:
        await self.hosts[request.url].wait_for_turn(request)


class BackOff(_Middleware):
    """Tries again after waits that double. A host that says it is overloaded rests as a whole."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not is_transient(response.status) or (response.status == 503 and barrier(response)):
            return response
        host, asked = self.hosts[request.url], _retry_after(response)
        if asked > _LONGEST_WAIT:
            host.closed_by = f"{status_error(response)}; it asks to wait {asked / 60:,.0f} minutes"
            raise FetchError(host.closed_by)
        wait = max(asked, self._wait(request))
        if asked or response.status in (429, 503):
            host.pause(wait)
        if asked >= _WAIT_WORTH_A_WORD:
            log.info("%s asks to wait %.0f s", site_of(request.url), asked)
        retries = _RETRIES_WHEN_TOLD_TO_WAIT if asked else _RETRIES
        return await self._again(request, wait, retries) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, Transient):
            return None
        return await self._again(request, self._wait(request), _RETRIES)

    def _wait(self, request: Request) -> float:
        first = min(max(4 * self.hosts[request.url].delay, 0.25), 30)
        return float(first * 2 ** min(request.meta.get("retry_times", 0), _RETRIES))

    async def _again(self, request: Request, wait: float, retries: int) -> Request | None:
        attempts = request.meta.get("retry_times", 0) + 1
        if attempts > retries:
            return None
        await asyncio.sleep(wait)
        return request.replace(meta={**request.meta, "retry_times": attempts})


def _retry_after(response: Response) -> float:
    """The header in seconds. A date is measured on the server's own clock where it gives that."""
    text, sent = (
        (response.headers.get(name) or b"").decode("latin-1") for name in ("Retry-After", "Date")
    )
    with suppress(ValueError):
        return max(0.0, float(text))
    with suppress(ValueError, OverflowError):
        if until := parsedate_tz(text):
            now = parsedate_tz(sent)
            return max(0.0, mktime_tz(until) - (mktime_tz(now) if now else time.time()))
    return 0.0
