"""Copies of one picture, side by side. A key is their ids, the kept one first."""

from collections import Counter

from msgspec.structs import replace

from vmmr_data.core.conflicts import agreement, cluster_labels
from vmmr_data.core.decisions import UNREADABLE
from vmmr_data.labeling.review.cards import (
    Card,
    Change,
    Photo,
    Tile,
    decided,
    decided_among,
    photos_by_id,
    plain_tile,
    words,
)
from vmmr_data.labeling.review.queues.base import Queue

_SHOWN = 12
_ANSWERS = ("picture", "status")


class _Clusters(Queue[list[str]]):
    key_type = list[str]

    def photos(self, key: list[str]) -> list[Photo]:
        found = photos_by_id(self.catalog, key)
        return [found[id_] for id_ in key if id_ in found]


class Duplicates(_Clusters):
    def keys(self) -> list[list[str]]:
        """Clusters with a kept photo first, and among them the weakest match."""
        rows = self.catalog.execute(
            f"""SELECT best.id, copies FROM (
                    SELECT duplicate_of AS kept, group_concat(id, ' ') AS copies, MIN(score) AS low
                    FROM photos p WHERE duplicate_of IS NOT NULL AND reason IS NOT 'stock_photo'
                    GROUP BY 1 HAVING NOT MIN({decided(*_ANSWERS)})
                ) JOIN photos best ON best.id = kept
                ORDER BY status != 'kept', low IS NULL, low, best.id"""
        )
        return [[best, *sorted(copies.split())] for best, copies in rows]

    def card(self, key: list[str]) -> Card:
        photos = self.photos(key)
        answered = decided_among(self.catalog, key, *_ANSWERS)
        done = all(photo.id in answered for photo in photos if photo.duplicate_of)
        tiles = [self._tile(photo, photos) for photo in photos[:_SHOWN]]
        return Card(tiles, done, _summary(photos))

    def _tile(self, photo: Photo, photos: list[Photo]) -> Tile:
        tile, copies = plain_tile(photo), _other_copies(photo, photos)
        tile.headline = "Copy" if photo.duplicate_of else "Best copy" if copies else "Not a copy"
        if photo.reason == "duplicate" and photo.score is not None:
            tile.headline += f", {photo.score:.1%} match"
        tile.note, tile.swatch = f"{photo.size / 1000:,.0f} kB · {photo.vehicle}", None
        if not photo.duplicate_of or photo.reason not in (*UNREADABLE, "manual", "replaced"):
            others = copies or [other.id for other in photos if other is not photo]
            tile.accept = Change(pictures=[[photo.id, *others]])
        tile.decline = _parting(photo, photos)
        return tile


class Conflicts(_Clusters):
    def keys(self) -> list[list[str]]:
        """Disputes over the vehicle come before those over its year or color."""
        disputed = [cluster for cluster in cluster_labels(self.catalog) if cluster.conflicts]
        disputed.sort(key=lambda cluster: cluster.conflicts.keys().isdisjoint({"make", "model"}))
        return [cluster.photos for cluster in disputed]

    def card(self, key: list[str]) -> Card:
        if not (photos := self.photos(key)):
            return Card([])
        cluster = max(([p.id, *_other_copies(p, photos)] for p in photos[:_SHOWN]), key=len)
        disputed = list(agreement(self.catalog, cluster).conflicts)
        fields = {*disputed, "make", "model"} if {"make", "model"} & {*disputed} else {*disputed}
        tiles = []
        for photo in _each_side_first(photos)[:_SHOWN]:
            tile = replace(plain_tile(photo), swatch=None)
            if "color" in fields:
                tile.swatch = photo.color
                tile.headline += f", {photo.color or 'no color'}"
            if values := words(**{field: getattr(photo, field) for field in sorted(fields)}):
                tile.accept = Change(photos=cluster, values=values)
            tile.subject, tile.decline = Change(photos=cluster), _parting(photo, photos)
            tiles.append(tile)
        note = _summary(photos) + (f" · they differ in {' and '.join(disputed)}" * bool(disputed))
        return Card(tiles, not disputed, note)


def _other_copies(photo: Photo, photos: list[Photo]) -> list[str]:
    """Those of `photos` that are now in one cluster with `photo`, the best copy first."""
    best = photo.duplicate_of or photo.id
    others = [p.id for p in photos if best in (p.id, p.duplicate_of) and p is not photo]
    return sorted(others, key=lambda id_: id_ != best)


def _parting(photo: Photo, photos: list[Photo]) -> Change | None:
    copies = _other_copies(photo, photos)
    return Change(pictures=[[photo.id], copies]) if copies else None


def _each_side_first(photos: list[Photo]) -> list[Photo]:
    seen = Counter[tuple[str, str | None]]()

    def repeats(photo: Photo) -> int:
        seen[photo.vehicle, photo.color] += 1
        return seen[photo.vehicle, photo.color]

    return sorted(photos, key=repeats)


def _summary(photos: list[Photo]) -> str:
    listings = len({photo.listing for photo in photos})
    where = "one listing" if listings == 1 else f"{listings:,} listings"
    return f"{len(photos):,} photos in {where}" + f", {_SHOWN} shown" * (len(photos) > _SHOWN)
