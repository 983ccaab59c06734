"""Goes through a video once: detects, tracks, and stores each track with its color."""

import math
from collections.abc import Callable
from contextlib import closing

import cv2
import numpy as np

from vmmr_data.core.boxes import within
from vmmr_data.core.progress import log, progress
from vmmr_data.labeling.color_reader import ColorReader, load_color_reader
from vmmr_data.searching.detection.finder import load_finder
from vmmr_data.searching.index import ROW, Crop, Index
from vmmr_data.searching.options import SearchOptions
from vmmr_data.searching.results import clock
from vmmr_data.searching.tracking.crops import View
from vmmr_data.searching.tracking.steps import detected_steps
from vmmr_data.searching.tracking.tracker import Tracker
from vmmr_data.searching.tracking.tracks import Track
from vmmr_data.searching.video.reading import Video
from vmmr_data.searching.video.sources import Source

_LONGEST_TRACK = 300.0  # seconds
_LONGEST_LIVE_TRACK = 10.0
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92]


def index_video(
    source: Source,
    index: Index,
    options: SearchOptions,
    on_live_tracks: Callable[[int], None] | None = None,
) -> None:
    """`on_live_tracks` hears the first id each time that a live stream's tracks are stored."""
    finder, colors = load_finder(options.detector, options.device), load_color_reader()
    index.create()
    with closing(Video(source)) as video, index.transaction():
        if video.is_live:
            log.info("Watching %s; Ctrl-C ends the search", source.name)
        else:
            length = f" ({clock(video.stated_seconds)})" if video.stated_seconds else ""
            log.info("Indexing %s%s", source.name, length)
        longest = _LONGEST_LIVE_TRACK if video.is_live else _LONGEST_TRACK
        rate = min(options.detect_rate, video.rate)
        tracker = Tracker(video.size, rate, options.min_size, longest)
        steps = detected_steps(video, finder, options, options.duration if source.address else None)
        total = math.ceil(video.stated_seconds) if video.stated_seconds else None
        seen, seconds, last, interrupted = 0, 0.0, 0, False

        def store(tracks: list[Track]) -> None:
            ids = [_store(index, track, video.size, colors) for track in tracks]
            if ids and video.is_live and on_live_tracks:
                on_live_tracks(ids[0])

        try:
            with closing(steps), progress("Indexing", total, "video seconds") as bar:
                for step, found in steps:
                    seen += len(step.glimpses)
                    last, seconds, _ = step.glimpses[-1]
                    store(tracker.advance(step, found))
                    bar.update(math.ceil(seconds), total)
        except KeyboardInterrupt:
            if not video.is_live:
                raise
            interrupted = True
        store(tracker.finish())
        index.set_about(
            size=video.size,
            frames=last,
            seconds=round(video.seconds if last == video.count else seconds, 3),
            dropped_frames=last - seen,
            notes=video.notes,
            interrupted=interrupted,
        )


def _store(index: Index, track: Track, size: tuple[int, int], colors: ColorReader) -> int:
    rows = [(frame, round(time, 3), within(box, size)) for frame, time, *box in track.rows()]
    views = track.own_views()
    readings = colors.probabilities([_vehicle(view) for view in views])
    pooled = np.average(readings, axis=0, weights=[view.quality for view in views])
    crops = [Crop(view.quality, list(view.box), _jpeg(view)) for view in views]
    return index.add_track(np.array(rows, ROW), pooled.astype(np.float32), crops)


def _vehicle(view: View) -> np.typing.NDArray[np.uint8]:
    left, top, right, bottom = within(view.box, view.pixels.shape[1::-1])
    return view.pixels[top:bottom, left:right]


def _jpeg(view: View) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(view.pixels, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes()
