"""Photos that lie near the view filter's boundary."""

from vmmr_data.labeling.review.cards import (
    Card,
    Change,
    Tile,
    decided,
    decided_among,
    photos_of,
    words,
)
from vmmr_data.labeling.review.queues.base import Queue

AS_IS_LISTINGS = "SELECT id FROM listings WHERE source IN (SELECT address FROM sources WHERE as_is)"

_ANSWERS = ("view", "status")


class UnsureViews(Queue[str]):
    key_type = str

    def keys(self) -> list[str]:
        """Only where the view gives the verdict: a duplicate's or a benchmark photo's does not."""
        return self.catalog.column(
            f"""SELECT p.id FROM decisions d CROSS JOIN photos p ON p.id = subject
                WHERE field = 'view' AND abs(d.score) < 0.75
                  AND (status = 'kept' OR p.reason = view) AND NOT {decided(*_ANSWERS)}
                  AND listing NOT IN ({AS_IS_LISTINGS})
                ORDER BY abs(d.score), p.id"""
        )

    def card(self, key: str) -> Card:
        if not (photos := photos_of(self.catalog, "photo", key)):
            return Card([])
        photo = photos[0]
        headline = (photo.view or "no view").capitalize()
        tile = Tile(photo, headline, photo.vehicle, Change(photos=[key]))
        if photo.view:
            tile.accept = Change(photos=[key], values=words(view=photo.view))
        return Card([tile], done=bool(decided_among(self.catalog, [key], *_ANSWERS)))
