"""Who decided what about a photo, and which decision wins.

A person outranks a source, which outranks a model. Within one rank, a word on the photo
outranks a word on its listing.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from vmmr_data.core.catalog import Catalog, now
from vmmr_data.core.database import AMONG, among

Author = Literal["person", "source", "model"]
Scope = Literal["listing", "photo"]
Value = str | int | None

STATUSES = ("new", "kept", "rejected")
VIEWS = ("exterior", "interior", "detail")
UNREADABLE = ("corrupt", "too_large", "missing")
GOOD_QUALITY = "good"

_RANK = {"model": 0, "source": 1, "person": 2}
_COPIED_FIELDS = ("make", "model", "year", "color", "view", "box", "split", "duplicate_of")
_BATCH = 2000


class Decision(NamedTuple):
    """`field` is a column of `photos`, or one of these:

    - `quality`, `stock_photo`, `resembles`: what `clean` found.
    - `unsure_color`, `suspect`: a model's question to a person, with its suggestion as the value.
    - `picture`: a person's word on copies. Photos with one value are one picture, those with
      different values are not, and the value is the id of the copy to keep.
    """

    scope: Scope
    subject: str
    field: str
    author: Author
    value: Value
    reason: str
    score: float | None = None


def decide(catalog: Catalog, decisions: Iterable[Decision]) -> None:
    """Record decisions and update the photos. A null value withdraws the author's decision."""
    decisions = list(decisions)
    made_at = now()
    with catalog.transaction():
        catalog.executemany(
            "DELETE FROM decisions WHERE scope = ? AND subject = ? AND field = ? AND author = ?",
            (decision[:4] for decision in decisions if decision.value is None),
        )
        catalog.executemany(
            """INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT (scope, subject, field, author) DO UPDATE
               SET (value, reason, score, made_at)
                   = (excluded.value, excluded.reason, excluded.score, excluded.made_at)
               WHERE (value, reason, score) IS NOT (excluded.value, excluded.reason, excluded.score)
            """,
            ((*decision, made_at) for decision in decisions if decision.value is not None),
        )
        photos = {decision.subject for decision in decisions if decision.scope == "photo"}
        listings = {decision.subject for decision in decisions if decision.scope == "listing"}
        photos.update(
            catalog.column(f"SELECT id FROM photos WHERE listing {AMONG}", among(listings))
        )
        settle(catalog, photos)


def as_stored(catalog: Catalog, decision: Decision) -> Decision:
    """What the same author now says on the same field; deciding it later undoes `decision`."""
    row = catalog.execute(
        """SELECT value, reason, score FROM decisions
           WHERE scope = ? AND subject = ? AND field = ? AND author = ?""",
        decision[:4],
    ).fetchone()
    value, reason, score = row or (None, "", None)
    return decision._replace(value=value, reason=reason, score=score)


def settle(catalog: Catalog, photo_ids: Iterable[str]) -> None:
    """Copy the winning decisions, and the status that follows, into the photos' rows."""
    columns = ", ".join(f"{field} = :{field}" for field in _COPIED_FIELDS)
    ids = sorted(photo_ids)
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        winners = winning_decisions(catalog, batch)
        catalog.executemany(
            f"""UPDATE photos SET {columns}, color_source = :color_source,
                    status = :status, reason = :reason, score = :score,
                    misplaced = misplaced OR (make, model, year) IS NOT (:make, :model, :year)
                WHERE id = :id""",
            (_photo_row(photo_id, winners[photo_id]) for photo_id in batch),
        )


def winning_decisions(catalog: Catalog, photo_ids: list[str]) -> dict[str, dict[str, Decision]]:
    """For each photo, the decision that holds for each field."""
    rows = catalog.execute(
        f"""SELECT p.id, d.scope, d.subject, d.field, d.author, d.value, d.reason, d.score
            FROM photos p CROSS JOIN decisions d
              ON d.scope = 'listing' AND d.subject = p.listing
              OR d.scope = 'photo' AND d.subject = p.id
            WHERE p.id {AMONG}""",
        [among(photo_ids)],
    )
    winners: dict[str, dict[str, Decision]] = defaultdict(dict)
    for photo_id, *rest in sorted(rows, key=lambda row: (_RANK[row[4]], row[1] == "photo")):
        decision = Decision(*rest)
        winners[photo_id][decision.field] = decision
    return winners


def _photo_row(photo_id: str, winners: Mapping[str, Decision]) -> dict[str, object]:
    status, reason, score = _verdict(winners)
    row = {field: winners[field].value if field in winners else None for field in _COPIED_FIELDS}
    color_source = winners["color"].author if "color" in winners else None
    verdict = {"status": status, "reason": reason, "score": score}
    return {**row, **verdict, "id": photo_id, "color_source": color_source}


def _verdict(winners: Mapping[str, Decision]) -> tuple[Value, Value, float | None]:
    """Status, reason and score. Of several faults, the one that says most is named."""
    quality, view = winners.get("quality"), winners.get("view")
    if quality and quality.value in UNREADABLE:
        return "rejected", quality.value, None
    stated = winners.get("status")
    if stated and stated.value == "rejected":
        return "rejected", stated.reason, None
    if quality is None:
        return "new", None, None
    if stated:
        return "kept", None, None
    if stock := winners.get("stock_photo"):
        return "rejected", "stock_photo", stock.score
    if duplicate := winners.get("duplicate_of"):
        return "rejected", "duplicate", duplicate.score
    if quality.value != GOOD_QUALITY:
        return "rejected", quality.value, quality.score
    if view and view.value != "exterior":
        return "rejected", view.value, view.score
    return "kept", None, view.score if view else None
