"""Reads labels, splits and listings from the names of a tree's folders."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.core.names.years import is_year
from vmmr_data.core.statements import Statement
from vmmr_data.curation.importing.classes import class_statement
from vmmr_data.curation.importing.entries import MOST_PHOTOS_OF_A_CAR, SPLITS, Split, as_text
from vmmr_data.curation.importing.folder_kinds import Kind, folder_kinds
from vmmr_data.curation.importing.identifiers import (
    find_vin,
    is_general,
    is_long_number,
    split_words,
    stock_number,
)

_DEEPEST = 100


@dataclass(frozen=True)
class Place:
    """What a folder and those above it say of the photos inside."""

    said: Statement = Statement()  # noqa: RUF009 (frozen)
    split: Split | None = None
    listing: Path | None = None
    vin: str | None = None
    stock: str | None = None


class Tree:
    """The folders that hold `photos`, all of which lie under `root`."""

    def __init__(self, root: Path, photos: Sequence[Path], names: Names, as_is: bool) -> None:
        self.root, self.names, self.as_is = root, names, as_is
        self.files: defaultdict[Path, list[Path]] = defaultdict(list)
        for photo in photos:
            self.files[photo.parent].append(photo)
        self._sizes: Counter[Path] = Counter()
        self._children: defaultdict[Path, set[str]] = defaultdict(set)
        for folder, files in self.files.items():
            if (depth := len(folder.parts) - len(root.parts)) > _DEEPEST:
                raise VmmrError(f"{as_text(files[0])} lies more than {_DEEPEST} folders deep")
            for level in (folder, *folder.parents[:depth]):
                self._sizes[level] += len(files)
                self._children[level.parent].add(level.name)
        self._kinds: dict[Path, dict[str, Kind | None]] = {}
        self._places = {root: self._read_root()}

    def place(self, folder: Path) -> Place:
        if folder not in self._places:
            self._places[folder] = self._read(folder, self.place(folder.parent))
        return self._places[folder]

    def _read_root(self) -> Place:
        """The folder that the user named may be a part of a tree: cars/toyota/camry/2016."""
        levels = [*self.root.parents[:3][::-1], self.root]
        for top in range(len(levels) - 1):
            make = self.names.known_make(levels[top].name)
            if make and self.names.known_model(make, levels[top + 1].name):
                place = Place(Statement(self.as_is, make=levels[top].name))
                for level in levels[top + 1 :]:
                    place = self._read_under_make(level, place)
                return place
        place = self._read(self.root, Place())
        # "lot-12" and "Ford of Springfield" hold many cars; "2016 Kia Rio/interior" is one.
        holds_others = not all(map(is_general, self._children[self.root]))
        if holds_others or (place.stock and not is_long_number(place.stock)):
            vehicle = self.names.read_title(place.said.title or "")
            is_named = self.names.known_model(vehicle.make or "", vehicle.model or "")
            place = Place(place.said if is_named or not place.listing else Statement(), place.split)
        # Many people's first folder is called "test".
        return place if self.as_is else replace(place, split=None)

    def _read(self, folder: Path, above: Place) -> Place:
        name, said = as_text(folder.name), above.said
        if split := SPLITS.get(name.casefold().removeprefix("cars_")):
            return replace(above, split=split)
        kind = self._kind(folder)
        if said.make and not said.title and not self._starts_anew(name, kind, said):
            return self._read_under_make(folder, above)
        if kind == "make" and not (said.title and not self.names.known_make(name)):
            make = name if self.names.known_make(name) else self.names.read_title(name).make
            return Place(Statement(self.as_is, None, make or name, color=said.color), above.split)
        if kind == "published" or (kind and self.as_is and not said.title):
            stated = class_statement(self.names, name, self.as_is)
            return Place(replace(stated, color=said.color), above.split)
        if kind:
            place = Place(Statement(title=name, color=said.color), above.split)
            is_one_car = kind == "advert" and not self._is_in_two_splits(folder)
            return self._as_listing(folder, place) if is_one_car else place
        if self._is_unlisted_make(folder, above):
            return Place(Statement(self.as_is, None, name), above.split)
        return self._read_detail(folder, above)

    def _starts_anew(self, name: str, kind: Kind | None, said: Statement) -> bool:
        """Whether a folder under a make's names a whole vehicle, as "2016 Toyota Camry" does."""
        if kind not in ("advert", "published") or self._is_model(said, name):
            return False
        return bool(said.model or self.names.read_title(name).year) and not self.as_is

    def _is_model(self, said: Statement, name: str) -> bool:
        make = self.names.resolve(make=said.make).make
        return bool(make and not said.model and self.names.known_model(make, name))

    def _read_under_make(self, folder: Path, above: Place) -> Place:
        name, said = as_text(folder.name), above.said
        if said.model or above.listing:
            return self._read_detail(folder, above)
        if not self._is_model(said, name):
            stock = stock_number(name)
            is_number = stock and is_long_number(stock)
            is_other = is_year(name) or find_vin(name) or is_number or self._is_color(name)
            if is_other or is_general(name):
                return self._read_detail(folder, above)
            if self.names.resolve(make=said.make, title=name).year and not self.as_is:
                return self._as_listing(folder, replace(above, said=replace(said, title=name)))
        return replace(above, said=replace(said, model=name))

    def _read_detail(self, folder: Path, above: Place) -> Place:
        """A year, a color, or one car's folder."""
        name, said = as_text(folder.name), above.said
        is_labelled = bool(said.make or said.title)
        if is_year(name):
            # Above any vehicle, or inside an advert, it is the year of the photos.
            is_the_cars = is_labelled and not said.year and not above.listing
            return replace(above, said=replace(said, year=name)) if is_the_cars else above
        if self._is_color(name):
            return replace(above, said=replace(said, color=name))
        stock = stock_number(name)
        if find_vin(name) or (stock and not (above.listing and stock.isdigit() and is_labelled)):
            return self._as_listing(folder, above, stock)
        if is_labelled and not above.listing and not is_general(name):
            return self._as_listing(folder, above)
        return above

    def _as_listing(self, folder: Path, place: Place, stock: str | None = None) -> Place:
        vin = find_vin(folder.name)
        if self._sizes[folder] > MOST_PHOTOS_OF_A_CAR and not vin:
            return place
        return replace(place, listing=folder, vin=vin, stock=stock)

    def _kind(self, folder: Path) -> Kind | None:
        if folder.parent not in self._kinds:
            self._kinds[folder.parent] = folder_kinds(self.names, self._children[folder.parent])
        return self._kinds[folder.parent].get(folder.name)

    def _is_color(self, name: str) -> bool:
        return len(split_words(name)) == 1 and self.names.color(name) is not None

    def _is_in_two_splits(self, folder: Path) -> bool:
        """A name under both train/ and test/ is a class's, since a car lives in one split."""
        if folder.parent.name.casefold() not in SPLITS:
            return False
        top = folder.parent.parent
        splits = [name for name in self._children[top] if name.casefold() in SPLITS]
        return sum(folder.name in self._children[top / split] for split in splits) > 1

    def _is_unlisted_make(self, folder: Path, above: Place) -> bool:
        """Whether it heads a make/model/year tree, though no list has its name."""
        if folder == self.root or above.said.title or not split_words(folder.name):
            return False
        models = self._children[folder]
        if not models or is_general(folder.name):
            return False
        years = [year for model in models for year in self._children[folder / model]]
        is_wrapper = any(folder_kinds(self.names, models).values())
        return bool(years) and all(map(is_year, years)) and not is_wrapper
