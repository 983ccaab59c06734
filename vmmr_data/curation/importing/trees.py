"""Turns a tree's photos into entries: by their folders, and failing that by their names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vmmr_data.core.names import Names
from vmmr_data.core.statements import Statement
from vmmr_data.curation.importing.entries import (
    Car,
    Entry,
    as_text,
    lone_car,
    name_under,
    photo_facts,
)
from vmmr_data.curation.importing.folder_kinds import folder_kinds
from vmmr_data.curation.importing.folders import Place, Tree
from vmmr_data.curation.importing.identifiers import (
    find_vin,
    group_by_name,
    is_long_number,
    split_words,
    stock_number,
)


def tree_entries(root: Path, photos: Sequence[Path], names: Names, as_is: bool) -> list[Entry]:
    tree = Tree(root, photos, names, as_is)
    cars: dict[Path, Car] = {}
    entries = []
    for folder, files in tree.files.items():
        place = tree.place(folder)
        facts = photo_facts(place.split)
        if place.listing and len(set(filter(None, (find_vin(f.stem) for f in files)))) < 2:
            car = cars.setdefault(place.listing, _folder_car(tree, place.listing, files))
            entries += [Entry(file, car, facts) for file in files]
        else:
            entries += [Entry(file, car, facts) for file, car in _by_name(tree, place, files)]
    return entries


def _folder_car(tree: Tree, folder: Path, files: list[Path]) -> Car:
    place = tree.place(folder)
    vin = place.vin or find_vin(files[0].stem)
    return Car(as_text(folder), name_under(tree.root, folder), place.said, vin, _real(place.stock))


def _by_name(tree: Tree, place: Place, files: list[Path]) -> Iterator[tuple[Path, Car]]:
    folder = files[0].parent
    class_words = set(split_words(" ".join(folder.parts[len(tree.root.parts) - 1 :])))
    groups = group_by_name(files, class_words)
    is_labelled = bool(place.said.make or place.said.title)
    kinds = {} if is_labelled else folder_kinds(tree.names, groups)
    cars = {}
    for name, group in groups.items():
        if kinds.get(name) in ("make", "family", "published"):
            continue  # "toyota_camry_2016_001.jpg" counts a class's photos
        said = place.said if is_labelled else _named(tree, place.said, group[0].stem, name)
        car = Car(
            f"{as_text(folder)}#{as_text(name)}",
            name_under(tree.root, folder / name),
            said,
            find_vin(name),
            _real(stock_number(name)),
        )
        cars.update(dict.fromkeys(group, car))
    for file in files:
        if file not in cars:
            said = place.said if is_labelled else _named(tree, place.said, file.stem)
            cars[file] = lone_car(tree.root, file, said)
        yield file, cars[file]


def _named(tree: Tree, said: Statement, *titles: str) -> Statement:
    """Where no folder names the vehicle, the file's name may."""
    for title in map(as_text, reversed(titles)):
        if tree.names.read_title(title).make:
            return replace(said, title=title)
    return said


def _real(stock: str | None) -> str | None:
    return stock if stock and is_long_number(stock) else None
