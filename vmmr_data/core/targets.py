"""Finds the listings that a name given to `forget` or `--test-source` stands for."""

import os
from typing import NamedTuple

from vmmr_data.core.addresses import is_web_address, page_key
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.errors import VmmrError


class Target(NamedTuple):
    names: list[str]
    """What the user may type to mean it again."""
    listings: list[str]
    sources: list[str]
    """Those that go as a whole."""


def spellings(name: str) -> list[str]:
    """The name as typed, as a path, and as the key of a web address."""
    return list(dict.fromkeys(filter(None, [name, _path(name), _page(name)])))


def find_target(catalog: Catalog, name: str) -> Target:
    """A listing's id or page, a site, an imported folder or table, or a folder within one."""
    if not name.strip():
        raise VmmrError("name a site, folder, table or listing")
    if catalog.value("SELECT 1 FROM listings WHERE id = ?", name):
        return Target([name], [name], [])
    path, page = _path(name), _page(name)
    addresses = catalog.column("SELECT address FROM sources")
    sources = [a for a in addresses if a == path or (page and _page(a) == page)]
    listings = catalog.column(
        f"""SELECT id FROM listings WHERE source {AMONG} OR origin = ?2
                OR substr(origin, 1, length(?2) + 1) = ?2 || '#'
            UNION SELECT listing FROM photos WHERE substr(source, 1, length(?3)) = ?3""",
        among(sources),
        path,
        path.rstrip(os.sep) + os.sep,
    )
    if page and not sources:
        pages = catalog.execute("SELECT id, origin FROM listings WHERE origin LIKE 'http%'")
        listings += [listing for listing, origin in pages if _page(origin) == page]
    if not (listings or sources):
        hint = _hint(catalog, name, addresses)
        raise VmmrError(f"no site, folder, table or listing is called '{name}'; {hint}")
    return Target(spellings(name), sorted(set(listings)), sources)


def lasting_name(catalog: Catalog, name: str) -> str:
    """A spelling of `name` that means the same from any folder, and next month."""
    sources = find_target(catalog, name).sources
    return sources[0] if sources else _path(name) if os.path.lexists(_path(name)) else name


def _hint(catalog: Catalog, name: str, sources: list[str]) -> str:
    if listing := catalog.value("SELECT listing FROM photos WHERE id = ?", name):
        return f"it is a photo of listing '{listing}'"
    # A mistyped advert's address must not take its whole site along.
    host = (_page(name) or "").partition("/")[0]
    if site := next((source for source in sources if host and _page(source) == host), None):
        return f"for the whole site, name {site}"
    return "`vmmr-data list` shows them"


def _path(name: str) -> str:
    return os.path.realpath(os.path.expanduser(name))  # noqa: PTH111 (never raises)


def _page(name: str) -> str | None:
    """What the crawler knows an address by, with or without its scheme and `www.`."""
    address = name if "://" in name else f"https://{name}"
    return page_key(address) if is_web_address(address) else None
