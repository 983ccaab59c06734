"""Short vectors that lie close for copies of one photo, and the search for close ones."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from usearch.compiled import MetricKind
from usearch.index import Index, search

from vmmr_data.core.executor import usable_cores
from vmmr_data.core.progress import progress
from vmmr_data.curation.cleaning.backbones import GLANCE, Floats, shipped_arrays

Fingerprints = NDArray[np.float16]

NEIGHBOURS = 16

_MOST_EXACT_QUERIES = 8000  # for fewer, a scan is quicker than building the index
_DISTANCES_AT_ONCE = 2**22


def project(features: NDArray[np.float16]) -> tuple[Fingerprints, float]:
    """A picture's fingerprint, and how much it seems to carry a banner or watermark (0 to 1).

    The projection was fitted to keep what tells photos apart and drop what a repost changes.
    """
    arrays = shipped_arrays(GLANCE.backbone)
    projected = np.einsum("d,dk->k", features - arrays["copies/mean"], arrays["copies/projection"])
    fingerprint = projected[:-1] / np.linalg.norm(projected[:-1])
    return fingerprint.astype(np.float16), round(float(projected[-1]), 3)


def nearest(
    fingerprints: Fingerprints, rows: NDArray[np.intp], workers: int | None = None
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.uint64], Floats]]:
    """In batches: some of `rows`, the rows nearest to each (itself too), and their cosines."""
    count = min(NEIGHBOURS + 1, len(fingerprints))
    threads = workers or usable_cores()
    vectors = fingerprints.astype(np.float32)
    index = _build_index(vectors) if len(rows) > _MOST_EXACT_QUERIES else None
    step = 4096 if index is not None else max(_DISTANCES_AT_ONCE // len(vectors), 1)
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        if index is not None:
            found = index.search(vectors[batch], count, threads=threads)
        else:
            found = search(
                vectors, vectors[batch], count, MetricKind.IP, exact=True, threads=threads
            )
        yield batch, found.keys.reshape(len(batch), -1), 1 - found.distances.reshape(len(batch), -1)


def _build_index(vectors: Floats) -> Index:
    index = Index(ndim=vectors.shape[1], metric="ip", dtype="f32", expansion_add=96)
    with progress("Indexing", len(vectors)) as bar:
        for start in range(0, len(vectors), 4096):
            batch = vectors[start : start + 4096]
            # With one thread the graph, and so every verdict, is the same on each run.
            index.add(np.arange(start, start + len(batch)), batch, threads=1)
            bar.advance(len(batch))
    return index
