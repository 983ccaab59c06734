"""From a start address to every advert: list pages, pagination, leads and sitemaps."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from scrapy.http import Response

from vmmr_data.core.addresses import is_web_address, page_key, same_site, without_tracking
from vmmr_data.core.executor import batched
from vmmr_data.core.progress import log
from vmmr_data.spiders.adverts import Adverts
from vmmr_data.spiders.failures import FetchError, Gone, Refused, needs_scripts
from vmmr_data.spiders.links import Lead, Links
from vmmr_data.spiders.reading import DetailPage, ListPage
from vmmr_data.spiders.sitemaps import read_sitemap, sitemap_pages
from vmmr_data.spiders.spider import LARGEST_FILE, DealerSpider

_DEEPEST_LEAD = 3  # home page, stock, make, model
_LEADS_A_PAGE = 5
_IDLE_PAGES_IN_A_ROW = 3
_SITEMAP_BATCH = 24


class Walk:
    def __init__(self, spider: DealerSpider, adverts: Adverts, source: str, start: str) -> None:
        self._spider = spider
        self._adverts = adverts
        self._options = spider.options
        self._start = self._home = start
        self._links = Links(spider, adverts, source)
        self._read: set[str] = set()
        self._is_paginated = False
        self._cut_short: str | None = None

    async def run(self) -> str | None:
        """Collect the listings. Returns what went wrong, if it gave nothing or was cut short."""
        known = self._adverts.known(self._start)
        if known and known.origin:
            self._adverts.count(known)
            return None
        try:
            response = await self._spider.fetch_page(self._start, LARGEST_FILE)
            self._home = response.url
            if read_sitemap(response.body) is None:
                await self._start_from_page(response)
            else:
                await self._read_sitemaps(response)
        except FetchError as error:
            return f"{self._start}: {error}"
        self._links.finish()
        return self._cut_short or (None if self._links.cars else self._why_no_cars())

    async def _start_from_page(self, response: Response) -> None:
        page = self._spider.understand(response)
        if isinstance(page, DetailPage):
            await self._links.take_advert(self._start, response.url, page)
            return
        if page.listings and page_key(response.url) != page_key(self._start):
            log.info("%s redirects to the list %s", self._start, response.url)
        self._links.saw_scripts |= not page.listings and needs_scripts(response)
        await self._follow(Lead(response.url, page), depth=0)
        # A home page shows a few featured cars, and is seldom the whole stock.
        is_shop_window = urlsplit(self._start).path == "/" and not urlsplit(self._start).query
        is_shop_window &= not self._is_paginated
        if is_shop_window and self._links.cars:
            await self._follow_leads(page, depth=1)
        is_needed = not self._links.cars or (is_shop_window and not self._is_paginated)
        if self._options.sitemap or (self._options.sitemap is None and is_needed):
            await self._read_sitemaps()

    async def _follow(self, lead: Lead, depth: int) -> None:
        """Read a list through all its pages."""
        idle = 0
        listed: set[str] = set()
        while idle < _IDLE_PAGES_IN_A_ROW and (page := await self._open(lead)):
            cars, links = self._links.cars, _cleaned(page.listings)
            hints = {without_tracking(u): t for u, t in page.hints.items() if is_web_address(u)}
            lists = await self._links.try_all(links, hints)
            if self._links.cars == cars and depth < _DEEPEST_LEAD:
                await self._follow_all(lists, depth + 1)
                if not self._links.cars:
                    await self._follow_leads(page, depth + 1)
            idle = idle + 1 if listed.issuperset(links) else 0
            listed.update(links)
            if not (following := _cleaned([page.next_page or ""])):
                return
            self._is_paginated |= bool(page.listings)
            lead = Lead(following[0])

    async def _follow_leads(self, page: ListPage, depth: int) -> None:
        await self._follow_all(map(Lead, _cleaned(page.leads[:_LEADS_A_PAGE])), depth)

    async def _follow_all(self, leads: Iterable[Lead], depth: int) -> None:
        for lead in leads:
            await self._follow(lead, depth)

    async def _open(self, lead: Lead) -> ListPage | None:
        """The list at `lead`, unless it was read before, lies off the site or is over a limit."""
        key = page_key(lead.url)
        if key in self._read or not same_site(lead.url, self._home) or self._is_over():
            return None
        self._read.add(key)
        page: ListPage | DetailPage | None = lead.page
        try:
            if page is None:
                if (known := self._adverts.known(lead.url)) and known.origin:
                    await self._links.try_all([lead.url], {})
                    return None
                response = await self._spider.fetch_page(lead.url)
                page = self._spider.understand(response)
                self._links.note_page()
                if isinstance(page, DetailPage):
                    await self._links.take_advert(lead.url, response.url, page)
        except Gone:
            self._links.note_page()  # many sites end their pagination with a 404
        except FetchError as error:
            self._links.fail(lead.url, error)
            if not isinstance(error, Refused) and self._is_paginated:
                self._cut_short = self._cut_short or f"{lead.url}: {error}"
        if not isinstance(page, ListPage):
            return None
        self._adverts.summary.list_pages += 1
        if len(self._read) == self._options.max_pages and page.next_page:
            log.warning("%s has more list pages than --max-pages allows", self._start)
        return page

    def _is_over(self) -> bool:
        return (
            self._adverts.room <= 0
            or self._links.is_barren
            or len(self._read) >= self._options.max_pages
            or self._spider.hosts[self._home].closed_by is not None
        )

    async def _read_sitemaps(self, first: Response | None = None) -> None:
        self._links.start_afresh()
        if self._is_over():
            return
        async for pages in sitemap_pages(self._spider, self._home, first):
            if isinstance(pages, tuple):
                self._links.fail(*pages)
                continue
            for batch in batched(pages, _SITEMAP_BATCH):
                cars = self._links.cars
                lists = await self._links.try_all(_cleaned(batch), {})
                if self._links.cars == cars:
                    await self._follow_all(lists, _DEEPEST_LEAD)
                if self._is_over():
                    break
            self._links.start_afresh()
            if self._is_over():
                return

    def _why_no_cars(self) -> str:
        reason = "`vmmr-data inspect` shows what is read on a page, and --profile can help"
        if self._links.last_failure:
            reason = "{} failed: {}".format(*self._links.last_failure)
        elif self._links.saw_scripts and not self._options.render:
            reason = "the pages seem to need JavaScript; try --render"
        elif not self._options.profile:
            reason = f"the site may be blocking the crawler. Otherwise {reason}"
        return f"no cars found at {self._start}: {reason}"


def _cleaned(urls: Iterable[str]) -> list[str]:
    return [without_tracking(url) for url in urls if is_web_address(url)]
