"""Turns links into listings: skips what is known, reads the rest, and records it."""

from dataclasses import dataclass

from vmmr_data.core.addresses import is_web_address, without_query, without_tracking
from vmmr_data.core.intake import Intake
from vmmr_data.core.names import Vehicle
from vmmr_data.core.statements import Statement
from vmmr_data.spiders.ledger import Found, Ledger, Visit, advert_keys, link_keys, path_names_car
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.photos import PhotoQueue
from vmmr_data.spiders.privacy import statement_of
from vmmr_data.spiders.reading import DetailPage
from vmmr_data.spiders.summary import CrawlSummary
from vmmr_data.spiders.wanted import Wanted

MOST_PHOTOS = 300  # of one listing


@dataclass
class Adverts:
    intake: Intake
    photos: PhotoQueue
    options: CrawlOptions
    summary: CrawlSummary

    def __post_init__(self) -> None:
        self.ledger = Ledger(self.intake.catalog, self.options)
        self._wanted = Wanted(self.options, self.intake.names, self.intake.catalog)
        self._met: set[str] = set()

    @property
    def room(self) -> float:
        """How many more listings `max_listings` allows."""
        taken = self.summary.listings + self.summary.known_listings
        return (self.options.max_listings or float("inf")) - taken

    def known(self, url: str, card_title: str | None = None) -> Visit | None:
        """What lies at `url`, where that can be told without a request."""
        visit = self.ledger.recall(*link_keys(url))
        if visit is None:
            unwanted = self.ledger.is_forgotten(url) or self._wanted.rules_out(card_title)
            return Visit(Found.CAR, url) if unwanted else None
        if visit.origin and (visit.origin in self._met or self.ledger.is_forgotten(visit.origin)):
            return visit
        if self.options.refresh:
            return None
        if visit.found is Found.CAR and visit.origin and visit.statement:
            is_stored = self.intake.find_listing(visit.origin)
            if not is_stored and self._wanted.accepts(self._vehicle(visit.statement)):
                return None  # left out before, and wanted now
        return visit

    def count(self, visit: Visit) -> None:
        """Tally a car that this run does not add."""
        if visit.origin is None or visit.origin in self._met:
            return
        self._met.add(visit.origin)
        if self.intake.find_listing(visit.origin):
            self.summary.known_listings += 1
        elif visit.found is Found.NO_PHOTOS:
            self.summary.without_photos += 1
        else:
            self.summary.left_out += 1

    async def take(self, source: str, link: str, served_at: str, page: DetailPage) -> str:
        """Record the advert that `link` led to, queue its photos, and return its own address."""
        keys = advert_keys(served_at, page)
        earlier = self.ledger.recall(*keys)
        origin = without_tracking(served_at)
        if earlier and earlier.origin:
            origin = earlier.origin
        elif path_names_car(origin, page):
            origin = without_query(origin)
        urls = [url for url in dict.fromkeys(page.photos) if is_web_address(url)][:MOST_PHOTOS]
        said = statement_of(page, self.intake.names)
        is_stored = self.intake.find_listing(origin) is not None
        is_on_offer = bool(urls) and not is_stored and not self.ledger.is_forgotten(origin)
        is_new = is_on_offer and self._wanted.accepts(self._vehicle(said))
        found = Found.CAR if urls or is_stored else Found.NO_PHOTOS
        visit = Visit(found, origin, said if is_on_offer and not is_new else None)
        is_refreshed = is_stored and self.options.refresh and origin not in self._met
        with self.intake.catalog.transaction():
            self.ledger.record(source, [link_keys(link)[0], *keys], visit)
            if is_new or is_refreshed:
                listing = self.intake.add_listing(
                    source, origin, origin, said, page.vin, page.listing_id
                )
                self.intake.add_downloads(listing, ((url, None) for url in urls))
        if is_new:
            self._met.add(origin)
            self._wanted.count(self._vehicle(said))
            self.summary.listings += 1
        else:
            self.count(visit)
        if is_new or is_refreshed:
            await self.photos.add(listing.id)
        return origin

    def _vehicle(self, said: Statement) -> Vehicle:
        return self.intake.names.resolve(
            title=said.title, make=said.make, model=said.model, year=said.year
        )
