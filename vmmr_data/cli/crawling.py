"""`crawl` and `inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from vmmr_data.cli.common import DEFAULT_WORKSPACE, JsonFlag, WorkspaceFlag, show
from vmmr_data.core.workspace import Workspace
from vmmr_data.spiders.options import POLITE_DELAY, CrawlOptions

ProfileFlag = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A TOML file of selectors for a stubborn site.")
]
SpiderFlag = Annotated[
    str | None, typer.Option(metavar="FILE.py:CLASS", help="A subclass of DealerSpider to use.")
]
RenderFlag = Annotated[
    bool | None, typer.Option("--render/--no-render", help="Run each page's scripts in Chromium.")
]
BrowserFlag = Annotated[
    str | None, typer.Option(metavar="PATH", help="The Chromium to use.", show_default="on PATH")
]


def crawl(
    urls: Annotated[
        list[str], typer.Argument(metavar="URL...", help="A home page, list, advert or sitemap.")
    ],
    delay: Annotated[
        float | None,
        typer.Option(
            metavar="S",
            help="Least seconds between requests to a host; 0 turns throttling off.",
            show_default=f"{POLITE_DELAY}, or 0 on loopback",
        ),
    ] = None,
    max_listings: Annotated[
        int | None, typer.Option(metavar="N", help="Stop after N listings, known ones included.")
    ] = None,
    max_pages: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="List pages to read a URL.", show_default=str(CrawlOptions.max_pages)
        ),
    ] = None,
    make: Annotated[list[str] | None, typer.Option(help="Only this make; repeatable.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="Only this model; repeatable.")] = None,
    year: Annotated[
        str | None, typer.Option(help="Only these years: 2016, 2014-2018, 2014- or -2018.")
    ] = None,
    per_class: Annotated[
        int | None, typer.Option(metavar="N", help="Fill each class up to N listings.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="make|model|year", help="The classes of --per-class.", show_default="model"
        ),
    ] = None,
    sitemap: Annotated[
        bool | None,
        typer.Option(
            "--sitemap/--no-sitemap", help="Read the sitemaps too.", show_default="where needed"
        ),
    ] = None,
    refresh: Annotated[
        bool | None, typer.Option("--refresh", help="Read known adverts again, for new photos.")
    ] = None,
    profile: ProfileFlag = None,
    spider: SpiderFlag = None,
    render: RenderFlag = None,
    browser: BrowserFlag = None,
    contact: Annotated[
        str | None, typer.Option(help="Your e-mail or web address, sent in the user agent.")
    ] = None,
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
    from vmmr_data.spiders import stage

    show(stage.crawl(workspace, urls, options), as_json)


def inspect(
    page: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="A live or a saved page.")],
    url: Annotated[
        str | None, typer.Option(metavar="BASE", help="The address that a saved page came from.")
    ] = None,
    profile: ProfileFlag = None,
    spider: SpiderFlag = None,
    render: RenderFlag = None,
    browser: BrowserFlag = None,
    workspace: WorkspaceFlag = DEFAULT_WORKSPACE,
    as_json: JsonFlag = False,
) -> None:
    """Show what the crawler reads on one page, and where each fact came from."""
    from vmmr_data.spiders import inspection

    options = Workspace(workspace).options(
        CrawlOptions, profile=profile, spider=spider, render=render, browser=browser
    )
    show(inspection.inspect(page, url, options, workspace), as_json)
