"""Stanford Cars (Krause, Stark, Deng and Fei-Fei, 2013), in both of its published forms."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vmmr_data.core.names import Names
from vmmr_data.core.statements import Statement
from vmmr_data.curation.importing.classes import class_statement
from vmmr_data.curation.importing.entries import Entry, Split, lone_car, photo_facts
from vmmr_data.curation.importing.published.files import cell, photos_in, read_mat

_DEVKITS = ("devkit", "car_devkit/devkit", ".")
MARKS = ("cars_annos.mat", *(f"{folder}/cars_meta.mat" for folder in _DEVKITS))

_ANNOTATIONS: dict[Split, tuple[str, ...]] = {
    "train": ("cars_train_annos.mat",),
    "test": ("cars_test_annos_withlabels.mat", "cars_test_annos.mat"),
}


def read(root: Path, names: Names, as_is: bool) -> Iterator[Entry]:
    has_one_folder = (root / "cars_annos.mat").is_file() and (root / "car_ims").is_dir()
    classes, photos = _one_folder(root) if has_one_folder else _devkit(root)
    said = [class_statement(names, cell(name), as_is) for name in classes]
    for file, split, record in photos:
        # The devkit's own test annotations have no class.
        has_class = "class" in record.dtype.names
        statement = said[int(cell(record["class"])) - 1] if has_class else Statement()
        box = tuple(int(cell(record[f"bbox_{corner}"])) for corner in ("x1", "y1", "x2", "y2"))
        yield Entry(file, lone_car(root, file, statement), photo_facts(split, box))


def _one_folder(root: Path) -> tuple[Any, list[tuple[Path, Split, Any]]]:
    variables = read_mat(root / "cars_annos.mat")
    records = {Path(cell(r["relative_im_path"])).stem: r for r in variables["annotations"].flat}
    return variables["class_names"].flat, [
        (file, "test" if cell(record["test"]) else "train", record)
        for file, record in _pair(root, ["car_ims"], records)
    ]


def _devkit(root: Path) -> tuple[Any, list[tuple[Path, Split, Any]]]:
    folders = [root / name for name in _DEVKITS]
    meta = _first(folders, ("cars_meta.mat",))
    photos = []
    for split, file_names in _ANNOTATIONS.items():
        if annotations := _first(folders, file_names):
            records = {Path(cell(r["fname"])).stem: r for r in annotations["annotations"].flat}
            paired = _pair(root, [f"cars_{split}", split], records)
            photos += [(file, split, record) for file, record in paired]
    return (meta["class_names"].flat, photos) if meta else ((), [])


def _first(folders: list[Path], file_names: tuple[str, ...]) -> dict[str, Any] | None:
    paths = (folder / name for name in file_names for folder in folders)
    return next((read_mat(path) for path in paths if path.is_file()), None)


def _pair(root: Path, folders: list[str], records: dict[str, Any]) -> list[tuple[Path, Any]]:
    """By stem, since copies re-encode the photos; some also nest a folder in its namesake."""
    places = (place for name in folders for place in (root / name, root / name / name))
    files = next(filter(None, map(photos_in, places)), [])
    return [(file, records[file.stem]) for file in files if file.stem in records]
