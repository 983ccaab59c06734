"""Runs a page's scripts in Chromium, through scrapy-playwright.

The browser can resolve no host. Whatever a page asks for is fetched by Scrapy and handed over,
so robots.txt, the pacing, the size limits and the guard hold for scripts too.
"""

import asyncio
import os
import shutil
from contextlib import suppress
from time import monotonic
from typing import Any

from scrapy import Request
from scrapy.http import Response

from vmmr_data.core.addresses import is_web_address
from vmmr_data.core.errors import VmmrError
from vmmr_data.spiders.failures import FetchError
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.spider import LARGEST_PAGE, DealerSpider

try:
    from playwright.async_api import Error as BrowserError
    from playwright.async_api import Page, Route
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
    from scrapy_playwright.page import PageMethod
except ImportError as error:
    raise VmmrError("--render needs the `render` extra: pip install scrapy-playwright") from error

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_CUT_OFF = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_FETCHED_KINDS = ("script", "xhr", "fetch")
_OWN_HEADERS = ("user-agent", "cookie", "host", "accept-encoding", "content-length")
_MOST_REQUESTS = 200  # of one page
_MOST_SCROLLS = 50
_QUIET_SECONDS = 0.5
_LONGEST_RENDER = 180
_SCRIPTS_KEPT = 200


def browser_settings(options: CrawlOptions) -> dict[str, Any]:
    found = map(shutil.which, [options.browser] if options.browser else _BROWSERS)
    if not (browser := next(filter(None, found), None)):
        place = f"at {options.browser}" if options.browser else "on PATH"
        raise VmmrError(f"no Chromium {place}; install it, or name it with --browser")
    return {
        "DOWNLOAD_HANDLERS_BY_NAME": {"browser": ScrapyPlaywrightDownloadHandler},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {
            "executable_path": browser,
            "args": _CUT_OFF,
            # Playwright turns the sandbox off unless told; Chromium will not use it as root.
            "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        },
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": _LONGEST_RENDER * 1000,
    }


async def render(spider: DealerSpider, document: Response) -> Response:
    """The page as its scripts leave it."""
    tab = _Tab(spider, document)
    meta = {
        "download_handler": "browser",
        "download_slot": "browser",  # it waits on other downloads, so it must not hold their slot
        "dont_redirect": True,
        "playwright": True,
        "playwright_context_kwargs": {
            "service_workers": "block",
            "accept_downloads": False,
            "user_agent": spider.settings["USER_AGENT"],
        },
        "playwright_page_init_callback": tab.connect,
        "playwright_page_methods": [PageMethod(tab.let_load)],
    }
    try:
        async with asyncio.timeout(_LONGEST_RENDER):
            page = await spider.crawler.engine.download_async(Request(document.url, meta=meta))
    except TimeoutError:
        await tab.close()
        raise FetchError("its scripts did not finish in time") from None
    except BrowserError as error:
        raise FetchError(f"the browser failed: {error.message.splitlines()[0]}") from None
    return page if is_web_address(page.url) else document


class _Tab:
    def __init__(self, spider: DealerSpider, document: Response) -> None:
        self._spider = spider
        self._document: Response | None = document
        self._page: Page | None = None
        self._requests = self._pending = 0
        self._active_at = monotonic()

    async def connect(self, page: Page, _: Request) -> None:
        self._page = page
        await page.route("**", self._answer)

    async def close(self) -> None:
        if self._page:
            await self._page.close()

    async def let_load(self, page: Page) -> None:
        """Wait until requests cease, and scroll for as long as that brings more."""
        self._active_at = monotonic()
        for _ in range(_MOST_SCROLLS):
            requests = self._requests
            await page.evaluate("window.scrollTo(0, document.documentElement.scrollHeight)")
            while self._pending or monotonic() - self._active_at < _QUIET_SECONDS:
                await asyncio.sleep(0.05)
            if self._requests == requests and await page.evaluate(
                "scrollY + innerHeight + 2 >= document.documentElement.scrollHeight"
            ):
                return
            self._active_at = monotonic()

    async def _answer(self, route: Route) -> None:
        self._pending += 1
        try:
            with suppress(BrowserError):  # the page may have closed meanwhile
                if response := await self._response(route):
                    headers = dict(response.headers.to_tuple_list())
                    await route.fulfill(status=response.status, headers=headers, body=response.body)
                else:
                    await route.abort("aborted")
        finally:
            self._pending -= 1

    async def _response(self, route: Route) -> Response | None:
        asked = route.request
        if asked.is_navigation_request() and self._document:
            document, self._document = self._document, None
            return document
        if asked.resource_type not in _FETCHED_KINDS or self._requests >= _MOST_REQUESTS:
            return None
        scripts = self._spider.scripts
        if asked.url in scripts:
            return scripts[asked.url]
        self._requests += 1
        headers = {name: text for name, text in asked.headers.items() if name not in _OWN_HEADERS}
        try:
            request = Request(
                asked.url, method=asked.method, headers=headers, body=asked.post_data_buffer
            )
            response = await self._spider.fetch(request, LARGEST_PAGE)
        except (FetchError, ValueError):
            return None
        finally:
            self._active_at = monotonic()
        if asked.resource_type == "script" and len(scripts) < _SCRIPTS_KEPT:
            scripts[asked.url] = response
        return response
