"""CompCars (Yang, Luo, Loy and Tang, 2015): its web photos and its surveillance photos."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vmmr_data.core.names import Names
from vmmr_data.core.names.years import is_year
from vmmr_data.curation.importing.classes import exact_statement
from vmmr_data.curation.importing.entries import Entry, Split, lone_car, photo_facts
from vmmr_data.curation.importing.published.files import cell, photos_in, read_mat

# By the number in color_list.mat, where -1 is "not recognized".
_COLORS = dict(enumerate(
    ["black", "white", "red", "yellow", "blue", "green", "purple", "brown", "champagne", "silver"]
))  # fmt: skip


def read_web(root: Path, names: Names, as_is: bool) -> Iterator[Entry]:
    """image/MAKE_ID/MODEL_ID/YEAR/NAME.jpg; the close-ups under part/ are left out."""
    variables = read_mat(root / "misc" / "make_model_name.mat")
    makes, models = ([cell(n) for n in variables[v].flat] for v in ("make_names", "model_names"))
    splits = _splits(root / "train_test_split" / "classification", "{}.txt")
    for file in photos_in(root / "image", "*/*/*/*"):
        make, model, year, _ = parts = file.parts[-4:]
        said = exact_statement(
            names,
            makes[int(make) - 1],
            models[int(model) - 1] or f"model {model}",
            year if is_year(year) else None,
            as_is,
        )
        box = _box(root.joinpath("label", *parts).with_suffix(".txt"))
        yield Entry(file, lone_car(root, file, said), photo_facts(splits.get("/".join(parts)), box))


def read_surveillance(root: Path, names: Names, as_is: bool) -> Iterator[Entry]:
    """image/CLASS_ID/NAME.jpg, where the id is a row of make, model and web model id."""
    classes = [
        exact_statement(names, cell(make), cell(model), None, as_is)
        for make, model, _ in read_mat(root / "sv_make_model_name.mat")["sv_make_model_name"]
    ]
    colors = {}
    if (root / "color_list.mat").is_file():
        listed = read_mat(root / "color_list.mat")["color_list"]
        colors = {cell(name): _COLORS.get(cell(number)) for name, number in listed}
    splits = _splits(root, "{}_surveillance.txt")
    for file in photos_in(root / "image", "*/*"):
        name = "/".join(file.parts[-2:])
        said = replace(classes[int(file.parent.name) - 1], color=colors.get(name))
        yield Entry(file, lone_car(root, file, said), photo_facts(splits.get(name)))


def _splits(folder: Path, pattern: str) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    split: Split
    for split in ("train", "test"):
        if (path := folder / pattern.format(split)).is_file():
            splits |= dict.fromkeys(path.read_text(encoding="utf-8-sig").split(), split)
    return splits


def _box(label: Path) -> tuple[int, ...] | None:
    """A label file holds the viewpoint, the number of boxes (always 1), and x1 y1 x2 y2."""
    numbers = label.read_bytes().split()[2:6] if label.is_file() else []
    box = tuple(map(int, numbers))
    return box if len(box) == 4 and box[0] < box[2] and box[1] < box[3] else None
