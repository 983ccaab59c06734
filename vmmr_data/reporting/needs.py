"""The classes that most need more cars, and the command that crawls each."""

import math
import shlex
import statistics
from dataclasses import dataclass
from typing import Any, NamedTuple

from vmmr_data.core.datasets import Dataset
from vmmr_data.core.vehicle_filter import year_range
from vmmr_data.core.workspace import Workspace
from vmmr_data.reporting.distributions import Found

_SHOWN = 15
_FEWEST_CARS = 10  # so that a test split of a tenth gets a whole car
_USUAL_GENERATION = 3  # years


class Need(NamedTuple):
    name: str
    cars: int
    photos: int
    dropped: str | None  # why the dataset lacks the class
    command: str | None


@dataclass(frozen=True)
class Needs:
    wanted: int  # cars a class
    count: int  # classes with fewer
    shown: list[Need]


def crawling_needs(workspace: Workspace, found: Found, dataset: Dataset | None) -> Needs:
    wanted = _cars_wanted(found, dataset) if found else _FEWEST_CARS
    dropped = dataset.description["dropped"] if dataset else {}
    short = [(name, own) for name, own in found.items() if own["cars"] < wanted]
    short.sort(key=lambda item: (item[1]["cars"], item[1]["photos"], item[0]))
    shown = [
        Need(name, own["cars"], own["photos"], dropped.get(name), _command(workspace, own, wanted))
        for name, own in short[:_SHOWN]
    ]
    return Needs(wanted, len(short), shown)


def _cars_wanted(found: Found, dataset: Dataset | None) -> int:
    """Enough to reach the target without copies; with no target, to match the median class."""
    sizes = [own["photos"] for own in found.values()]
    photos = statistics.median_high(sizes)
    if dataset:
        options, target = dataset.description["options"], dataset.description["target"]
        training_share = 1 - options["val"] - options["test"]
        photos = max(target / training_share or photos, options["min_photos"])
    cars = sum(own["cars"] for own in found.values())
    return max(math.ceil(photos * cars / sum(sizes)), _FEWEST_CARS)


def _command(workspace: Workspace, labels: dict[str, Any], cars: int) -> str | None:
    """None for a color, which `crawl` cannot ask for."""
    if "make" not in labels:
        return None
    flags: dict[str, object] = {k: _one_name(labels[k]) for k in ("make", "model") if k in labels}
    if "model" not in labels:
        flags["by"] = "make"
    elif "year" in labels:
        flags |= {"year": labels["year"], "by": "year"}
    elif "generation" in labels:  # `crawl` counts by year, so the years share the quota
        years = year_range(labels["generation"])
        if len(years) in range(1, 100):
            flags["year"] = labels["generation"]
        flags["by"] = "year"
        cars = math.ceil(cars / (len(years) if "year" in flags else _USUAL_GENERATION))
    words = [word for flag, value in flags.items() for word in (f"--{flag}", str(value))]
    return shlex.join(
        ["vmmr-data", "crawl", "URL", *words, "--per-class", str(cars), "-w", str(workspace.root)]
    )


def _one_name(name: str) -> str:
    """A comma would part it into two names, and a control character could steer a terminal."""
    return "".join(c if c.isprintable() and c != "," else " " for c in name)
