"""A frozen backbone's vectors, cached by content so that a refit computes none again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from vmmr_data.core.boxes import Box
from vmmr_data.core.caches import open_cache_file
from vmmr_data.core.database import AMONG, Database, among
from vmmr_data.core.engines import spread
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched, map_photos, usable_cores
from vmmr_data.core.files import digest, file_sha256
from vmmr_data.core.progress import counted, expect
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.encoders import Encoder, load_encoder
from vmmr_data.training.heads import Floats
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.runners import means_cpu, run_on_files

_CORE_SECONDS_PER_PHOTO = 0.1
_CACHE_BYTES_PER_PHOTO = 4200
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, vector BLOB)
"""
_BATCH = 8  # as PyTorch takes them on a CPU, so that both engines round alike

_Cut = tuple[Path, Box | None]


def cached_features(
    workspace: Workspace,
    files: Sequence[Path],
    backbone: str,
    options: TrainOptions,
    boxes: Sequence[Box | None] | None = None,
    with_patches: bool = False,
) -> Floats:
    """A unit vector a file; `with_patches` keeps SigLIP's second one beside it.

    `boxes` holds for each file the pixels to cut out, or None.
    """
    encoder = load_encoder(backbone, options.device, options.workers)
    cuts = boxes or [None] * len(files)
    hashes = map_photos(_hash, files, "Checking", len(files), options.workers)
    keys = [f"{sha} {list(box)}" if box else sha for sha, box in zip(hashes, cuts, strict=True)]

    def encode(numbers: list[int]) -> Iterator[Floats]:
        expect(
            f"Encoding {counted(len(numbers), 'photo')} (time is for this machine's CPU)",
            len(numbers) * _CORE_SECONDS_PER_PHOTO / usable_cores(),
            len(numbers) * _CACHE_BYTES_PER_PHOTO,
        )
        missing = [(files[number], cuts[number]) for number in numbers]
        if workspace.cluster.engine == "local" or not means_cpu(options.device):
            return _encode(encoder, missing, options.workers)
        work, batches = partial(_encode_alone, backbone, encoder.key), [*batched(missing, _BATCH)]
        return chain.from_iterable(
            spread(workspace, work, batches, "Encoding", len(batches), None, "batches")
        )

    features = _cached(workspace, encoder.key, keys, encode)
    return np.hsplit(features, 2)[0] if encoder.reads_text and not with_patches else features


def _encode(encoder: Encoder, cuts: Sequence[_Cut], workers: int | None) -> Iterator[Floats]:
    files, boxes = zip(*cuts, strict=True)
    batches = run_on_files(encoder.runner, files, encoder.size, workers, boxes)
    return (vector for batch in batches for vector in batch["features"])


def _encode_alone(backbone: str, key: str, cuts: Sequence[_Cut]) -> list[Floats]:
    """On one core of a cluster."""
    encoder = load_encoder(backbone, "cpu", 1)
    if encoder.key != key:
        raise VmmrError(f"this node has other weights for {backbone} than the driver")
    return list(_encode(encoder, cuts, 1))


def cached_texts(
    workspace: Workspace, texts: Sequence[str], backbone: str, options: TrainOptions
) -> Floats:
    def encode(numbers: list[int]) -> Floats:
        from vmmr_data.training.siglip import encode_texts

        return encode_texts([texts[number] for number in numbers], backbone, options.device)

    key = load_encoder(backbone, options.device, options.workers).key
    return _cached(workspace, key, [f"text {digest(text)}" for text in texts], encode)


def _cached(
    workspace: Workspace,
    name: str,
    keys: Sequence[str],
    encode: Callable[[list[int]], Iterable[Floats]],
) -> Floats:
    with open_cache_file(Database, workspace.cache / f"features-{name}.sqlite", _SCHEMA) as cache:
        rows = cache.execute(f"SELECT * FROM features WHERE key {AMONG}", [among(keys)])
        vectors = dict(rows.fetchall())
        if missing := {key: number for number, key in enumerate(keys) if key not in vectors}:
            for key, vector in zip(missing, encode(list(missing.values())), strict=True):
                vectors[key] = vector.astype(np.float16).tobytes()
                cache.execute("REPLACE INTO features VALUES (?, ?)", (key, vectors[key]))
    joined = np.frombuffer(b"".join(vectors[key] for key in keys), np.float16)
    return joined.reshape(len(keys), -1).astype(np.float32)


def _hash(file: Path) -> str:
    try:
        return file_sha256(file)
    except FileNotFoundError:
        raise VmmrError(f"{file} is gone; `vmmr-data status --check` says what to do") from None
