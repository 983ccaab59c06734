"""`set`: a person's corrections, which outrank sources and models and outlive every rerun."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import UNREADABLE, VIEWS, Decision, Scope, Value, decide
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import COLORS, Names, Vehicle
from vmmr_data.core.progress import counted
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace

FIELDS = ("make", "model", "year", "color", "view", "status")

Subject = tuple[Scope, str]

_PHOTOS = """SELECT p.id, make, reason, as_is FROM photos p
             JOIN listings l ON l.id = listing JOIN sources ON address = l.source"""


@dataclass(frozen=True)
class CorrectionSummary:
    photos: int
    values: dict[str, Value]  # as recorded; None where a correction was withdrawn

    def __str__(self) -> str:
        said = ", ".join(f"{k} {v}" for k, v in self.values.items() if v is not None)
        photos = counted(self.photos, "photo")
        return f"Set {said} on {photos}." if said else f"Withdrew the corrections of {photos}."


def correct(
    workspace: PathLike,
    ids: str | Sequence[str],
    *,
    make: str | None = None,
    model: str | None = None,
    year: int | str | None = None,
    color: str | None = None,
    view: str | None = None,
    status: str | None = None,
    reset: bool = False,
) -> CorrectionSummary:
    """Record corrections for photos or whole listings: all of them, or none on an error.

    `reset` withdraws earlier corrections first.
    """
    typed = dict(zip(FIELDS, (make, model, year, color, view, status), strict=True))
    given = {field: str(value).strip() for field, value in typed.items() if value is not None}
    require(given or reset, f"say what to set: any of --{', --'.join(FIELDS)}, or --reset")
    workspace = Workspace(workspace)
    with workspace.catalog() as catalog:
        names = [ids] if isinstance(ids, str) else ids
        subjects = [_find(workspace, catalog, name) for name in names]
        decisions, summary = read_corrections(workspace.names, catalog, subjects, given, reset)
        decide(catalog, decisions)
        workspace.follow_labels(catalog)
    return summary


def read_corrections(
    names: Names,
    catalog: Catalog,
    subjects: Iterable[Subject],
    given: Mapping[str, str],
    reset: bool = False,
) -> tuple[list[Decision], CorrectionSummary]:
    """The decisions that a person's words amount to, whether typed after `set` or in `review`."""
    decisions, photos = [], set[str]()
    values: dict[str, Value] = {}
    published = cache(partial(_published_name, catalog))
    for scope, subject in subjects:
        key = "p.id" if scope == "photo" else "listing"
        rows = catalog.execute(f"{_PHOTOS} WHERE {key} = ?", [subject]).fetchall()
        make = given.get("make", rows[0]["make"] if rows else None)
        exact = published(make, given.get("model")) if rows and rows[0]["as_is"] else None
        vehicle = exact or names.resolve(make=make, model=given.get("model"))
        values = dict.fromkeys(FIELDS if reset else ()) | _read(names, given, vehicle)
        if scope == "photo" and values.get("status") == "kept" and rows[0]["reason"] in UNREADABLE:
            raise VmmrError(f"{subject} cannot be kept, since it is {rows[0]['reason']}")
        photos.update(row["id"] for row in rows)
        for field, value in (values | {"picture": None} if reset else values).items():
            if scope == "listing":  # the later word holds for every photo of the car
                decisions += [Decision("photo", r[0], field, "person", None, "") for r in rows]
            decisions.append(Decision(scope, subject, field, "person", value, "manual"))
    return decisions, CorrectionSummary(len(photos), values)


def _find(workspace: Workspace, catalog: Catalog, name: str) -> Subject:
    """A photo goes by its id or by its file in `raw/`, whose name is that id."""
    if catalog.value("SELECT 1 FROM listings WHERE id = ?", name):
        return "listing", name
    if photo := catalog.value("SELECT id FROM photos WHERE id = ?", Path(name).stem):
        return "photo", photo
    raise VmmrError(f"{workspace.root} has no photo or listing '{name}'; `list` shows their ids")


def _published_name(catalog: Catalog, make: str | None, model: str | None) -> Vehicle | None:
    """A benchmark's class keeps its whole name, where reading it would leave only the family."""
    row = catalog.execute(
        """SELECT make, model FROM statements WHERE exact AND make = ? COLLATE NOCASE
           AND model IS COALESCE(?, model) COLLATE NOCASE""",
        (make, model),
    ).fetchone()
    return Vehicle(row["make"], row["model"], None) if row else None


def _read(names: Names, given: Mapping[str, str], vehicle: Vehicle) -> dict[str, Value]:
    """Spell the values as the sources' are spelled, so that they fall into the same classes."""
    view, status = (given.get(field, "").lower() for field in ("view", "status"))
    readings: dict[str, tuple[Value, str]] = {
        "make": (vehicle.make, "a name"),
        "model": (vehicle.model, "a name"),
        "year": (names.resolve(year=given.get("year")).year, "a year such as 2016"),
        "color": (names.color(given.get("color")), f"one of {', '.join(COLORS)}"),
        "view": (view if view in VIEWS else None, f"one of {', '.join(VIEWS)}"),
        "status": (status if status in ("kept", "rejected") else None, "kept or rejected"),
    }
    for field, text in given.items():
        require(readings[field][0], f"{field} must be {readings[field][1]}, not '{text}'")
    return {field: readings[field][0] for field in given}
