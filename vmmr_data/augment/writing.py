"""Writes a dataset's images: upright JPEGs that any loader reads alike, with no metadata."""

import zlib
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from vmmr_data.augment.filters import apply_steps
from vmmr_data.augment.framing import Frame, load_framed
from vmmr_data.augment.images import ImageFile, Images
from vmmr_data.core.datasets import SPLITS, require_whole, write_records, written_images
from vmmr_data.core.engines import spread
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched
from vmmr_data.core.files import atomic_folder
from vmmr_data.core.images import KnownFile
from vmmr_data.core.workspace import Workspace

JPEG_QUALITY = 92


class _Order(NamedTuple):
    original: KnownFile
    frame: Frame
    files: list[tuple[ImageFile, int | None]]  # each with its CRC in the last version


def is_whole(folder: Path, images: Images) -> bool:
    """The count matters too, since `forget` takes images out of the manifest as well."""
    try:
        return require_whole(folder) == sum(entry.images for entry in images.entries)
    except (VmmrError, OSError):
        return False


def write_dataset(
    workspace: Workspace,
    folder: Path,
    previous: Path | None,
    description: dict[str, Any],
    images: Images,
) -> None:
    earlier, entries = {}, images.entries
    with suppress(VmmrError):
        earlier = {image.path: image.crc32 for image in written_images(folder)}
    orders = (
        _Order(
            KnownFile(workspace.root / entry.photo.path, entry.photo.sha256),
            images.frames[entry.photo.id],
            [(file, earlier.get(file.path)) for file in images.files(entry)],
        )
        for entry in entries
    )
    with atomic_folder(folder, keep_as=previous) as new:
        for split in SPLITS:
            for class_name in description["classes"]:
                (new / split / class_name).mkdir(parents=True)
        write = partial(_write_images, new, folder)
        done = [*spread(workspace, write, orders, "Writing", len(entries), images.options.workers)]
        rows = (
            row | {"bytes": size, "crc32": crc}
            for row, (size, crc) in zip(images.rows(), chain.from_iterable(done), strict=True)
        )
        write_records(new, description, batched(rows, 5000))


def _write_images(folder: Path, earlier: Path, order: _Order) -> list[tuple[int, int]]:
    """Returns each one's size and CRC. What the last version holds unharmed is not made again."""
    frame, pixels, written = order.frame, None, []
    for (path, steps), crc in order.files:
        data = b""
        if crc is not None:
            with suppress(OSError):
                data = (earlier / path).read_bytes()
        if not data or zlib.crc32(data) != crc:
            if pixels is None:
                pixels = load_framed(order.original, frame)
            result = cv2.cvtColor(apply_steps(steps, pixels, frame.box), cv2.COLOR_RGB2BGR)
            quality = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
            data = cv2.imencode(".jpg", result, quality)[1].tobytes()
            crc = zlib.crc32(data)
        (folder / path).write_bytes(data)
        written.append((len(data), crc))
    return written
