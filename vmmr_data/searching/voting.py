"""Recognizes tracks from their best crops, in batches, and pools each track's votes."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vmmr_data.core.boxes import with_margin, within
from vmmr_data.core.executor import batched
from vmmr_data.core.files import digest
from vmmr_data.core.progress import progress
from vmmr_data.searching.index import Crop, Floats, Index
from vmmr_data.searching.options import SearchOptions
from vmmr_data.training.model import DESCRIPTION, HEAD, NETWORK

if TYPE_CHECKING:
    from vmmr_data.training.recognizer import Recognizer

_TRACKS_AT_ONCE = 32
_LEGIBLE = 32  # a crop's quality is about its side in pixels; below this a make is a guess
_HOPELESS = 0.15  # for each crop read: below this, the worse crops that are left will not help
_SETTLED = 0.95  # a track whose pooled vote is this sure needs no further crop


class Voter:
    """The network is loaded only when a track has no votes from this version of the model."""

    def __init__(self, folder: Path, options: SearchOptions) -> None:
        self._folder, self._options = folder, options
        files = [folder / name for name in (DESCRIPTION, HEAD, NETWORK) if (folder / name).exists()]
        self.version = digest(*((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files))

    @cached_property
    def recognizer(self) -> "Recognizer":
        from vmmr_data.training.recognizer import Recognizer

        return Recognizer(self._folder, self._options.device, self._options.workers)

    def vote(self, index: Index, quietly: bool = False) -> None:
        unread = index.unread(self.version)
        with progress("Recognizing", 0 if quietly else len(unread), "vehicles") as bar:
            for tracks in batched(unread, _TRACKS_AT_ONCE):
                pooled = self._pooled({track: index.crops(track) for track in tracks})
                with index.transaction():
                    for track in tracks:
                        illegible = np.zeros(0, np.float32), None
                        index.add_votes(self.version, track, *pooled.get(track, illegible))
                bar.advance(len(tracks))

    def _pooled(self, crops: dict[int, list[Crop]]) -> dict[int, tuple[Floats, float | None]]:
        """Round by round: each track's best crop, then the next for those still in doubt."""
        waiting = {track: [c for c in own if c.quality >= _LEGIBLE] for track, own in crops.items()}
        ballots = defaultdict(list)
        pooled = {}
        while due := {track: left.pop(0) for track, left in waiting.items() if left}:
            readings = self.recognizer.read([self._prepared(crop) for crop in due.values()])
            for at, (track, crop) in enumerate(due.items()):
                year = np.nan if readings.years is None else readings.years[at]
                ballots[track].append((crop.quality, np.append(readings.probabilities[at], year)))
                weights, votes = zip(*ballots[track], strict=True)
                mean = np.average(votes, axis=0, weights=weights)
                pooled[track] = mean[:-1], None if np.isnan(mean[-1]) else float(mean[-1])
                top = mean[:-1].max()
                if top >= _SETTLED or top < _HOPELESS * len(votes):
                    waiting[track] = []
        return pooled

    def _prepared(self, crop: Crop) -> np.typing.NDArray[np.uint8]:
        from vmmr_data.core.images import decode

        image = decode(crop.jpeg).image
        margin = self.recognizer.model.crop_margin or 0
        box = with_margin(within(crop.box, image.size), margin, image.size)
        return self.recognizer.prepare(image.crop(box))
