"""Makes and models that are missing, or that the list of names lacks."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import among
from vmmr_data.core.progress import counted
from vmmr_data.curation.corrections import Subject
from vmmr_data.labeling.review.cards import (
    Card,
    Change,
    Name,
    decided,
    decided_among,
    photos_of,
    plain_tile,
    vehicle_name,
    words,
)
from vmmr_data.labeling.review.queues.base import Queue
from vmmr_data.labeling.review.queues.views import AS_IS_LISTINGS

# The photos under any of a list of names. A benchmark's names are its own, and a missing model
# stays in question whatever else was said.
_IN_QUESTION = f"""
(COALESCE(make, ''), COALESCE(model, '')) IN (
    SELECT COALESCE(json_extract(value, '$[0]'), ''), COALESCE(json_extract(value, '$[1]'), '')
    FROM json_each(?))
AND listing NOT IN ({AS_IS_LISTINGS}) AND (model IS NULL OR NOT {decided("model")})"""


class Group(NamedTuple):
    """All photos under one unknown name, or one listing's photos that lack a name."""

    make: str | None
    model: str | None
    sample: str
    listings: int
    photos: int


class UnknownNames(Queue[Group]):
    key_type = Group

    def keys(self) -> list[Group]:
        used = self.catalog.execute("SELECT DISTINCT make, model FROM photos")
        unknown = [(make, model) for make, model in used if self._flaw(make, model)]
        if not unknown:
            return []
        rows = self.catalog.execute(
            f"""SELECT make, model, MIN(id), COUNT(DISTINCT listing), COUNT(*) FROM photos p
                WHERE status != 'rejected' AND {_IN_QUESTION}
                GROUP BY make, model, IIF(model IS NULL, listing, '') ORDER BY 5 DESC, 1, 2, 3""",
            [among(unknown)],
        )
        return [Group(*row) for row in rows]

    def card(self, key: Group) -> Card:
        if not (photos := photos_of(self.catalog, "photo", key.sample)):
            return Card([])
        photo, name = photos[0], (key.make, key.model)
        tile = replace(plain_tile(photo), swatch=None, count=key.photos)
        tile.headline = vehicle_name(photo.make, photo.model)
        if key.model is None:
            tile.subject = Change(listings=[photo.listing])
        confirmed = key.model and decided_among(self.catalog, [photo.id], "model")
        if confirmed or (photo.make, photo.model) != name:
            return Card([tile], done=photo.model is not None)
        tile.note, tile.tone = f"{self._flaw(*name)} · {tile.note}", "warning"
        if key.model:
            tile.subject = Change(names=[name])
            tile.accept = Change(names=[name], values=words(make=key.make, model=key.model))
            tile.headline += f" · {counted(key.listings, 'listing')}" * (key.listings > 1)
        return Card([tile])

    def _flaw(self, make: str | None, model: str | None) -> str | None:
        if make is None:
            return "No make"
        if model is None:
            return "No model"
        if not self.names.known_make(make):
            return "Unknown make"
        return None if self.names.known_model(make, model) else "Unknown model"


def subjects_named(catalog: Catalog, names: list[Name]) -> dict[Name, list[Subject]]:
    """Whole listings where all their photos bear the name, so that later photos follow."""
    subjects = defaultdict[Name, list[Subject]](list)
    query = f"""SELECT make, model, listing, group_concat(id, ' '),
                       COUNT(*) = (SELECT COUNT(*) FROM photos WHERE listing = p.listing)
                FROM photos p WHERE {_IN_QUESTION} GROUP BY 1, 2, 3"""
    for make, model, listing, ids, whole in catalog.execute(query, [among(names)]) if names else ():
        photos: list[Subject] = [("photo", id_) for id_ in ids.split()]
        subjects[make, model] += [("listing", listing)] if whole else photos
    return subjects
