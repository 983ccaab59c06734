"""`crawl` and `inspect`."""

import atexit
import gc
from pathlib import Path
from typing import Annotated

import typer

import vmmr_data
from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkspaceFlag, flag, show
from vmmr_data.core.workspace import Workspace
from vmmr_data.spiders.options import POLITE_DELAY, CrawlOptions, QuotaKind

_USUAL = CrawlOptions()

DelayFlag = Annotated[
    float | None,
    flag(
        "Least seconds between requests to a host; 0 turns throttling off.",
        f"{POLITE_DELAY}, none on loopback",
    ),
]
MaxListingsFlag = Annotated[int | None, flag("Stop after this many, known ones included.")]
ProfileFlag = Annotated[Path | None, flag("A TOML file of selectors for a stubborn site.")]
SpiderFlag = Annotated[str | None, flag("A subclass of DealerSpider, as file.py:Class.")]
RenderFlag = Annotated[bool | None, flag("Run each page's scripts in Chromium.")]
BrowserFlag = Annotated[str | None, flag("The Chromium to use.", "the one on PATH")]


def crawl(
    urls: Annotated[
        list[str], typer.Argument(metavar="URL...", help="A home page, list, advert or sitemap.")
    ],
    delay: DelayFlag = None,
    max_listings: MaxListingsFlag = None,
    max_pages: Annotated[int | None, flag("List pages to read a URL.", _USUAL.max_pages)] = None,
    make: Annotated[list[str] | None, flag("Only this make; repeatable.")] = None,
    model: Annotated[list[str] | None, flag("Only this model; repeatable.")] = None,
    year: Annotated[str | None, flag("Only these years: 2016, 2014-2018, 2014- or -2018.")] = None,
    per_class: Annotated[int | None, flag("Fill each class up to this many listings.")] = None,
    by: Annotated[QuotaKind | None, flag("The classes of --per-class.", _USUAL.by)] = None,
    sitemap: Annotated[bool | None, flag("Read the sitemaps too.", "where needed")] = None,
    refresh: Annotated[bool | None, flag("Read known adverts again, for new photos.")] = None,
    profile: ProfileFlag = None,
    spider: SpiderFlag = None,
    render: RenderFlag = None,
    browser: BrowserFlag = None,
    contact: Annotated[str | None, flag("Your e-mail or web address, for the user agent.")] = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Collect listings and photos from a dealer's site."""
    options = Workspace(workspace).options(
        CrawlOptions,
        delay=delay,
        max_listings=max_listings,
        max_pages=max_pages,
        make=tuple(make) if make else None,
        model=tuple(model) if model else None,
        year=year,
        per_class=per_class,
        by=by,
        sitemap=sitemap,
        refresh=refresh,
        profile=profile,
        spider=spider,
        render=render,
        browser=browser,
        contact=contact,
    )
    # Scrapy's imports leave many objects, and the collector would scan them again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    show(vmmr_data.crawl(workspace, urls, options), as_json)


def inspect(
    page: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="A live or a saved page.")],
    url: Annotated[str | None, flag("The address that a saved page came from.")] = None,
    profile: ProfileFlag = None,
    spider: SpiderFlag = None,
    render: RenderFlag = None,
    browser: BrowserFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Show what the crawler reads on one page, and where each fact came from."""
    options = Workspace(workspace).options(
        CrawlOptions, profile=profile, spider=spider, render=render, browser=browser
    )
    show(vmmr_data.inspect(page, url, options, workspace), as_json)
