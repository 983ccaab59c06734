"""What the page is sent, and what it sends back."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import Scope

Name = tuple[str | None, str | None]  # make and model


class Photo(Struct):
    id: str
    listing: str
    make: str | None
    model: str | None
    year: int | None
    color: str | None
    view: str | None
    status: str
    reason: str | None
    score: float | None
    duplicate_of: str | None
    size: int
    title: str | None

    @property
    def vehicle(self) -> str:
        return vehicle_name(self.make, self.model, self.year)


class Change(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One answer. Cards carry theirs ready-made, so what a person saw is what gets saved."""

    photos: list[str] = []
    listings: list[str] = []
    names: list[Name] = []  # each stands for every photo in question under that unknown name
    whole: bool = False  # take the photos' listings in their place
    values: dict[str, str] = {}  # the flags of `set`
    reset: bool = False
    pictures: list[list[str]] = []  # each is the copies of one picture, the one to keep first


class Tile(Struct):
    """One photo on a card, with the answers that can be given while the cursor is on it."""

    photo: Photo
    headline: str
    note: str
    subject: Change  # what a correction made here applies to
    accept: Change | None = None
    decline: Change | None = None
    swatch: str | None = None
    tone: Literal["warning"] | None = None
    count: int = 1  # photos that it stands for


class Card(Struct):
    """A card stays in its place when it is `done`. With no tiles, its photos were forgotten."""

    tiles: list[Tile]
    done: bool = False
    note: str = ""


_PHOTOS = """
SELECT p.id, listing, p.make, p.model, p.year, p.color, view, status, reason, score, duplicate_of,
       size, COALESCE(own.title, said.title)
FROM photos p
LEFT JOIN statements said ON said.scope = 'listing' AND said.subject = listing
LEFT JOIN statements own ON own.scope = 'photo' AND own.subject = p.id"""


def photos_by_id(catalog: Catalog, ids: Iterable[str]) -> dict[str, Photo]:
    rows = catalog.execute(f"{_PHOTOS} WHERE p.id {AMONG}", [among(ids)])
    return {row[0]: Photo(*row) for row in rows}


def photos_of(catalog: Catalog, scope: Scope, subject: str) -> list[Photo]:
    """In the order in which they came, the rejected ones last."""
    key = "p.id" if scope == "photo" else "listing"
    order = "status = 'rejected', p.rowid"
    rows = catalog.execute(f"{_PHOTOS} WHERE {key} = ? ORDER BY {order}", [subject])
    return [Photo(*row) for row in rows]


def plain_tile(photo: Photo) -> Tile:
    note = photo.title or photo.listing
    return Tile(photo, photo.vehicle, note, Change(photos=[photo.id]), swatch=photo.color)


def vehicle_name(*parts: object) -> str:
    return " ".join(str(part) for part in parts if part) or "No name"


def words(**values: object) -> dict[str, str]:
    """Labels as a person would type them after `set`."""
    return {field: str(value) for field, value in values.items() if value is not None}


def decided(*fields: str) -> str:
    """An SQL condition: a person has spoken on one of these fields of the photo `p`."""
    listed = ", ".join(f"'{field}'" for field in fields)
    # The plus keeps SQLite from the primary key, which would read every photo's decisions.
    said = (
        f"SELECT subject FROM decisions WHERE author = 'person' AND field IN ({listed}) AND +scope"
    )
    return f"(p.id IN ({said} = 'photo') OR p.listing IN ({said} = 'listing'))"


def decided_among(catalog: Catalog, ids: Iterable[str], *fields: str) -> set[str]:
    """`decided` for a few photos, without reading all that people have said."""
    found = catalog.column(
        f"""SELECT p.id FROM photos p CROSS JOIN decisions
              ON scope = 'listing' AND subject = p.listing OR scope = 'photo' AND subject = p.id
            WHERE p.id {AMONG} AND +author = 'person' AND +field {AMONG}""",
        among(ids),
        among(fields),
    )
    return set(found)
