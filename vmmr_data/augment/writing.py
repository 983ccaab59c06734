"""Writes a dataset's images: upright JPEGs that any loader reads alike, with no metadata."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import cv2

from vmmr_data.augment.balancing import Entry
from vmmr_data.augment.filters import apply_steps
from vmmr_data.augment.framing import load_framed
from vmmr_data.augment.images import Images
from vmmr_data.core.datasets import MANIFEST, SPLITS, write_records
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.files import atomic_folder

JPEG_QUALITY = 92


def is_whole(folder: Path, images: Images) -> bool:
    files = (file.path for entry in images.entries for file in images.files(entry))
    return (folder / MANIFEST).is_file() and all((folder / file).is_file() for file in files)


def write_dataset(
    root: Path, folder: Path, previous: Path | None, description: dict[str, Any], images: Images
) -> None:
    with atomic_folder(folder, keep_as=previous) as new:
        for split in SPLITS:
            for class_name in description["classes"]:
                (new / split / class_name).mkdir(parents=True)
        write, entries = partial(_write_entry, root, new, folder, images), images.entries
        for _ in map_photos(write, entries, "Writing", len(entries), images.options.workers):
            pass
        write_records(new, description, batched(images.rows(), 5000))


def _write_entry(root: Path, folder: Path, earlier: Path, images: Images, entry: Entry) -> None:
    """What the last version holds is not made again."""
    frame, pixels = images.frames[entry.photo.id], None
    for path, steps in images.files(entry):
        if (earlier / path).is_file():
            shutil.copyfile(earlier / path, folder / path)
            continue
        if pixels is None:
            pixels = load_framed(root / entry.photo.path, frame)
        result = cv2.cvtColor(apply_steps(steps, pixels, frame.box), cv2.COLOR_RGB2BGR)
        encoded = cv2.imencode(".jpg", result, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
        (folder / path).write_bytes(encoded.data)
