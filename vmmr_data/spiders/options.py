"""What a crawl can be told."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from vmmr_data.core.settings import require
from vmmr_data.core.vehicle_filter import Listed, Years, check_filter

QuotaKind = Literal["make", "model", "year"]

POLITE_DELAY = 0.5
CLASS_FIELDS = {"make": 1, "model": 2, "year": 3}  # how many of make, model and year name a class


@dataclass(frozen=True)
class CrawlOptions:
    """The flags of `vmmr-data crawl`, which docs/crawl.md explains."""

    section: ClassVar[str] = "crawl"

    delay: float | None = None
    """Least seconds between requests to one host. None: POLITE_DELAY, but none on loopback.

    0 also turns off the slowing down for slow answers.
    """
    max_listings: int | None = None
    """Stop after this many listings, counting those that earlier runs collected."""
    max_pages: int = 5000
    """List pages to read from one start address."""
    make: Listed = ()
    model: Listed = ()
    year: Years = None
    """`2016`, `2014-2018`, `2014-` or `-2018`."""
    per_class: int | None = None
    """Leave out a listing whose class already has this many in the workspace."""
    by: QuotaKind = "model"
    sitemap: bool | None = None
    """Whether to read sitemaps. None: where list pages do not lead to the stock."""
    refresh: bool = False
    profile: Path | None = None
    spider: str | None = None
    """A subclass of DealerSpider, as `file.py:Class` or `module:Class`."""
    render: bool = False
    browser: str | None = None
    contact: str | None = None
    """An address for site owners, sent in the user agent."""

    def __post_init__(self) -> None:
        require(
            self.delay is None or 0 <= self.delay < math.inf, "--delay must be 0 or more seconds"
        )
        for name in ("max_listings", "max_pages", "per_class"):
            value = getattr(self, name)
            require(value is None or value >= 1, f"--{name.replace('_', '-')} must be 1 or more")
        check_filter(self.make, self.model, self.year)
        require(self.by in CLASS_FIELDS, f"--by must be make, model or year, not '{self.by}'")
        require(
            self.contact is None or (self.contact.isascii() and self.contact.isprintable()),
            "--contact must be one line of ASCII, such as an e-mail address",
        )
