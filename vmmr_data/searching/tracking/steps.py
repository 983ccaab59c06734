"""Cuts a video into steps: runs of frames, of which the detector sees only the last."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import cv2

from vmmr_data.core.executor import map_photos
from vmmr_data.curation.cleaning.backbones import Pixels
from vmmr_data.searching.detection.finder import Detections, Finder
from vmmr_data.searching.options import SearchOptions
from vmmr_data.searching.video.live import newest_runs
from vmmr_data.searching.video.reading import Frame, Video

_GLIMPSE_SIDE = 480
_LONGEST_STEP = 30  # frames
_CELL = 6  # pixels of a glimpse
_CHANGE = 14  # grey levels in one cell: more than noise, compression and a trembling mast make


class Glimpse(NamedTuple):
    """A frame, small and grey: enough to follow a box through."""

    number: int
    time: float
    grey: Pixels


class Step(NamedTuple):
    glimpses: list[Glimpse]
    pixels: Pixels | None  # the last frame; None where nothing changed since the detector looked


def detected_steps(
    video: Video, finder: Finder, options: SearchOptions, duration: float | None
) -> Generator[tuple[Step, Detections | None]]:
    def detect(step: Step) -> tuple[Step, Detections | None]:
        return step, None if step.pixels is None else finder.find(step.pixels, options.detect_size)

    frames = itertools.takewhile(lambda f: not duration or f.time < duration, video.frames())
    period = 0.95 / options.detect_rate  # a little less, since times are rounded
    if video.is_live:  # nothing is queued, so that a slow machine drops frames instead
        with closing(newest_runs(frames, period)) as runs:
            yield from map(detect, _steps(video, runs))
    else:
        steps = _steps(video, _runs(frames, period))
        yield from map_photos(detect, steps, "", 0, options.workers, queued_per_worker=2)


def _runs(frames: Iterable[Frame], period: float) -> Iterator[list[Frame]]:
    run, due = [], 0.0
    for frame in frames:
        run.append(frame)
        if frame.time >= due or len(run) == _LONGEST_STEP:
            yield run
            run, due = [], frame.time + period
    if run:
        yield run


def _steps(video: Video, runs: Iterable[list[Frame]]) -> Iterator[Step]:
    scale = min(_GLIMPSE_SIDE / max(video.size), 1)
    width, height = (max(round(side * scale), 16) for side in video.size)
    last_seen = None
    for run in runs:
        glimpses = [
            Glimpse(f.number, f.time, video.pixels(f, (width, height), "gray")) for f in run
        ]
        cells = cv2.resize(
            glimpses[-1].grey, (width // _CELL, height // _CELL), interpolation=cv2.INTER_AREA
        )
        if last_seen is not None and cv2.absdiff(cells, last_seen).max() < _CHANGE:
            yield Step(glimpses, None)
        else:
            last_seen = cells
            yield Step(glimpses, video.pixels(run[-1]))
