"""The Scrapy spider, with the hooks that a subclass for a stubborn site overrides."""

import importlib
import runpy
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import HtmlResponse, Response, TextResponse

from vmmr_data.core.addresses import is_web_address
from vmmr_data.core.errors import UsageError
from vmmr_data.core.names import Names
from vmmr_data.spiders.failures import FetchError, Gone, Refused, barrier, status_error, why_ignored
from vmmr_data.spiders.hosts import Hosts
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.reading import DetailPage, ListPage, load_profile, read_page

LARGEST_PAGE = 16 * 2**20
LARGEST_FILE = 64 * 2**20  # a photo, or a sitemap, which its protocol limits to 50 MB
MOST_TAGS = 500_000  # of a page; each takes a hundred times its bytes in memory

Page = DetailPage | ListPage


class DealerSpider(Spider):
    """Subclasses override `read`, `page_request` or `photo_request`, or set `custom_settings`."""

    name = "dealer"
    hosts: Hosts
    job: Callable[[], Awaitable[None]]

    def __init__(self, options: CrawlOptions, names: Names, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.options = options
        self.names = names
        self.scripts: dict[str, Response] = {}  # what rendered pages share is fetched once
        self.profile = load_profile(Path(options.profile)) if options.profile else None

    def read(self, response: TextResponse) -> Page:
        return read_page(response.text, response.url, self.names, self.profile)

    def page_request(self, url: str) -> Request:
        return Request(url)

    def photo_request(self, url: str, listing: str) -> Request:
        """`listing` is the advert's address, or a table's name for it."""
        headers = {"Accept": "image/jpeg,image/png,image/*;q=0.8,*/*;q=0.5"}
        if is_web_address(listing):
            headers["Referer"] = listing
        return Request(url, headers=headers)

    async def start(self) -> AsyncIterator[Any]:
        """The job awaits its requests one by one, which keeps its order and its memory fixed."""
        await self.job()
        return
        yield

    async def fetch(self, request: Request, limit: int = LARGEST_FILE) -> Response:
        """A good response, or FetchError."""
        request.meta["download_maxsize"] = limit
        try:
            response = await self.crawler.engine.download_async(request)
        except IgnoreRequest as error:
            raise Gone(why_ignored(error)) from None
        except DecompressionError:
            raise FetchError("its compression is damaged") from None
        except ValueError:
            raise Refused("it redirects to something that is not an address") from None
        if failure := status_error(response):
            raise failure
        return response

    async def fetch_page(self, url: str, limit: int = LARGEST_PAGE) -> Response:
        response = await self.fetch(self.page_request(url), limit)
        if self.options.render and isinstance(response, HtmlResponse):
            from vmmr_data.spiders.rendering import render

            return await render(self, response)
        return response

    def understand(self, response: Response) -> Page:
        """What the page holds. Raises Blocked where a captcha or login stands in its place."""
        if not isinstance(response, TextResponse):
            raise Gone("not a web page")
        if len(response.body) > LARGEST_PAGE:
            raise Gone(f"larger than {LARGEST_PAGE // 2**20} MB")
        if response.body.count(b"<") > MOST_TAGS:
            raise Gone(f"more than {MOST_TAGS:,} tags")
        try:
            page = self.read(response)
        except Exception as error:  # one odd page must not end a crawl that is left alone
            raise FetchError(f"reading it failed ({type(error).__name__}: {error})") from error
        if isinstance(page, DetailPage) or page.listings:
            return page
        if block := barrier(response, leads_on=bool(page.leads)):
            raise block
        return page


def load_spider(name: str | None) -> type[DealerSpider]:
    """The class that `file.py:Class` or `module:Class` names."""
    if name is None:
        return DealerSpider
    place, _, class_name = name.rpartition(":")
    if not place:
        raise UsageError(f"--spider takes file.py:Class or module:Class, not '{name}'")
    try:
        is_file = place.endswith(".py")
        members = runpy.run_path(place) if is_file else vars(importlib.import_module(place))
    except Exception as error:  # the user's own code may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"cannot load the spider {place} ({cause})") from error
    found = members.get(class_name)
    if not (isinstance(found, type) and issubclass(found, DealerSpider)):
        raise UsageError(f"{place} has no subclass of DealerSpider named '{class_name}'")
    return found
