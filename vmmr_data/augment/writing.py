"""Writes a dataset's images: upright JPEGs that any loader reads alike, with no metadata."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from vmmr_data.augment.filters import apply_steps
from vmmr_data.augment.framing import Frame, load_framed
from vmmr_data.augment.images import ImageFile, Images
from vmmr_data.core.datasets import MANIFEST, SPLITS, write_records
from vmmr_data.core.engines import spread
from vmmr_data.core.executor import batched
from vmmr_data.core.files import atomic_folder
from vmmr_data.core.workspace import Workspace

JPEG_QUALITY = 92


class _Order(NamedTuple):
    original: str
    frame: Frame
    files: list[ImageFile]


def is_whole(folder: Path, images: Images) -> bool:
    files = (file.path for entry in images.entries for file in images.files(entry))
    return (folder / MANIFEST).is_file() and all((folder / file).is_file() for file in files)


def write_dataset(
    workspace: Workspace,
    folder: Path,
    previous: Path | None,
    description: dict[str, Any],
    images: Images,
) -> None:
    with atomic_folder(folder, keep_as=previous) as new:
        for split in SPLITS:
            for class_name in description["classes"]:
                (new / split / class_name).mkdir(parents=True)
        write, entries = partial(_write_images, workspace.root, new, folder), images.entries
        orders = (
            _Order(entry.photo.path, images.frames[entry.photo.id], list(images.files(entry)))
            for entry in entries
        )
        for _ in spread(workspace, write, orders, "Writing", len(entries), images.options.workers):
            pass
        write_records(new, description, batched(images.rows(), 5000))


def _write_images(root: Path, folder: Path, earlier: Path, order: _Order) -> None:
    """What the last version holds is not made again."""
    frame, pixels = order.frame, None
    for path, steps in order.files:
        if (earlier / path).is_file():
            shutil.copyfile(earlier / path, folder / path)
            continue
        if pixels is None:
            pixels = load_framed(root / order.original, frame)
        result = cv2.cvtColor(apply_steps(steps, pixels, frame.box), cv2.COLOR_RGB2BGR)
        encoded = cv2.imencode(".jpg", result, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
        (folder / path).write_bytes(encoded.data)
