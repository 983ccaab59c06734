"""Joins detections into tracks, with Norfair."""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import norfair
import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.boxes import with_margin, within
from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.curation.cropping.detections import overlaps
from vmmr_data.search.detection.finder import Detections
from vmmr_data.search.tracking.crops import offer, qualities
from vmmr_data.search.tracking.flow import follow
from vmmr_data.search.tracking.steps import Glimpse, Step
from vmmr_data.search.tracking.tracks import Track

_MEMORY = 1.2  # seconds that a hidden vehicle is waited for
_LEAST_OVERLAP = 0.2
_MOST_UNLIKE = 0.6  # Hellinger distance between color histograms


class _Unlikeness(norfair.Distance):  # type: ignore[misc]
    """How far a detection is from where a track should be, and from how it looked."""

    def __init__(self, tracks: dict[int, Track]) -> None:
        self._tracks = tracks

    def get_distances(self, objects: Sequence[Any], candidates: Any) -> NDArray[np.float32]:
        if not objects:
            return np.zeros((len(candidates), 0), np.float32)
        tracks = [self._tracks[each.id] for each in objects]
        boxes = np.array([each.points.ravel() for each in candidates])
        # Flow knows the speed of a vehicle seen once; the filter knows that of a hidden one.
        filtered = np.array([each.estimate.ravel() for each in objects])
        followed = [
            t.path[-1] if t.is_followed else f for t, f in zip(tracks, filtered, strict=True)
        ]
        overlap = np.maximum(overlaps(boxes, filtered), overlaps(boxes, np.array(followed)))
        looks = np.array([each.embedding for each in candidates])
        unlike = np.sqrt((1 - looks @ np.array([track.look for track in tracks]).T).clip(0))
        is_possible = (overlap >= _LEAST_OVERLAP) & (unlike <= _MOST_UNLIKE)
        return np.where(is_possible, (1 - overlap + unlike) / 2, 1).astype(np.float32)


class Tracker:
    """`longest`: the seconds after which a track is cut, so that a parked car is reported too."""

    def __init__(self, size: tuple[int, int], rate: float, min_size: int, longest: float) -> None:
        self._size, self._min_size, self._longest = size, min_size, longest
        self._tracks: dict[int, Track] = {}
        self._last: list[Glimpse] = []
        self._found = Detections(np.zeros((0, 4), np.float32), *np.zeros((2, 0), np.float32))
        self._looks: list[Floats] = []
        self._norfair = norfair.Tracker(
            "iou",
            distance_threshold=1,
            hit_counter_max=max(round(_MEMORY * rate), 2),
            initialization_delay=0,
            past_detections_length=0,
            filter_factory=norfair.OptimizedKalmanFilterFactory(R=1, Q=0.5, vel_variance=100),
        )
        self._norfair.distance_function = _Unlikeness(self._tracks)

    def advance(self, step: Step, found: Detections | None) -> list[Track]:
        """Take in a step, and give the tracks that ended. A still step repeats the last boxes."""
        if found is not None and step.pixels is not None:
            self._found, self._pixels = found, step.pixels
            self._looks = [_look(step.pixels, box) for box in found.boxes]
        glimpses, self._last = [*self._last, *step.glimpses], step.glimpses[-1:]
        self._follow(glimpses)
        detections = [
            norfair.Detection(box.reshape(2, 2).astype(float), data=at, embedding=self._looks[at])
            for at, box in enumerate(self._found.boxes)
        ]
        alive = self._norfair.update(detections)
        seen = {o.id: o.last_detection.data for o in alive if o.last_detection.age == o.age}
        self._record(seen, glimpses)
        staying = {each.id for each in alive}
        return list(self._end([id_ for id_ in self._tracks if id_ not in staying])) + list(
            self._cut_long(seen, glimpses[-1].time)
        )

    def finish(self) -> list[Track]:
        return list(self._end(list(self._tracks)))

    def _follow(self, glimpses: list[Glimpse]) -> None:
        fresh = [track for track in self._tracks.values() if not track.unconfirmed]
        boxes = np.array([track.box for track in fresh]).reshape(-1, 4)
        paths = follow(boxes, [each.grey for each in glimpses], self._size)
        for track, path in zip(fresh, paths, strict=True):
            track.path = path
        for track in self._tracks.values():
            track.unconfirmed += [(each.number, each.time) for each in glimpses[1:]]

    def _record(self, seen: dict[int, int], glimpses: list[Glimpse]) -> None:
        found = self._found
        new = [id_ for id_ in seen if id_ not in self._tracks]
        greys = [each.grey for each in reversed(glimpses)]
        backs = follow(found.boxes[[seen[id_] for id_ in new]], greys, self._size)
        for id_, back in zip(new, backs, strict=True):
            self._tracks[id_] = Track(found.boxes[seen[id_]], self._looks[seen[id_]])
            self._tracks[id_].begin(glimpses, back, self._size)
        quality = qualities(found, self._size).tolist()
        for id_, at in seen.items():
            track = self._tracks[id_]
            if track.unconfirmed:
                track.confirm(found.boxes[at])
                track.look = np.sqrt((track.look**2 + self._looks[at] ** 2) / 2)
            if max(track.box[2:] - track.box[:2]) >= self._min_size:
                track.scores.append((found.scores[at], found.vehicle_scores[at]))
            offer(track.views, quality[at], glimpses[-1].time, self._pixels, found.boxes[at])

    def _cut_long(self, seen: dict[int, int], now: float) -> Iterator[Track]:
        for id_ in seen:
            if now - (track := self._tracks[id_]).rows[0][1] >= self._longest:
                self._tracks[id_] = Track(track.box, track.look, [track.rows.pop()])
                if track.rows and track.is_vehicle(self._min_size):
                    yield track

    def _end(self, ids: list[int]) -> Iterator[Track]:
        for track in map(self._tracks.pop, ids):
            track.end(self._size)
            if track.is_vehicle(self._min_size):
                yield track


def _look(pixels: Pixels, box: Floats) -> Floats:
    """The square roots of a color histogram of the box's middle: a unit vector."""
    size = pixels.shape[1::-1]
    left, top, right, bottom = with_margin(within(box.tolist(), size), -0.1, size)
    small = cv2.resize(pixels[top:bottom, left:right], (24, 24), interpolation=cv2.INTER_NEAREST)
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab).reshape(-1, 1, 3) - _BINS
    # Soft bins, so that a change of exposure does not move all pixels to other bins at once.
    weights = np.exp(-((lab / _BIN_WIDTHS) ** 2).sum(axis=-1).clip(max=50))
    counts = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)
    return np.asarray(np.sqrt(counts), np.float32)


_BINS = np.mgrid[20:240:5j, 98:158:3j, 98:158:3j].reshape(3, -1).T.astype(np.float32)
_BIN_WIDTHS = np.array([40, 18, 18], np.float32)
