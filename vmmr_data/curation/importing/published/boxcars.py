"""BoxCars116k (Sochor, Špaňhel and Herout, 2018), from its JSON files; pickles can run code."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.curation.importing.classes import class_statement
from vmmr_data.curation.importing.entries import SPLITS, Car, Entry, Split, as_text, photo_facts

# Of the set's tasks, this one's classes are the full annotation: make, model, body and generation.
_TASK = "hard"


def read(root: Path, names: Names, as_is: bool) -> Iterator[Entry]:
    """One tracked vehicle is one listing. The masks beside the photos are left out."""
    if not (root / "json_data" / "dataset.json").is_file():
        if (root / "classification_splits.pkl").is_file():
            raise VmmrError(f"{root} is BoxCars116k without its json_data folder, which is needed")
        return
    dataset = _load(root / "json_data" / "dataset.json")
    if "samples" not in dataset:  # another set with a file of this name
        return
    splits = _splits(root / "json_data" / "classification_splits.json")
    for number, vehicle in enumerate(dataset["samples"]):
        said = class_statement(names, vehicle["annotation"], as_is)
        car = Car(f"{as_text(root)}#{number}", f"boxcars-{number}", said)
        for instance in vehicle["instances"]:
            path = Path(instance["path"])
            if not (text := f"{vehicle['annotation']}: {path}").isprintable():
                raise ValueError(f"{text!a} is not plain text")
            if path.is_absolute() or ".." in path.parts:
                raise ValueError(f"{path} lies outside the set")
            left, top, width, height = map(round, instance["2DBB"])
            box = (max(left, 0), max(top, 0), left + width, top + height)
            yield Entry(root / "images" / path, car, photo_facts(splits.get(number), box))


def _splits(path: Path) -> dict[int, Split]:
    """Each part of a task lists pairs of a vehicle's position and its class."""
    task = _load(path)[_TASK] if path.is_file() else {}
    return {int(pair[0]): SPLITS[part] for part in task if part in SPLITS for pair in task[part]}


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())
