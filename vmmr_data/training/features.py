"""Backbone features of photo files, cached by content so that a refit computes none again."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vmmr_data.core.database import AMONG, Database, among
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched, map_photos, usable_cores
from vmmr_data.core.files import digest
from vmmr_data.core.images import UnreadableImage, open_photo
from vmmr_data.core.progress import counted, expect
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.options import TrainOptions

_CORE_SECONDS_PER_PHOTO = 0.3
_CACHE_BYTES_PER_PHOTO = 2100

Loader = Callable[[Path, int], Image.Image]  # given the shorter side that is needed


def load_whole(file: Path, at_least: int) -> Image.Image:
    return open_photo(file, at_least).image


def encode_files(
    files: Sequence[Path], backbone: str, options: TrainOptions, load: Loader = load_whole
) -> Iterator[NDArray[np.float16] | VmmrError]:
    """For each file in turn, its features or why it cannot be read."""
    from vmmr_data.training.siglip import load_photo_encoder

    encoder = load_photo_encoder(backbone, options.device)
    loaded = map_photos(
        partial(_load, load, encoder.size), files, "Encoding", len(files), options.workers
    )
    for batch in batched(loaded, encoder.batch_size):
        images = [image for image in batch if not isinstance(image, VmmrError)]
        vectors = iter(encoder.encode(images).astype(np.float16) if images else ())
        yield from (image if isinstance(image, VmmrError) else next(vectors) for image in batch)


def _load(load: Loader, size: int, file: Path) -> NDArray[np.uint8] | VmmrError:
    try:
        image = load(file, size)
    except UnreadableImage as error:
        return error
    except OSError as error:
        return VmmrError(f"cannot read {file}: {error.strerror}")
    return np.asarray(image.resize((size, size), Image.Resampling.BICUBIC))


def cached_features(
    workspace: Workspace, files: Sequence[Path], backbone: str, options: TrainOptions
) -> NDArray[np.float32]:
    """Shape (files, features)."""
    hashes = list(map_photos(_hash, files, "Checking", len(files), options.workers))
    workspace.cache.mkdir(exist_ok=True)
    with closing(Database(workspace.cache / f"features-{digest(backbone)}.sqlite")) as cache:
        cache.executescript(
            """PRAGMA journal_mode = WAL;
               CREATE TABLE IF NOT EXISTS features (sha256 TEXT PRIMARY KEY, vector BLOB)"""
        )
        rows = cache.execute(f"SELECT * FROM features WHERE sha256 {AMONG}", [among(hashes)])
        vectors = dict(rows.fetchall())
        missing = {h: file for h, file in zip(hashes, files, strict=True) if h not in vectors}
        if missing:
            expect(
                f"Encoding {counted(len(missing), 'photo')} (time is for a CPU)",
                len(missing) * _CORE_SECONDS_PER_PHOTO / usable_cores(),
                len(missing) * _CACHE_BYTES_PER_PHOTO,
            )
            encoded = encode_files(list(missing.values()), backbone, options)
            for sha256, vector in zip(missing, encoded, strict=True):
                if isinstance(vector, VmmrError):
                    raise vector
                vectors[sha256] = vector.tobytes()
                cache.execute("REPLACE INTO features VALUES (?, ?)", (sha256, vectors[sha256]))
    joined = np.frombuffer(b"".join(vectors[sha256] for sha256 in hashes), np.float16)
    return joined.reshape(len(files), -1).astype(np.float32)


def _hash(file: Path) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except FileNotFoundError:
        raise VmmrError(f"{file} is gone; `vmmr-data balance` makes it again") from None
