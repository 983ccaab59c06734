"""Batches of pictures and targets. Each picture's changes depend on its seed alone."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from vmmr_data.core.executor import map_photos
from vmmr_data.training.framing import Pixels, load_square
from vmmr_data.training.recipes import Recipe

_MEMORY_BYTES = 2 * 2**30  # decoded pictures are kept up to this much

Batch = tuple[torch.Tensor, dict[str, torch.Tensor]]

cv2.setNumThreads(0)  # the executor already keeps every core busy


def changed(pixels: Pixels, recipe: Recipe, seed: Sequence[int]) -> Pixels:
    """Shifted, turned, zoomed and every other time flipped, in one warp."""
    across, down, turn, zoom, flip = np.random.default_rng(seed).uniform(-1, 1, 5)
    size = len(pixels)
    centre = (size - 1) / 2
    warp = cv2.getRotationMatrix2D((centre, centre), turn * recipe.degrees, 1 + zoom * recipe.zoom)
    warp[:, 2] += np.array([across, down]) * recipe.shift * size
    if flip < 0:
        warp[0] = [0, 0, size - 1] - warp[0]
    return np.asarray(cv2.warpAffine(pixels, warp, (size, size), borderMode=cv2.BORDER_REPLICATE))


class Feed:
    def __init__(
        self, files: Sequence[Path], targets: Mapping[str, NDArray[Any]], workers: int | None
    ) -> None:
        self.targets = targets
        self._files, self._workers = files, workers
        self._size = 0
        self._decoded: dict[int, Pixels] = {}

    def __len__(self) -> int:
        return len(self._files)

    def batches(
        self,
        batches: Sequence[NDArray[np.intp]],
        size: int,
        label: str,
        changes: tuple[Recipe, int] | None = None,
    ) -> Iterator[Batch]:
        """`changes`: the recipe, and the number of the epoch among all stages."""
        if size != self._size:
            self._size, self._decoded = size, {}
        numbers, total = chain.from_iterable(batches), sum(map(len, batches))
        pictures = map_photos(partial(self._load, changes), numbers, label, total, self._workers)
        for batch in batches:
            pixels = torch.from_numpy(np.stack(list(islice(pictures, len(batch)))))
            yield pixels, {name: torch.from_numpy(own[batch]) for name, own in self.targets.items()}
        next(pictures, None)  # closes its progress bar

    def _load(self, changes: tuple[Recipe, int] | None, number: int) -> Pixels:
        if (pixels := self._decoded.get(number)) is None:
            pixels = load_square(self._files[number], self._size)
            if len(self._decoded) * pixels.nbytes < _MEMORY_BYTES:
                self._decoded[number] = pixels
        if not changes:
            return pixels
        recipe, epoch = changes
        return changed(pixels, recipe, (recipe.seed, epoch, number))
