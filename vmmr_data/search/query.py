"""`query`: from a phrase or a witness's report to the vehicles to look for."""

from dataclasses import dataclass

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names


@dataclass(frozen=True)
class Target:
    """One vehicle to look for. None means any; `model` is the family, and lists are sorted."""

    make: str | None
    model: str | None
    years: list[int] | None
    colors: list[str] | None


@dataclass(frozen=True)
class Query:
    """A vehicle matches if it fits any one of `targets`, of which there is at least one."""

    targets: list[Target]


def query(text: str, names: Names | None = None) -> Query:
    """Raises VmmrError where `text` describes no vehicle, or only an impossible one."""
    names = names or Names()
    vehicle, color = names.read_title(text), names.color(text)
    if not (vehicle.make or color):
        raise VmmrError("the text describes no vehicle")
    years = [vehicle.year] if vehicle.year else None
    return Query([Target(vehicle.make, vehicle.model, years, [color] if color else None)])
