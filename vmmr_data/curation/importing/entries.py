"""What every kind of source is read into, before anything is copied."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from vmmr_data.core.intake import PhotoFacts
from vmmr_data.core.statements import Statement

Split = Literal["train", "val", "test"]

SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}

MOST_PHOTOS_OF_A_CAR = 120
"""A folder or a shared name that holds more than this is a class, whatever it is called."""


class Car(NamedTuple):
    """A listing to be. `origin` identifies it and `name` becomes its id."""

    origin: str
    name: str
    statement: Statement
    vin: str | None = None
    stock: str | None = None
    is_guess: bool = False
    """Nothing says which car the photo shows, so it stands as a listing of its own."""


class Entry(NamedTuple):
    """One photo: a file, or an address to download."""

    location: Path | str
    car: Car
    facts: PhotoFacts | None = None


@dataclass
class Reading:
    layout: str
    entries: list[Entry]
    other_files: int = 0
    warnings: list[str] = field(default_factory=list)


def as_text(location: Path | str) -> str:
    """A path as the catalog can store it, even where its bytes are not UTF-8."""
    return os.fsencode(location).decode(errors="backslashreplace")


def lone_car(root: Path, file: Path, statement: Statement) -> Car:
    return Car(as_text(file), name_under(root, file), statement, is_guess=True)


def name_under(root: Path, path: Path) -> str:
    return as_text("/".join(path.parts[len(root.parts) :]) or root.name)


def photo_facts(
    split: Split | None, box: tuple[int, ...] | None = None, own: Statement | None = None
) -> PhotoFacts | None:
    return PhotoFacts(own, split, box) if split or box or own else None
