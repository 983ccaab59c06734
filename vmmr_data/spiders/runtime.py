"""Runs Scrapy on a thread of this process.

So a crawl can follow another, or start where an event loop already runs, and it ends with the
process however that ends.
"""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future, wait
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.utils.reactor import is_reactor_installed

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.spiders.download import GuardedHandler
from vmmr_data.spiders.hosts import Hosts
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.politeness import PRODUCT, BackOff, Pacing, Robots
from vmmr_data.spiders.spider import DealerSpider, load_spider

Result = TypeVar("Result")

_SECONDS_TO_STOP = 5

# Without a handler of their own, Python would print these loggers' warnings.
for _name in ("scrapy", "scrapy-playwright", "protego"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def scrapy_settings(options: CrawlOptions) -> dict[str, Any]:
    built_in = "scrapy.downloadermiddlewares."
    return {
        "USER_AGENT": _user_agent(options.contact),
        # Each `_BASE` lists all that runs: no telnet console, remote control or file: handler,
        # and no cookie middleware, which downloads the public suffix list.
        "EXTENSIONS_BASE": {},
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.referer.RefererMiddleware": 700},
        "DOWNLOAD_HANDLERS": {"http": GuardedHandler, "https": GuardedHandler}
        | dict.fromkeys(("data", "file", "s3", "ftp", "ftps")),
        "DOWNLOADER_MIDDLEWARES_BASE": {
            Robots: 100,
            built_in + "defaultheaders.DefaultHeadersMiddleware": 400,
            built_in + "useragent.UserAgentMiddleware": 500,
            BackOff: 550,
            built_in + "redirect.MetaRefreshMiddleware": 580,
            built_in + "httpcompression.HttpCompressionMiddleware": 590,
            built_in + "redirect.RedirectMiddleware": 600,
            Pacing: 900,
        },
        "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
        "REDIRECT_MAX_TIMES": 10,
        "METAREFRESH_MAXDELAY": 10,
        # The job bounds its own requests. One that waited here would undo the pacing.
        "CONCURRENT_REQUESTS_PER_DOMAIN": 256,
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
        "LOG_VERSIONS": [],
    }


def _user_agent(contact: str | None) -> str:
    try:
        name = f"{PRODUCT}/{version(PRODUCT)}"
    except PackageNotFoundError:  # run from a checkout
        name = PRODUCT
    return f"{name} (collects vehicle photos for a dataset{f'; {contact}' if contact else ''})"


def run_spider(
    job: Callable[[DealerSpider], Awaitable[Result]],
    options: CrawlOptions,
    names: Names,
    start_hosts: Iterable[str],
) -> Result:
    """Run `job` inside an open spider. Ctrl-C lets it record what it has, then raises."""
    spider_class, settings = load_spider(options.spider), scrapy_settings(options)
    if options.render:
        from vmmr_data.spiders.rendering import browser_settings

        settings |= browser_settings(options)
    reactor_loop = _reactor_loop() if options.render or is_reactor_installed() else None
    crawler = Crawler(spider_class, settings | {"TWISTED_REACTOR_ENABLED": bool(reactor_loop)})
    outcome: Future[Result] = Future()
    interrupted = threading.Event()
    task: asyncio.Future[Result]
    closing: asyncio.Task[None]

    async def run_job() -> None:
        nonlocal task, closing
        assert isinstance(crawler.spider, DealerSpider)
        task = asyncio.ensure_future(job(crawler.spider))
        while not (task.done() or interrupted.is_set()):
            await asyncio.wait([task], timeout=0.1)
        task.cancel()
        await asyncio.wait([task])
        # Left to itself, Scrapy may take seconds to notice that it is idle.
        closing = asyncio.create_task(crawler.stop_async(mode="fast"))

    async def run_crawler() -> None:
        try:
            hosts = Hosts(start_hosts, options.delay)
            await crawler.crawl_async(options, names, hosts=hosts, job=run_job)
            await closing
            outcome.set_result(task.result())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        if reactor_loop:
            asyncio.run_coroutine_threadsafe(run_crawler(), reactor_loop)
        else:
            threading.Thread(target=asyncio.run, args=[run_crawler()], daemon=True).start()
        while not wait([outcome], timeout=0.5).done:  # Windows cannot interrupt an endless wait
            pass
    except KeyboardInterrupt:
        interrupted.set()
        wait([outcome], timeout=_SECONDS_TO_STOP)
        raise
    return outcome.result()


@cache
def _reactor_loop() -> asyncio.AbstractEventLoop:
    """scrapy-playwright needs Twisted's reactor, which cannot restart, so it runs for good."""
    from twisted.internet import asyncioreactor, main

    if is_reactor_installed():
        raise VmmrError("other code has installed a Twisted reactor; crawl from a fresh process")
    loop = asyncio.SelectorEventLoop()
    started = threading.Event()

    def run() -> None:
        asyncio.set_event_loop(loop)
        reactor = asyncioreactor.AsyncioSelectorReactor(loop)
        main.installReactor(reactor)  # type: ignore[no-untyped-call]
        loop.call_soon(started.set)
        reactor.run(installSignalHandlers=False)  # type: ignore[no-untyped-call]

    threading.Thread(target=run, daemon=True).start()
    started.wait()
    return loop
