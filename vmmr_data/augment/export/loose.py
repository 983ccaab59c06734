"""The formats that keep each image as a file: class folders, CSV and COCO."""

import csv
import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from vmmr_data.augment.export.contents import COLUMNS, Contents, Row, records
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.progress import log

_FILES_A_TASK = 50
# A spreadsheet that is set to another separator starts a new cell after it.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]*[-+=@＋－＝＠])')


def write_class_folders(contents: Contents, folder: Path) -> None:
    """A loader numbers each split's folders on its own, so an empty class keeps its folder."""
    for split in contents.images:
        for name in contents.labels:
            (folder / split / name).mkdir(parents=True)
        if empty := [name for name in contents.labels if not contents.counts[split, name]]:
            log.warning(
                "%s has no image of %s; keep the empty folders, or the class numbers will shift",
                *(split, ", ".join(empty)),
            )
    _copy_images(contents, folder, lambda path: path)


def write_csv(contents: Contents, folder: Path) -> None:
    write_class_folders(contents, folder)
    columns = ["path", "split", *(column for column in COLUMNS if column != "box")]
    with (folder / "images.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(",".join([*columns, "x1", "y1", "x2", "y2"]) + "\r\n")
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for split in contents.images:
            for row in contents.rows(split):
                cells = [_as_text(row[column]) for column in columns]
                writer.writerow([*cells, *(row["box"] or [None] * 4)])


def _as_text(cell: object) -> object:
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def write_coco(contents: Contents, folder: Path) -> None:
    for name in ("annotations", *contents.images):
        (folder / name).mkdir()
    _copy_images(contents, folder, lambda path: "{0}/{2}".format(*path.split("/")))
    info = {"description": contents.name, "date_created": contents.dataset.description["made_at"]}
    first = 1
    for split, count in contents.images.items():
        lists = {
            "licenses": (),
            "categories": _categories(contents),
            "images": (_image(*item) for item in enumerate(contents.rows(split), first)),
            "annotations": (_annotation(*item) for item in enumerate(contents.rows(split), first)),
        }
        path = folder / "annotations" / f"instances_{split}.json"
        with path.open("w", encoding="ascii", newline="") as file:
            file.write(f'{{"info": {json.dumps(info)}')
            for key, items in lists.items():
                _stream_list(file, key, items)
            file.write("}\n")
        first += count


def _categories(contents: Contents) -> Iterator[dict[str, Any]]:
    """Detectors keep the number 0 for the background."""
    for name, label in contents.labels.items():
        yield {"id": label + 1, "name": name, "supercategory": "vehicle"}


def _image(number: int, row: Row) -> dict[str, Any]:
    return {
        "id": number,
        "file_name": row["path"].rpartition("/")[2],
        **{key: row[key] for key in COLUMNS if key not in ("label", "box")},
    }


def _annotation(number: int, row: Row) -> dict[str, Any]:
    left, top, right, bottom = row["box"]
    width, height = right - left, bottom - top
    return {
        **{"id": number, "image_id": number, "category_id": row["label"] + 1},
        **{"bbox": [left, top, width, height], "area": width * height},
        **{"iscrowd": 0, "segmentation": []},
    }


def _stream_list(file: TextIO, key: str, items: Iterable[object]) -> None:
    file.write(f',\n"{key}": [')
    file.writelines(f"{',' if n else ''}\n{json.dumps(item)}" for n, item in enumerate(items))
    file.write("]")


def _copy_images(contents: Contents, folder: Path, rename: Callable[[str], str]) -> None:
    """Copies, not links: an edit to the export must not reach the dataset."""

    def copy(rows: list[Row]) -> None:
        for row in rows:
            shutil.copyfile(contents.file(row), folder / rename(row["path"]))

    batches = batched(records(contents.table.select(["path"])), _FILES_A_TASK)
    total = -(-contents.table.num_rows // _FILES_A_TASK)
    for _ in map_photos(copy, batches, "Exporting", total, unit="batches"):
        pass
