"""What a crawl reports."""

from dataclasses import dataclass, field

from vmmr_data.core.progress import counted

_KINDS_OF_FAILURE = 20


@dataclass
class CrawlSummary:
    listings: int = 0
    """New in this run, as are `photos` and their `size` in bytes."""
    photos: int = 0
    size: int = 0
    known_listings: int = 0
    left_out: int = 0
    """Listings that a filter, the quota or `forget` excludes."""
    without_photos: int = 0
    list_pages: int = 0
    failed_pages: int = 0
    failed_photos: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """Each kind of failure, with the first address that met it."""

    def note_failure(self, url: str, reason: str) -> None:
        if len(self.failures) < _KINDS_OF_FAILURE:
            self.failures.setdefault(reason, url)

    @property
    def gains(self) -> str:
        photos = f"{counted(self.photos, 'photo')} ({self.size / 1e6:,.1f} MB)"
        return f"{counted(self.listings, 'new listing')} and {photos}" if self.listings else photos

    def __str__(self) -> str:
        lines = [f"Stored {self.gains}." if self.listings or self.photos else "Nothing new."]
        for number, noun, label in (
            (self.known_listings, "listing", "Already in the workspace"),
            (self.left_out, "listing", "Left out by a filter, the quota or `forget`"),
            (self.without_photos, "listing", "Without photos"),
            (self.failed_pages, "page", "Could not be fetched"),
            (self.failed_photos, "photo", "Could not be fetched"),
        ):
            if number:
                lines.append(f"{label}: {counted(number, noun)}.")
        lines += [f"  {url}: {reason}" for reason, url in self.failures.items()]
        return "\n".join(lines)
