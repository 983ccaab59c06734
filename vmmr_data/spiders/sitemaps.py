"""Finds a site's sitemaps and lists their pages, likely adverts first."""

import io
import re
import zlib
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

from lxml import etree
from scrapy import Request
from scrapy.http import Response

from vmmr_data.core.addresses import is_web_address, same_site, site_of
from vmmr_data.core.files import digest
from vmmr_data.spiders.failures import FetchError
from vmmr_data.spiders.politeness import Robots
from vmmr_data.spiders.spider import LARGEST_FILE, DealerSpider

_MOST_SITEMAPS = 200
_ROOT = re.compile(rb"<(\w+:)?(urlset|sitemapindex)\b")
_STOCK = re.compile(r"vehic|inventor|stock|listing|detail|used|car|auto|fahrzeug|voz|occasion")


def read_sitemap(body: bytes) -> tuple[list[str], list[str]] | None:
    """The pages and the further sitemaps that a sitemap names; None for any other document."""
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            body = zlib.decompressobj(wbits=31).decompress(body, LARGEST_FILE)
    if not _ROOT.search(body[:4096]):
        return None
    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    elements = etree.iterparse(
        io.BytesIO(body.lstrip()),
        recover=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    with suppress(etree.XMLSyntaxError):
        for _, element in elements:
            if (entry := element.getparent()) is None:
                break
            with suppress(UnicodeDecodeError, KeyError):
                if _name(element) == "loc" and (address := (element.text or "").strip()):
                    found[_name(entry)].append(address)
            # The whole tree would take up to forty times the memory of the file.
            while element.getprevious() is not None:
                del entry[0]
    return found["url"], found["sitemap"]


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


async def sitemap_pages(
    spider: DealerSpider, home: str, first: Response | None = None
) -> AsyncIterator[list[str] | tuple[str, FetchError]]:
    """Each sitemap's pages on the site of `home`, or its address and failure.

    It starts from `first` if given, else from those that robots.txt names, else /sitemap.xml.
    """
    waiting = [first.url] if first else await _declared(spider, home)
    guessed = [] if waiting else [f"{site_of(home)}/sitemap.xml"]
    waiting += guessed
    seen: set[str] = set()
    while waiting and len(seen) < _MOST_SITEMAPS:
        waiting.sort(key=lambda url: not _STOCK.search(urlsplit(url).path.lower()))
        if (url := waiting.pop(0)) in seen:
            continue
        seen.add(url)
        try:
            response = first if first and url == first.url else await spider.fetch(Request(url))
        except FetchError as error:
            if url not in guessed:
                yield url, error
            continue
        pages, sitemaps = read_sitemap(response.body) or ([], [])
        waiting += [url for url in sitemaps if is_web_address(url)][:_MOST_SITEMAPS]
        pages = [url for url in pages if is_web_address(url) and same_site(url, home)]
        # Shuffled within a shape, so that its first pages are a fair sample, not the longest sold.
        yield sorted(pages, key=lambda url: (not (kind := shape(url))[0], kind, digest(url)))


async def _declared(spider: DealerSpider, home: str) -> list[str]:
    robots = spider.crawler.get_downloader_middleware(Robots)
    assert robots is not None
    found = []
    for address in (await robots.rules(home)).sitemaps:
        with suppress(ValueError):
            found.append(urljoin(home, address))
    return list(filter(is_web_address, found))


def shape(url: str) -> tuple[bool, str, int]:
    """What a site's adverts share and its other pages lack: a number, a folder and a depth."""
    parts = urlsplit(url)
    folders = parts.path.strip("/").split("/")
    has_number = bool(re.search(r"\d", folders[-1] + parts.query))
    return has_number, re.sub(r"\d+", "0", folders[0]) if folders[1:] else "", len(folders)
