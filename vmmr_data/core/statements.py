"""What sources say about their cars: stored word for word, and read into decisions."""

from dataclasses import dataclass, fields
from typing import Literal

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import Decision, Scope, decide
from vmmr_data.core.names import Names


@dataclass(frozen=True)
class Statement:
    """A source's own words. With `exact`, make and model are published names and stay whole."""

    exact: bool = False
    title: str | None = None
    make: str | None = None
    model: str | None = None
    year: str | int | None = None
    year_kind: Literal["model", "registration"] | None = None
    color: str | None = None
    body: str | None = None


_FIELDS = [field.name for field in fields(Statement)]


def store_statement(
    catalog: Catalog, names: Names, scope: Scope, subject: str, statement: Statement
) -> list[Decision]:
    """Store the words, and return the decisions that they amount to."""
    catalog.execute(
        f"INSERT OR REPLACE INTO statements VALUES (?, ?{', ?' * len(_FIELDS)})",
        (scope, subject, *(getattr(statement, name) for name in _FIELDS)),
    )
    return read_statement(names, scope, subject, statement)


def read_statement(names: Names, scope: Scope, subject: str, said: Statement) -> list[Decision]:
    vehicle = names.resolve(title=said.title, make=said.make, model=said.model, year=said.year)
    values = {
        "make": said.make if said.exact and said.make else vehicle.make,
        "model": said.model if said.exact and said.model else vehicle.model,
        "year": vehicle.year,
        "color": names.color(said.color),
    }
    reasons = {field: "stated" if getattr(said, field) else "inferred" for field in values}
    return [Decision(scope, subject, f, "source", values[f], reasons[f]) for f in values]


def reread_statements(catalog: Catalog, names: Names) -> None:
    """Read every stored statement again, as is due when the user's aliases change."""
    page: tuple[str, str] = ("", "")
    while rows := catalog.execute(
        "SELECT * FROM statements WHERE (scope, subject) > (?, ?) ORDER BY 1, 2 LIMIT 2000", page
    ).fetchall():
        decide(
            catalog,
            (
                decision
                for scope, subject, *words in rows
                for decision in read_statement(names, scope, subject, Statement(*words))
            ),
        )
        page = rows[-1]["scope"], rows[-1]["subject"]
