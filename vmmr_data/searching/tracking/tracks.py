"""One vehicle's way through the frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vmmr_data.curation.cleaning.backbones import Floats
from vmmr_data.curation.cropping.detections import areas
from vmmr_data.searching.tracking.crops import View, at_edges

_SURE = 0.8
_SURE_ALONE = 0.95
_RECENT = 3  # detections
_IN_LINE = 0.7  # overlap with where its neighbours put it
_END_IN_LINE = 0.6  # an end has neighbours on one side only
_USELESS = 0.3  # a view this much worse than the best adds more noise than news
_SLIVER = 0.3  # of the neighbours' area: too little of a vehicle to place it
_CUT_SLIVER = 0.2  # the frame's edge cuts a vehicle more cleanly than another vehicle does
_MOSTLY_IN = 0.7  # of the nearest detection's area, for a box that no detection confirms


class Seen(NamedTuple):
    """One detection of the vehicle."""

    time: float
    box: Floats
    velocity: Floats
    look: Floats
    score: float
    vehicle_score: float
    step: int  # which of the detector's looks


@dataclass(eq=False)
class Track:
    size: tuple[int, int]  # of the frame
    seen: list[Seen] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    # Every frame's number and time, from the detector's last look before the vehicle came.
    frames: list[tuple[int, float]] = field(default_factory=list)

    @property
    def look(self) -> Floats:
        return np.asarray(np.mean([each.look for each in self.seen[-2 * _RECENT :]], axis=0))

    @property
    def velocity(self) -> Floats:
        return _usual_velocity(self.seen[-_RECENT:])

    def expected(self, time: float) -> Floats:
        return self._moved(self.seen[-1], self.velocity, time)

    def is_vehicle(self, min_size: int) -> bool:
        """A lookalike must travel to count, which a real suitcase or a car's bonnet does not."""
        large = [each for each in self.seen if max(each.box[2:] - each.box[:2]) >= min_size]
        if not (large and self.views and self.views[0].quality >= min_size / 8):
            return False
        if len(large) == 1:
            return large[0].vehicle_score >= _SURE_ALONE
        boxes = np.array([each.box for each in large])
        longest = (boxes[:, 2:] - boxes[:, :2]).max()
        travel = np.ptp((boxes[:, :2] + boxes[:, 2:]) / 2, axis=0).max()
        has_travelled = travel >= longest / 2 and longest >= 2 * min_size
        scores = sorted(each.score if has_travelled else each.vehicle_score for each in large)
        return (scores[-1] + scores[-2]) / 2 >= _SURE

    def own_views(self) -> list[View]:
        """The best first. A box that takes in a second vehicle is large, so it would rank high."""
        views = self.views
        if len(self.seen) > _RECENT:
            fits = zip(self.seen, self._fit(self.seen), strict=True)
            in_line = {each.time for each, fit in fits if fit >= 1}
            views = [view for view in views if view.time in in_line] or views
        return [view for view in views if view.quality >= _USELESS * views[0].quality]

    def rows(self) -> list[tuple[float, ...]]:
        """Each frame's number, time and box: straight lines between the trusty detections."""
        seen = self._confirmed(self._trusty())
        anchors = [(each.time, each.box) for each in seen]
        times = np.array([time for _, time in self.frames])
        # A vehicle crosses the frame's edge between two looks of the detector: halfway, on average.
        steps = np.diff([times[0], *(each.time for each in self.seen)])
        half_step = min(steps[steps > 0], default=0) / 2
        for inwards, own, sign in ((seen, self.seen[0], -1), (seen[::-1], self.seen[-1], 1)):
            if inwards[0] is own and len(seen) >= _RECENT and self._is_cut(own):
                time = own.time + sign * half_step
                box = self._beyond(inwards, time)
                if areas(box) >= _MOSTLY_IN * areas(own.box):
                    anchors.append((time, box))
        known, boxes = zip(*sorted(anchors, key=lambda anchor: anchor[0]), strict=True)
        path = np.column_stack([np.interp(times, known, edge) for edge in np.transpose(boxes)])
        rows = zip(self.frames, path.tolist(), strict=True)
        return [(*when, *box) for when, box in rows if known[0] <= when[1] <= known[-1]]

    def _moved(self, seen: Seen, velocity: Floats, time: float) -> Floats:
        """An edge that the frame cuts off stays there, since more of the vehicle lies beyond."""
        shift = np.tile(np.nan_to_num(velocity), 2) * (time - seen.time)
        moved = seen.box + shift * ~at_edges(seen.box, self.size)
        return np.asarray(moved.clip(0, self.size * 2), np.float32)

    def _beyond(self, inwards: list[Seen], time: float) -> Floats:
        """The box at a time outside these detections, of which the nearest comes first."""
        end, inner = inwards[:2]
        if self._is_cut(end) and end.time != inner.time:  # flow loses what leaves the frame
            box = end.box + (end.box - inner.box) * (time - end.time) / (end.time - inner.time)
            return np.asarray(box.clip(0, self.size * 2), np.float32)
        return self._moved(end, _usual_velocity(inwards[:_RECENT]), time)

    def _is_cut(self, seen: Seen) -> bool:
        return bool(at_edges(seen.box, self.size).any())

    def _confirmed(self, seen: list[Seen]) -> list[Seen]:
        """Where some boxes strayed, less the ends that flicker in mid-frame, behind another car."""
        if len(seen) == len(self.seen):
            return seen
        firm = [at for at, each in enumerate(seen) if self._is_cut(each)]
        for at, (first, last) in enumerate(zip(seen, seen[_RECENT - 1 :], strict=False)):
            if last.step - first.step == _RECENT - 1:
                firm += at, at + _RECENT - 1
        if not firm:
            best = self.own_views()[0].time
            return [next(each for each in self.seen if each.time == best)]
        return seen[min(firm) : max(firm) + 1]

    def _trusty(self) -> list[Seen]:
        """Less the detections that take in two vehicles, or half of one."""
        seen = self.seen
        while len(seen) > _RECENT:
            fit = self._fit(seen)
            around = np.pad(fit, 1, constant_values=np.inf)
            is_worst = (fit < 1) & (fit < around[:-2]) & (fit <= around[2:])
            if not is_worst.any():
                break
            seen = [each for each, is_out in zip(seen, is_worst, strict=True) if not is_out]
        return seen

    def _fit(self, seen: list[Seen]) -> Floats:
        """For each detection, below 1 where it is out of line with its neighbours."""
        times, boxes = np.array([e.time for e in seen]), np.array([e.box for e in seen])
        shares = (times[1:-1] - times[:-2]) / (times[2:] - times[:-2]).clip(1e-6)
        between = boxes[:-2] + shares[:, None] * (boxes[2:] - boxes[:-2])
        first, last = self._beyond(seen[1:], times[0]), self._beyond(seen[-2::-1], times[-1])
        needed = np.pad(np.full(len(between), _IN_LINE), 1, constant_values=_END_IN_LINE)
        fit = _overlap(boxes, np.vstack([first, between, last])) / needed
        sizes = areas(boxes)
        for end, near in ((0, sizes[: _RECENT + 1]), (-1, sizes[-_RECENT - 1 :])):
            fit[end] *= (
                sizes[end] >= (_CUT_SLIVER if self._is_cut(seen[end]) else _SLIVER) * near.max()
            )
        return np.asarray(fit, np.float32)


def _usual_velocity(seen: list[Seen]) -> Floats:
    """The median, since the flow in one box may be that of something passing in front."""
    known = [each.velocity for each in seen if not np.isnan(each.velocity[0])]
    return np.asarray(np.median(known, axis=0)) if known else seen[0].velocity


def _overlap(these: Floats, those: Floats) -> Floats:
    """Intersection over union, row by row."""
    starts, ends = np.maximum(these, those)[:, :2], np.minimum(these, those)[:, 2:]
    shared = areas(np.hstack([starts, ends]))
    return np.asarray(shared / (areas(these) + areas(those) - shared).clip(1e-6))
