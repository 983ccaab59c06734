"""What `label` asks about a photo or a listing: unsure colors and suspect names."""

import json
from abc import abstractmethod
from typing import ClassVar

from msgspec.structs import replace

from vmmr_data.core.decisions import Decision, Scope, as_stored
from vmmr_data.curation.corrections import Subject
from vmmr_data.labeling.review.cards import (
    Card,
    Change,
    Photo,
    Tile,
    decided,
    decided_among,
    photos_of,
    plain_tile,
    vehicle_name,
    words,
)
from vmmr_data.labeling.review.queues.base import Queue


class _Doubts(Queue[Subject]):
    key_type = Subject
    field: ClassVar[str]
    answers: ClassVar[tuple[str, ...]]  # a person's word on one of these settles it
    order: ClassVar[str]

    def keys(self) -> list[Subject]:
        def asked(scope: Scope, column: str) -> str:
            return f"""SELECT scope, subject, d.reason, d.score FROM decisions d
                WHERE field = '{self.field}' AND +scope = '{scope}' AND EXISTS (
                    SELECT 1 FROM photos p WHERE {column} = d.subject
                    AND status != 'rejected' AND NOT {decided(*self.answers)})"""

        both = f"{asked('listing', 'p.listing')} UNION ALL {asked('photo', 'p.id')}"
        rows = self.catalog.execute(f"SELECT * FROM ({both}) ORDER BY {self.order}, subject")
        return [(row[0], row[1]) for row in rows]

    def card(self, key: Subject) -> Card:
        scope, subject = key
        photos = photos_of(self.catalog, scope, subject)
        if not photos:
            return Card([])
        in_use = [photo for photo in photos if photo.status != "rejected"]
        answered = decided_among(self.catalog, (photo.id for photo in photos), *self.answers)
        waiting = [photo for photo in in_use if photo.id not in answered]
        doubt = as_stored(self.catalog, Decision(scope, subject, self.field, "model", None, ""))
        whole = Change(listings=[subject]) if scope == "listing" else Change(photos=[subject])
        if not waiting or doubt.value is None:
            tile = replace(self.settled(photos[0]), subject=whole, count=len(in_use))
            return Card([tile], done=True)
        # A word on the listing would replace what a person said of single photos in it.
        rest = Change(photos=[photo.id for photo in waiting]) if answered else whole
        return Card([replace(self.asking(waiting[0], doubt, rest), count=len(waiting))])

    @abstractmethod
    def asking(self, photo: Photo, doubt: Decision, subject: Change) -> Tile: ...

    def settled(self, photo: Photo) -> Tile:
        return plain_tile(photo)


class UnsureColors(_Doubts):
    field = "unsure_color"
    answers = ("color",)
    order = "reason != 'contradicts_source', scope, score"

    def asking(self, photo: Photo, doubt: Decision, subject: Change) -> Tile:
        color = str(doubt.value)
        tile = Tile(photo, color.capitalize(), photo.vehicle, subject, swatch=color)
        tile.accept = replace(subject, values=words(color=color))
        if doubt.score is not None:
            tile.note = f"{doubt.score:.0%} sure · {tile.note}"
        if doubt.reason == "contradicts_source" and photo.color:
            tile.note, tile.tone = f"Stated {photo.color} · {tile.note}", "warning"
            tile.decline = replace(subject, values=words(color=photo.color))
        return tile

    def settled(self, photo: Photo) -> Tile:
        headline = (photo.color or "no color").capitalize()
        return replace(plain_tile(photo), headline=headline, note=photo.vehicle)


class Suspects(_Doubts):
    field = "suspect"
    answers = ("make", "model")
    order = "score DESC"

    def asking(self, photo: Photo, doubt: Decision, subject: Change) -> Tile:
        suggestion = json.loads(str(doubt.value))
        make, model = suggestion["make"], suggestion.get("model")
        present = words(make=photo.make, model=photo.model)
        return Tile(
            photo,
            f"{vehicle_name(make, model)}?",
            f"Labelled {vehicle_name(photo.make, photo.model)}",
            subject,
            accept=replace(subject, values=words(make=make, model=model)),
            decline=replace(subject, values=present) if present else None,
            tone="warning",
        )
