"""What a crawl can be told."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from vmmr_data.core.settings import require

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
    make: str | tuple[str, ...] = ()
    model: str | tuple[str, ...] = ()
    year: int | str | None = None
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
        for name in ("make", "model"):  # as from an unset shell variable, which must not mean all
            require(all(self.named(name)), f"--{name} holds an empty name")
        require(self.by in CLASS_FIELDS, f"--by must be make, model or year, not '{self.by}'")
        require(
            self.year is None or self.years,
            f"--year must look like 2016, 2014-2018, 2014- or -2018, not '{self.year}'",
        )
        require(
            self.contact is None or (self.contact.isascii() and self.contact.isprintable()),
            "--contact must be one line of ASCII, such as an e-mail address",
        )

    def named(self, option: str) -> list[str]:
        """The makes or models in a repeated flag, a list, or a text with commas."""
        typed: str | tuple[str, ...] = getattr(self, option)
        texts = [typed] if isinstance(typed, str) else typed
        return [name.strip() for text in texts for name in text.split(",")]

    @property
    def years(self) -> range:
        """The years that `year` names; empty where it names none."""
        found = re.fullmatch(r"(\d{4})?([-–])?(\d{4})?", str(self.year).replace(" ", ""))
        first, dash, last = found.groups() if found else (None, None, None)
        if dash and (first or last):
            return range(int(first or 0), int(last or 9999) + 1)
        return range(int(first), int(first) + 1) if first and not last else range(0)
