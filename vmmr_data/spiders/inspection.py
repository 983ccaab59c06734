"""What the crawler reads on one page, without storing anything."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from scrapy.http import HtmlResponse, Response

from vmmr_data.core.addresses import host_of, is_web_address, start_address
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.images import file_suffix
from vmmr_data.core.names import Names
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.spiders.failures import FetchError
from vmmr_data.spiders.hosts import Hosts
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.privacy import statement_of
from vmmr_data.spiders.reading import DetailPage, ListPage
from vmmr_data.spiders.sitemaps import read_sitemap
from vmmr_data.spiders.spider import LARGEST_FILE, DealerSpider, Page, load_spider

_UNKNOWN_ADDRESS = "https://unknown.invalid/"
_SAVED_PAGES = (".html", ".htm", ".xhtml", ".xml", ".gz")
_FACTS = ("make", "model", "year", "color", "body", "vin", "listing_id", "title")


@dataclass(frozen=True)
class InspectedDetail:
    """`make`, `model` and `color` are as they would be stored; `stated` has the page's words."""

    kind: str = field(default="detail", init=False)
    url: str
    make: str | None
    model: str | None
    year: int | None
    year_kind: str | None
    color: str | None
    body: str | None
    vin: str | None
    listing_id: str | None
    title: str | None
    photos: list[str]
    stated: dict[str, str | None]
    origins: dict[str, str]

    def __str__(self) -> str:
        lines = [f"An advert: {self.url}"]
        for name in _FACTS:
            value, said = getattr(self, name), self.stated.get(name)
            words = f' (stated as "{said}")' if said and said != value else ""
            lines.append(f"{name:<11}{value or '-'}{words}{self._origin(name)}")
        lines.append(f"{'photos':<11}{len(self.photos)}{self._origin('photos')}")
        return "\n  ".join(lines + self.photos)

    def _origin(self, name: str) -> str:
        return f"  [{self.origins[name]}]" if name in self.origins else ""


@dataclass(frozen=True)
class InspectedList:
    kind: str = field(default="list", init=False)
    url: str
    listings: list[str]
    next_page: str | None
    leads: list[str]

    def __str__(self) -> str:
        lines = [f"A list of {counted(len(self.listings), 'listing')}: {self.url}", *self.listings]
        lines += [f"next page: {self.next_page or '-'}", *(f"lead: {url}" for url in self.leads)]
        return "\n  ".join(lines)


def inspect(
    url_or_file: PathLike,
    url: str | None = None,
    options: CrawlOptions | None = None,
    workspace: PathLike | None = None,
) -> InspectedDetail | InspectedList:
    """Read a live or a saved page. `url` is where a saved one came from; nothing is fetched for it.

    `workspace` only lends its aliases and settings.
    """
    if workspace:
        workspace = Workspace(workspace)
        names, options = workspace.names, options or workspace.options(CrawlOptions)
    else:
        names, options = Names(), options or CrawlOptions()
    typed = str(url_or_file)
    try:
        if _names_a_file(typed):
            spider = load_spider(options.spider)(options, names, hosts=Hosts((), None))
            address, page = _read(spider, _saved_page(Path(typed), url))
        else:
            address, page = _read_live(start_address(typed), options, names)
    except FetchError as error:
        raise VmmrError(f"{typed}: {error}") from error
    if isinstance(page, DetailPage):
        return _detail(address, page, names)
    return InspectedList(address, page.listings, page.next_page, page.leads)


def _names_a_file(typed: str) -> bool:
    """`dealer.example/stock` is an address; a mistyped `pages/a.html` is still a file."""
    if "://" in typed:
        return False
    first = typed.partition("/")[0]
    is_host = re.fullmatch(r"localhost.*|\[.+|[\w-]+\.[\w.:-]+", first)
    return not is_host or first.lower().endswith(_SAVED_PAGES) or os.path.lexists(first)


def _saved_page(path: Path, url: str | None) -> Response:
    if not path.is_file():
        raise VmmrError(f"no such file: {path}")
    if path.stat().st_size > LARGEST_FILE:
        raise VmmrError(f"{path} is larger than {LARGEST_FILE // 2**20} MB")
    if not (body := path.read_bytes()).strip():
        raise VmmrError(f"{path} is empty")
    if file_suffix(body) != ".bin":
        raise VmmrError(f"{path} is a photo, not a web page")
    page = HtmlResponse(start_address(url) if url else _UNKNOWN_ADDRESS, body=body)
    if url:
        return page
    own = page.css("link[rel=canonical]::attr(href), meta[property='og:url']::attr(content)")
    return page.replace(url=next(filter(is_web_address, own.getall()), _UNKNOWN_ADDRESS))


def _read_live(url: str, options: CrawlOptions, names: Names) -> tuple[str, Page]:
    from vmmr_data.spiders.runtime import run_spider

    async def job(spider: DealerSpider) -> tuple[str, Page]:
        return _read(spider, await spider.fetch_page(url, LARGEST_FILE))

    return run_spider(job, options, names, [host_of(url)])


def _read(spider: DealerSpider, response: Response) -> tuple[str, Page]:
    if sitemap := read_sitemap(response.body):
        return response.url, ListPage(listings=sitemap[0], leads=sitemap[1])
    return response.url, spider.understand(response)


def _detail(url: str, page: DetailPage, names: Names) -> InspectedDetail:
    said = statement_of(page, names)
    vehicle = names.resolve(title=said.title, make=said.make, model=said.model, year=said.year)
    return InspectedDetail(
        url=url,
        make=vehicle.make,
        model=vehicle.model,
        year=vehicle.year,
        year_kind=said.year_kind,
        color=names.color(said.color),
        body=said.body,
        vin=page.vin,
        listing_id=page.listing_id,
        title=said.title,
        photos=page.photos,
        stated={"make": said.make, "model": said.model, "color": said.color},
        origins=page.origins,
    )
