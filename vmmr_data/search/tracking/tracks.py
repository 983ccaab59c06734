"""One vehicle's way through the frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.curation.cropping.detections import areas
from vmmr_data.search.tracking.crops import View
from vmmr_data.search.tracking.steps import Glimpse

_SURE = 0.8
_IN_VIEW = 0.6  # of a box that no detection confirms, the share that must be in the frame


@dataclass(eq=False)
class Track:
    box: Floats  # at the last detection
    look: Floats  # its colors, to tell it from a vehicle that crosses its way
    rows: list[tuple[float, ...]] = field(default_factory=list)  # frame, time and box
    views: list[View] = field(default_factory=list)
    # For each detection that was large enough to count, its two scores.
    scores: list[tuple[float, float]] = field(default_factory=list)
    # The frames since the last detection, and where the flow put it in the first of them.
    unconfirmed: list[tuple[int, float]] = field(default_factory=list)
    path: Floats = field(default_factory=lambda: np.zeros((0, 4), np.float32))

    @property
    def is_followed(self) -> bool:
        return len(self.path) == len(self.unconfirmed) > 0

    def confirm(self, box: Floats) -> None:
        """Fill the frames up to this detection: along the flow, bent to end there."""
        times = np.array([self.rows[-1][1], *(time for _, time in self.unconfirmed)])
        times += np.arange(len(times)) * 1e-6  # a damaged file can give two frames one time
        shares = ((times[1:] - times[0]) / (times[-1] - times[0]))[:, None]
        path = self.path if self.is_followed else np.tile(self.box, (len(shares), 1))
        boxes = (path + shares * (box - path[-1])).tolist()
        self.rows += [(*when, *at) for when, at in zip(self.unconfirmed, boxes, strict=True)]
        self.box, self.unconfirmed, self.path = box, [], self.path[:0]

    def begin(self, glimpses: Sequence[Glimpse], back: Floats, size: tuple[int, int]) -> None:
        """Start at the last of `glimpses`, and a little earlier along the path `back`."""
        boxes = [self.box, *_likely_part(back, size)]
        seen = zip(reversed(glimpses), boxes, strict=False)
        self.rows = [(each.number, each.time, *box.tolist()) for each, box in seen][::-1]

    def end(self, size: tuple[int, int]) -> None:
        last = zip(self.unconfirmed, _likely_part(self.path, size).tolist(), strict=False)
        self.rows += [(*when, *box) for when, box in last]

    def is_vehicle(self, min_size: int) -> bool:
        """A lookalike must travel to count, which a real suitcase or a car's bonnet does not."""
        if not self.scores or self.views[0].quality < min_size / 8:
            return False
        boxes = np.array(self.rows)[:, 2:]
        longest = (boxes[:, 2:] - boxes[:, :2]).max()
        anything, vehicle = np.sort(self.scores, axis=0)[-2:].mean(axis=0)
        if len(self.scores) == 1:
            return bool(vehicle >= 0.95)
        travel = np.ptp((boxes[:, :2] + boxes[:, 2:]) / 2, axis=0).max()
        has_travelled = travel >= longest / 2 and longest >= 2 * min_size
        return bool((anything if has_travelled else vehicle) >= _SURE)


def _likely_part(path: Floats, size: tuple[int, int]) -> Floats:
    """A vehicle comes or goes somewhere between two looks of the detector: halfway, on average."""
    half = path[: len(path) // 2]
    in_view = areas(half.clip(0, size * 2)) >= _IN_VIEW * areas(half)
    return half[np.logical_and.accumulate(in_view)]
