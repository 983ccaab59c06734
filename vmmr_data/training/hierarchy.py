"""How classes nest: years and generations within a model, and models within a make."""

from collections.abc import Mapping
from typing import Any

Classes = Mapping[str, Mapping[str, Any]]  # each class's labels, in the order of a model's outputs

LEVELS = {"make": ("make",), "model": ("make", "model")}


def group_numbers(classes: Classes, level: str) -> list[int]:
    """For each class, the number of its make or model, counted as they first appear."""
    numbers: dict[tuple[Any, ...], int] = {}
    keys = (tuple(labels.get(label) for label in LEVELS[level]) for labels in classes.values())
    return [numbers.setdefault(key, len(numbers)) for key in keys]
