"""Decides whether a page is an advert or a list, and reads it."""

import json
import re
from collections import defaultdict
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from parsel import Selector

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading.pages import DetailPage, ListPage
from vmmr_data.spiders.reading.profile import Profile


def read_page(
    html: str, url: str, names: Names, profile: Profile | None = None
) -> DetailPage | ListPage:
    """Read the page that was served at `url`."""
    page = Selector(text=html or "<html/>", type="html")
    cars = _schema_cars(page)
    heading = " ".join(" ".join(page.css("h1 ::text").getall()).split())
    named = names.read_title(heading)
    if len(cars) == 1 or (not cars and named.make and named.year):
        car = cars[0] if cars else {}
        stated = car.get("image") or []
        shown = page.css("[class*=gallery] img::attr(src), #gallery img::attr(src)").getall()
        images = [stated] if isinstance(stated, str) else stated
        photos = [urljoin(url, src) for src in max(images, shown, key=len)]
        year = re.search(r"\d{4}", _name(car.get("vehicleModelDate") or named.year) or "")
        return DetailPage(
            title=_name(car.get("name")) or heading or None,
            make=_name(car.get("brand")) or named.make,
            model=_name(car.get("model")) or named.model,
            color=_name(car.get("color")),
            vin=_name(car.get("vehicleIdentificationNumber")),
            listing_id=_name(car.get("sku")),
            year=int(year[0]) if year else None,
            year_kind="model" if year else None,
            photos=list(dict.fromkeys(photos)),
        )
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for href in page.css("a:not([rel=next])::attr(href)").getall():
        link = urldefrag(urljoin(url, href)).url
        parts = urlsplit(link)
        if parts.netloc == urlsplit(url).netloc and parts.path != urlsplit(url).path:
            groups[parts.path.rstrip("/").rpartition("/")[0]][link] = None
    following = page.css("[rel=next]::attr(href)").get()
    return ListPage(
        listings=list(max(groups.values(), key=len, default={})),
        next_page=urljoin(url, following) if following else None,
    )


def _schema_cars(page: Selector) -> list[dict[str, Any]]:
    cars = []
    for text in page.css('script[type="application/ld+json"]::text').getall():
        try:
            data = json.loads(text)
        except ValueError:
            continue
        if isinstance(data, dict) and data.get("@type") in ("Car", "Vehicle"):
            cars.append(data)
    for scope in page.css('[itemtype$="/Car"], [itemtype$="/Vehicle"]'):
        cars.append(
            {
                item.attrib["itemprop"]: item.attrib.get("content") or item.xpath("string()").get()
                for item in scope.css("[itemprop]")
            }
            | {"image": scope.css("[itemprop=image]::attr(src)").getall()}
        )
    return cars


def _name(value: Any) -> str | None:
    value = value.get("name") if isinstance(value, dict) else value
    return str(value).strip() if value else None
