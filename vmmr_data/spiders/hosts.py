"""How fast each host is asked, and when it is left alone."""

import asyncio
from collections.abc import Iterable
from time import monotonic
from typing import TYPE_CHECKING, Literal, cast

from scrapy import Request
from scrapy.crawler import Crawler

from vmmr_data.core.addresses import host_of, is_loopback, site_of
from vmmr_data.spiders.failures import Blocked, FetchError, HostClosed, Transient
from vmmr_data.spiders.options import POLITE_DELAY

if TYPE_CHECKING:
    from vmmr_data.spiders.spider import DealerSpider

_IN_FLIGHT = 2  # requests on average, as Scrapy's AutoThrottle aims for
_PROMPT_ANSWER = 0.1  # seconds; below this the time is as much ours as the server's
_LONGEST_GAP = 60.0
_FAILURES_IN_A_ROW = 8

Kind = Literal["page", "photo"]


class Host:
    """Scrapy's AutoThrottle has one floor for all hosts and cannot pause one, so this paces."""

    def __init__(self, delay: float, follows_latency: bool) -> None:
        self.delay = delay
        self._follows_latency = follows_latency
        self.has_answered = False
        self.closed_by: str | None = None
        self._latency = self._restraint = 0.0
        self._last_start = self._paused_until = -float("inf")
        self._turn = asyncio.Lock()
        self._failed: dict[Kind, set[str]] = {"page": set(), "photo": set()}

    async def wait_for_turn(self, request: Request) -> None:
        async with self._turn:
            while not self.closed_by and (wait := self._next_start() - monotonic()) > 0:
                await asyncio.sleep(min(wait, 1))
            if self.closed_by:
                raise HostClosed(self.closed_by)
            request.meta["sent_at"] = self._last_start = monotonic()

    def _next_start(self) -> float:
        throttle = self._latency / _IN_FLIGHT if self._latency > _PROMPT_ANSWER else 0
        gap = max(self.delay, min(max(throttle, self._restraint), _LONGEST_GAP))
        return max(self._last_start + gap, self._paused_until)

    def heard_from(self, request: Request) -> None:
        """Slow down at once when answers do, and speed up again by degrees."""
        self.has_answered = True
        self._restraint *= 0.97
        if self._follows_latency:
            self._latency = max(monotonic() - request.meta["sent_at"], 0.8 * self._latency)

    def pause(self, seconds: float) -> None:
        """Rest an overloaded host, and go on at half the pace."""
        if monotonic() >= self._paused_until:  # refusals of one burst count once
            self._restraint = min(2 * max(self.delay, self._restraint, 0.02), _LONGEST_GAP)
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def succeeded(self, kind: Kind) -> None:
        self._failed[kind].clear()

    def failed(self, kind: Kind, subject: str, error: FetchError) -> None:
        """`subject` is a page or a listing, so that one broken gallery counts once."""
        if isinstance(error, Transient | Blocked):
            self._failed[kind].add(subject)
        if len(self._failed[kind]) >= _FAILURES_IN_A_ROW:
            self.closed_by = self.closed_by or str(error)


class Hosts(dict[str, Host]):
    """The hosts of one crawl, looked up by any address on them."""

    def __init__(self, named: Iterable[str], delay: float | None) -> None:
        self.named = set(named)
        self._delay = delay

    def __getitem__(self, url: str) -> Host:
        return super().__getitem__(site_of(url))

    def __missing__(self, site: str) -> Host:
        default = 0 if is_loopback(host_of(site)) else POLITE_DELAY
        delay = default if self._delay is None else self._delay
        return self.setdefault(site, Host(delay, follows_latency=self._delay != 0))


def hosts_of(crawler: Crawler) -> Hosts:
    return cast("DealerSpider", crawler.spider).hosts
