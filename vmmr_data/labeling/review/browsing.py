"""The browser over all photos: its filters, and all that is known of one photo."""

from collections.abc import Mapping
from typing import Any

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import STATUSES, winning_decisions
from vmmr_data.core.names import Names
from vmmr_data.core.settings import require
from vmmr_data.curation.corrections import FIELDS
from vmmr_data.labeling.review.cards import Card, decided, photos_of, plain_tile

_MISSING = "?"  # asks for the photos that have no value
_COLUMNS = ("status", "reason", "view", "make", "model", "year", "color", "listing")
_CONDITIONS = {
    **{column: f"{column} IS NULLIF(:{column}, '{_MISSING}')" for column in _COLUMNS},
    "year": f"CAST(year AS TEXT) IS NULLIF(:year, '{_MISSING}')",
    "source": "listing IN (SELECT id FROM listings WHERE source = :source)",
    "decided": decided(*FIELDS, "picture"),
}
_LONGEST_SEARCH = 8  # words
_HAS_WORD = """(
    printf('%s %s %s %s %s %s', id, listing, source, make, model, year) LIKE :{0} ESCAPE '\\'
    OR listing IN (SELECT subject FROM statements WHERE title LIKE :{0} ESCAPE '\\')
    OR id IN (SELECT subject FROM statements WHERE title LIKE :{0} ESCAPE '\\'))"""


def matching_rows(catalog: Catalog, filters: Mapping[str, str]) -> str:
    """The photos, listing by listing, as a JSON list of row numbers: shorter to send than ids."""
    values = dict(filters)
    search = values.pop("search", "").split()
    require(len(search) <= _LONGEST_SEARCH, f"search for at most {_LONGEST_SEARCH} words")
    for name in values:
        require(name in _CONDITIONS, f"there is no filter '{name}'")
    conditions = [_CONDITIONS[name] for name in values]
    for number, word in enumerate(search):
        values[f"word{number}"] = "%" + "".join(f"\\{letter}" for letter in word) + "%"
        conditions.append(_HAS_WORD.format(f"word{number}"))
    # With a filter, reading the table in its own order and sorting beats following the index.
    order = "+listing" if conditions else "listing"
    rows: str = catalog.execute(
        f"""SELECT json_group_array(number) FROM (
                SELECT rowid AS number FROM photos p WHERE {" AND ".join(conditions) or 1}
                ORDER BY {order}, rowid)""",
        values,
    ).fetchone()[0]
    return rows


def row_card(catalog: Catalog, row: int) -> Card:
    photo_id = catalog.value("SELECT id FROM photos WHERE rowid = ?", row)
    return Card([plain_tile(photo) for photo in photos_of(catalog, "photo", photo_id)])


def choices(catalog: Catalog, names: Names) -> dict[str, Any]:
    """What the filters offer, and the names that the editor completes."""
    used = catalog.execute("SELECT DISTINCT make, model FROM photos WHERE make IS NOT NULL")
    distinct = "SELECT DISTINCT {0} FROM photos WHERE {0} IS NOT NULL ORDER BY 1"
    return {
        "vehicles": [tuple(row) for row in used],
        "known": list(names.families().items()),
        "year": catalog.column(distinct.format("year"))[::-1],
        "reason": catalog.column(distinct.format("reason")),
        "source": catalog.column("SELECT address FROM sources ORDER BY 1"),
    }


def facts(catalog: Catalog, photo_id: str) -> dict[str, Any] | None:
    """Who decided what, where the photo came from, and the other photos of its listing."""
    row = catalog.execute("SELECT listing, source FROM photos WHERE id = ?", [photo_id])
    if not (photo := row.fetchone()):
        return None
    winners = winning_decisions(catalog, [photo_id])[photo_id]
    return {
        "source": photo["source"],
        "authors": {field: decision.author for field, decision in winners.items()},
        "listing": [plain_tile(p) for p in photos_of(catalog, "listing", photo["listing"])],
    }


def statuses(catalog: Catalog) -> dict[str, int]:
    """One pass with no sorting, since the page asks again after each decision."""
    sums = ", ".join(f"COUNT(*) FILTER (WHERE status = '{name}')" for name in STATUSES)
    return dict(
        zip(STATUSES, catalog.execute(f"SELECT {sums} FROM photos").fetchone(), strict=True)
    )
