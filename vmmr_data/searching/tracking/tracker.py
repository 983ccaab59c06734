"""Joins detections into tracks, with Norfair."""

from collections.abc import Sequence
from typing import Any

import norfair
import numpy as np
from numpy.typing import NDArray

from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.curation.cropping.detections import areas, overlaps
from vmmr_data.searching.detection.finder import Detections
from vmmr_data.searching.tracking.crops import offer, qualities
from vmmr_data.searching.tracking.flow import velocities
from vmmr_data.searching.tracking.looks import look, unlikeness
from vmmr_data.searching.tracking.steps import Glimpse, Step
from vmmr_data.searching.tracking.tracks import Seen, Track

_MEMORY = 1.2  # seconds that a hidden vehicle is waited for
_LEAST_OVERLAP = 0.2
# A detection joins a track only where these three weighted differences add up to less than 1.
_PLACE, _LOOK, _MOTION = 0.8, 1.5, 0.5
_MOST_SWERVE = 1.2  # the flow in a half-hidden vehicle's box is that of the one in front


class _Distance(norfair.Distance):
    """How far a detection is from a track's place, look and motion."""

    def __init__(self, tracks: dict[int, Track]) -> None:
        self._tracks = tracks

    def get_distances(self, objects: Sequence[Any], candidates: Any) -> NDArray[np.float64]:
        if not objects:
            return np.zeros((len(candidates), 0))
        tracks = [self._tracks[each.id] for each in objects]
        seen: list[Seen] = [each.data for each in candidates]
        boxes, motions = np.array([e.box for e in seen]), np.array([e.velocity for e in seen])
        looks, now = np.array([each.look for each in seen]), seen[0].time
        # Flow knows the speed of a vehicle seen once; the filter knows how fast one grows.
        followed = np.array([track.expected(now) for track in tracks])
        filtered = np.array([each.estimate.ravel() for each in objects])
        overlap = np.maximum(overlaps(boxes, followed), overlaps(boxes, filtered))
        # One seen only in the first frame has no speed yet, so the detection is taken back to it.
        last = np.array([track.seen[-1].box for track in tracks])
        for at, track in enumerate(tracks):
            if np.isnan(track.velocity[0]):
                shift = np.nan_to_num(motions) * (now - track.seen[-1].time)
                overlap[:, at] = overlaps(boxes - np.tile(shift, 2), last[at : at + 1])[:, 0]
        own = np.array([track.velocity for track in tracks])
        speeds = np.maximum.outer(*(np.linalg.norm(each, axis=1) for each in (motions, own)))
        change = np.linalg.norm(motions[:, None] - own, axis=2)
        swerve = np.nan_to_num(change / (speeds + np.sqrt(areas(boxes))[:, None] / 2 + 1))
        unlike = unlikeness(looks, np.array([track.look for track in tracks]))
        distance = _PLACE * (1 - overlap) + _LOOK * unlike + _MOTION * swerve.clip(max=_MOST_SWERVE)
        return np.where(overlap >= _LEAST_OVERLAP, distance, 1).astype(np.float64)


class Tracker:
    """`longest`: the seconds after which a track is cut, so that a parked car is reported too."""

    def __init__(self, size: tuple[int, int], rate: float, min_size: int, longest: float) -> None:
        self._size, self._min_size, self._longest = size, min_size, longest
        self._tracks: dict[int, Track] = {}
        self._last: list[Glimpse] = []
        self._steps = 0
        self._detected: tuple[Detections, Pixels, list[Floats]]
        self._norfair = norfair.Tracker(
            "iou",
            distance_threshold=1,
            hit_counter_max=max(round(_MEMORY * rate), 2),
            initialization_delay=0,
            past_detections_length=0,
            filter_factory=norfair.OptimizedKalmanFilterFactory(R=1, Q=0.5, vel_variance=100),
        )
        self._norfair.distance_function = _Distance(self._tracks)

    def advance(self, step: Step, found: Detections | None) -> list[Track]:
        """Take in a step, and give the tracks that ended. A still step repeats the last boxes."""
        if found is not None and step.pixels is not None:
            self._detected = found, step.pixels, [look(step.pixels, box) for box in found.boxes]
        found, pixels, looks = self._detected
        glimpses, self._last = [*self._last, *step.glimpses], step.glimpses[-1:]
        frames, now = [(each.number, each.time) for each in glimpses], glimpses[-1].time
        motions = velocities(found.boxes, glimpses, self._size)
        scores = found.scores.tolist(), found.vehicle_scores.tolist()
        self._steps += 1
        detections = zip(found.boxes, motions, looks, *scores, strict=True)
        seen = [Seen(now, *own, self._steps) for own in detections]
        quality = dict(zip(map(id, seen), qualities(found, self._size).tolist(), strict=True))
        alive: list[Any] = self._norfair.update(
            [norfair.Detection(each.box.reshape(2, 2).astype(float), data=each) for each in seen]
        )
        for track in self._tracks.values():
            track.frames += frames[1:]
        ended = [
            self._tracks.pop(id_) for id_ in sorted(self._tracks.keys() - {o.id for o in alive})
        ]
        for followed in alive:
            if followed.last_detection.age == followed.age:
                own = followed.last_detection.data
                track = self._tracks.setdefault(followed.id, Track(self._size, frames=list(frames)))
                track.seen.append(own)
                if now - track.seen[0].time >= self._longest:
                    track.frames.pop()
                    ended.append(track)
                    track = self._tracks[followed.id] = Track(self._size, [own], [], frames[-1:])
                offer(track.views, quality[id(own)], now, pixels, own.box)
        return [track for track in ended if track.is_vehicle(self._min_size)]

    def finish(self) -> list[Track]:
        return [track for track in self._tracks.values() if track.is_vehicle(self._min_size)]
