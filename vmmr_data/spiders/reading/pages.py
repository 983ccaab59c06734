"""What reading a page gives."""

from dataclasses import dataclass, field
from typing import Literal

YearKind = Literal["model", "registration"]


@dataclass(frozen=True)
class DetailPage:
    """One vehicle's advert, in the page's own words. What the page does not say is None."""

    title: str | None = None
    make: str | None = None
    model: str | None = None
    color: str | None = None
    body: str | None = None
    vin: str | None = None
    listing_id: str | None = None
    year: int | None = None
    year_kind: YearKind | None = None
    photos: list[str] = field(default_factory=list)
    """Absolute http(s) addresses in gallery order, each photo once at its largest size."""
    origins: dict[str, str] = field(default_factory=dict)
    """Where on the page each fact, and "photos", came from."""


@dataclass(frozen=True)
class ListPage:
    """Any page that is not an advert."""

    listings: list[str] = field(default_factory=list)
    next_page: str | None = None
    leads: list[str] = field(default_factory=list)
    """Where there are no listings: the links likeliest to lead to the stock, best first."""
    hints: dict[str, str] = field(default_factory=dict)
    """The title on each listing's card, by address."""
