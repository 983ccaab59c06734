"""Tries the links that may be adverts, in order, and gives up on kinds that never are."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scrapy.http import Response

from vmmr_data.core.addresses import page_key
from vmmr_data.core.progress import counted, log
from vmmr_data.spiders.adverts import Adverts
from vmmr_data.spiders.failures import FetchError, Gone, needs_scripts
from vmmr_data.spiders.ledger import Found, Visit
from vmmr_data.spiders.reading import DetailPage, ListPage
from vmmr_data.spiders.sitemaps import shape
from vmmr_data.spiders.spider import DealerSpider
from vmmr_data.spiders.tasks import started

_AT_ONCE = 4
_MISSES_A_SHAPE = 12
_SUSPICIOUS_BLANKS = 3
_PAGES_WITHOUT_A_NEW_CAR = 100


class Lead(NamedTuple):
    """A link that is a list. `page` is what it holds, if this run has read it."""

    url: str
    page: ListPage | None = None


class Links:
    """The links met from one start address."""

    def __init__(self, spider: DealerSpider, adverts: Adverts, source: str) -> None:
        self._spider = spider
        self._adverts = adverts
        self._source = source
        self._cars: Counter[object] = Counter()
        self._misses: Counter[object] = Counter()
        self._blanks: list[str] = []
        self._seen: set[str] = set()
        self._met: set[str] = set()
        self._barren = 0
        self.saw_scripts = False
        self.last_failure: tuple[str, FetchError] | None = None

    @property
    def cars(self) -> int:
        return self._cars.total()

    @property
    def is_barren(self) -> bool:
        """Whether links have long stopped leading to other cars, as endless filters do."""
        return self._barren >= _PAGES_WITHOUT_A_NEW_CAR

    def note_page(self) -> None:
        self._barren += 1

    def _note_car(self, link: str, origin: str) -> None:
        self._cars[shape(link)] += 1
        if origin not in self._met:
            self._met.add(origin)
            self._barren = 0

    def start_afresh(self) -> None:
        self._barren = 0

    async def try_all(self, urls: Sequence[str], hints: Mapping[str, str]) -> list[Lead]:
        """Take the adverts among `urls`, and return the links that were lists."""
        leads: list[Lead] = []
        position = 0
        while position < len(urls) and self._adverts.room > 0 and not self.is_barren:
            batch = urls[position : position + int(min(_AT_ONCE, self._adverts.room))]
            position += len(batch)
            batch = [url for url in batch if self._is_worth_trying(url)]
            async with started(self._look(url, hints.get(url)) for url in batch) as answers:
                for url, answer in zip(batch, answers, strict=True):
                    self.note_page()
                    try:
                        if lead := await self._take(url, await answer):
                            leads.append(lead)
                    except FetchError as error:
                        self.fail(url, error)
                        if isinstance(error, Gone):
                            self._misses[shape(url)] += 1
                            self._record(url, Found.NOTHING)
        return leads

    def _is_worth_trying(self, url: str) -> bool:
        key, kind = page_key(url), shape(url)
        if key in self._seen or (self._misses[kind] >= _MISSES_A_SHAPE and not self._cars[kind]):
            return False
        self._seen.add(key)
        return True

    async def _look(self, url: str, hint: str | None) -> Visit | Response:
        return self._adverts.known(url, hint) or await self._spider.fetch_page(url)

    async def _take(self, url: str, answer: Visit | Response) -> Lead | None:
        if isinstance(answer, Visit):
            self._adverts.count(answer)
            if answer.origin:
                self._note_car(url, answer.origin)
            elif answer.found is Found.NOTHING:
                self._misses[shape(url)] += 1
            return Lead(url) if answer.found is Found.LIST else None
        page = self._spider.understand(answer)
        if isinstance(page, DetailPage):
            await self.take_advert(url, answer.url, page)
            return None
        # A sold car redirects to a list, which is no invitation to crawl that list.
        is_list = bool(page.listings) and page_key(answer.url) == page_key(url)
        self.saw_scripts |= not page.listings and needs_scripts(answer)
        self._spider.hosts[url].succeeded("page")
        if is_list:
            self._record(url, Found.LIST)
            return Lead(answer.url, page)
        self._misses[shape(url)] += 1
        if self._cars[shape(url)]:
            self._blanks.append(url)
        else:
            self._record(url, Found.NOTHING)
        return None

    async def take_advert(self, link: str, served_at: str, page: DetailPage) -> None:
        self._spider.hosts[link].succeeded("page")
        self._record_blanks()
        self._note_car(link, await self._adverts.take(self._source, link, served_at, page))

    def fail(self, url: str, error: FetchError) -> None:
        self._adverts.summary.failed_pages += 1
        self._adverts.summary.note_failure(url, str(error))
        self._spider.hosts[url].failed("page", url, error)
        self.last_failure = url, error

    def finish(self) -> None:
        """Adverts that stayed blank to the end may be a silent block, so they stay unrecorded."""
        if self.is_barren and self.cars:
            log.warning("left %s after %d links without a new car", self._source, self._barren)
        if len(self._blanks) < _SUSPICIOUS_BLANKS:
            self._record_blanks()
        else:
            log.warning(
                "the last %s of %s showed no car; if the site has blocked the crawler, a later "
                "run will fetch them",
                counted(len(self._blanks), "advert"),
                self._source,
            )

    def _record_blanks(self) -> None:
        while self._blanks:
            self._record(self._blanks.pop(), Found.NOTHING)

    def _record(self, url: str, found: Found) -> None:
        earlier = self._adverts.ledger.recall(page_key(url))
        if not (earlier and earlier.found is Found.CAR):
            self._adverts.ledger.record(self._source, [page_key(url)], Visit(found))
