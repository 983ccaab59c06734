"""`query`: from a phrase or a witness's report to the vehicles to look for."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby

from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.names import COLORS, Names
from vmmr_data.core.names.years import EARLIEST, LATEST
from vmmr_data.core.progress import log
from vmmr_data.searching.descriptions.details import attach_details
from vmmr_data.searching.descriptions.linking import link
from vmmr_data.searching.descriptions.mentions import outline
from vmmr_data.searching.descriptions.naming import confirm_names
from vmmr_data.searching.descriptions.scanning import scan
from vmmr_data.searching.descriptions.vehicles import Vehicle

MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class Target:
    """One vehicle to look for. None means any; `model` is the family, and lists are sorted."""

    make: str | None
    model: str | None
    years: list[int] | None
    colors: list[str] | None

    def __str__(self) -> str:
        name = f"{self.make} {self.model or '(any model)'}" if self.make else "any vehicle"
        return f"{name}, {years_in_words(self.years)}, {colors_in_words(self.colors)}"


@dataclass(frozen=True)
class Query:
    """A vehicle matches if it fits any one of `targets`, of which there is at least one."""

    targets: list[Target]

    def __str__(self) -> str:
        return "\n".join(map(str, self.targets))


def query(text: str, names: Names | None = None) -> Query:
    """Read the vehicles that an English `text` describes; `names` brings a workspace's aliases.

    Raises VmmrError where it describes none, or only an impossible one such as a Hyundai Civic.
    A vehicle that is left out beside others is logged as a warning.
    """
    check_size(len(text))
    cues = scan(text, names or _built_in_names())
    confirm_names(cues)
    mentions = outline(cues)
    attach_details(mentions)
    vehicles = link(mentions)
    faults = list(dict.fromkeys(vehicle.fault for vehicle in vehicles if vehicle.fault))
    valid = [vehicle for vehicle in vehicles if vehicle.is_described() and not vehicle.fault]
    wanted = [vehicle for vehicle in valid if vehicle.is_stolen or not vehicle.is_bystander]
    if faults and not wanted:
        raise VmmrError(faults[0])
    if not valid:
        raise VmmrError(
            "the text describes no vehicle to look for; give a make, a model, a year or a color, "
            "as in 'dark grey Prius, about 2014'"
        )
    for fault in faults:
        log.warning("left out: %s", fault)
    for doubt in dict.fromkeys(doubt for vehicle in wanted for doubt in vehicle.doubts()):
        log.warning("%s", doubt)
    targets = _targets(wanted or valid)
    for name, target in _targets(valid).items():
        if name not in targets:
            log.warning("left out, as a witness's, a victim's or the police's own: %s", target)
    return Query(list(targets.values()))


def check_size(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UsageError(
            f"the text is longer than {MAX_CHARACTERS:,} characters; give the part that "
            "describes the vehicle"
        )


@cache
def _built_in_names() -> Names:
    return Names()


def _targets(vehicles: list[Vehicle]) -> dict[str, Target]:
    """Each different target once, under its own words."""
    targets = (
        Target(make, model, vehicle.years(), vehicle.colors())
        for vehicle in vehicles
        for make, model in vehicle.pairs or [(None, None)]
    )
    return {str(target): target for target in targets}


def years_in_words(years: list[int] | None) -> str:
    if years is None:
        return "any year"
    parts = []
    for _, run in groupby(enumerate(years), lambda pair: pair[1] - pair[0]):
        first, *rest = (year for _, year in run)
        if not rest:
            parts.append(str(first))
        elif first == EARLIEST:
            parts.append(f"{rest[-1]} or older")
        else:
            parts.append(f"{first} or newer" if rest[-1] == LATEST else f"{first}-{rest[-1]}")
    return " or ".join(parts)


def colors_in_words(colors: list[str] | None) -> str:
    others = [color for color in COLORS if color not in (colors or COLORS)]
    if colors and len(colors) < len(others):
        return " or ".join(colors)
    return f"any color but {' or '.join(others)}" if others else "any color"
