"""The `make`, `model` and `year` options that `crawl` and `balance` share."""

import re
from typing import TYPE_CHECKING

from vmmr_data.core.files import slug
from vmmr_data.core.settings import require

if TYPE_CHECKING:
    from vmmr_data.core.names import Names, Vehicle

Listed = str | tuple[str, ...]
Years = int | str | None


def listed(typed: Listed) -> list[str]:
    """The names in a repeated flag, a list, or a text with commas."""
    texts = [typed] if isinstance(typed, str) else typed
    return [name.strip() for text in texts for name in text.split(",")]


def year_range(typed: Years) -> range:
    """`2016`, `2014-2018`, `2014-` or `-2018`; empty for anything else."""
    found = re.fullmatch(r"(\d{4})?([-–])?(\d{4})?", str(typed).replace(" ", ""))
    first, dash, last = found.groups() if found else (None, None, None)
    if dash and (first or last):
        return range(int(first or 0), int(last or 9999) + 1)
    return range(int(first), int(first) + 1) if first and not last else range(0)


def check_filter(make: Listed, model: Listed, year: Years) -> None:
    for option, typed in (("make", make), ("model", model)):
        # As from an unset shell variable, which must not mean all.
        require(all(listed(typed)), f"--{option} holds an empty name")
    require(
        year is None or year_range(year),
        f"--year must look like 2016, 2014-2018, 2014- or -2018, not '{year}'",
    )


class VehicleFilter:
    """A vehicle that does not state what the filter asks about does not pass."""

    def __init__(self, names: "Names", make: Listed, model: Listed, year: Years) -> None:
        self._names = names
        self._makes = {slug(names.resolve(make=typed).make) for typed in listed(make)}
        self._models = listed(model)
        self._years = None if year is None else year_range(year)

    def passes(self, vehicle: "Vehicle") -> bool:
        return (
            self.passes_make(vehicle)
            and (not self._models or self._passes_model(vehicle))
            and (self._years is None or (vehicle.year or -1) in self._years)
        )

    def passes_make(self, vehicle: "Vehicle") -> bool:
        return not self._makes or slug(self._names.resolve(make=vehicle.make).make) in self._makes

    def _passes_model(self, vehicle: "Vehicle") -> bool:
        """By family on both sides, since a published set keeps names such as `TT RS Coupe`."""
        own, *wanted = (
            slug(self._names.resolve(make=vehicle.make, model=model).model)
            for model in (vehicle.model, *self._models)
        )
        return bool(vehicle.model) and own in wanted
