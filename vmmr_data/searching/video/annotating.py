"""Writes a video again with its matches drawn in."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.files import atomic_file
from vmmr_data.core.progress import progress
from vmmr_data.searching.video.reading import Video
from vmmr_data.searching.video.sources import Source

_TICK = Fraction(1, 90_000)
_GREEN, _BLACK = (60, 255, 60), (0, 0, 0)

Rows = NDArray[np.void]  # rows of the index


def annotate(source: Source, frames: int, marks: Sequence[tuple[str, Rows]], out: Path) -> None:
    """Upright H.264 with each frame at its own time. A mark is a caption and a track's rows."""
    with (
        atomic_file(out) as partial,
        closing(Video(source)) as video,
        av.open(partial, "w", format="mp4") as container,
    ):
        stream = container.add_stream("h264", rate=max(round(video.rate), 1))
        settings = stream.codec_context
        settings.width, settings.height = (side + side % 2 for side in video.size)
        settings.pix_fmt, settings.time_base = "yuv420p", _TICK
        settings.sample_aspect_ratio = video.pixel_aspect
        settings.options = {"preset": "veryfast", "crf": "23"}
        with progress("Annotating", frames, "frames") as bar:
            for picture in _pictures(video, marks):
                container.mux(stream.encode(picture))
                bar.advance()
        container.mux(stream.encode())


def _pictures(video: Video, marks: Sequence[tuple[str, Rows]]) -> Iterator[av.VideoFrame]:
    coming = deque(sorted(marks, key=lambda mark: mark[1]["frame"][0]))
    present: list[tuple[str, Rows]] = []
    tick = -1
    for frame in video.frames():
        while coming and coming[0][1]["frame"][0] <= frame.number:
            present.append(coming.popleft())
        present = [mark for mark in present if mark[1]["frame"][-1] >= frame.number]
        pixels = np.ascontiguousarray(video.pixels(frame))
        for caption, rows in present:
            _draw(pixels, caption, rows["box"][frame.number - rows["frame"][0]].tolist())
        picture = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        tick = max(round(frame.time / _TICK), tick + 1)
        picture.pts, picture.time_base = tick, _TICK
        yield picture


def _draw(pixels: NDArray[np.uint8], caption: str, box: list[int]) -> None:
    scale = max(max(pixels.shape) / 1800, 0.4)
    left, top, right, bottom = box
    cv2.rectangle(pixels, (left, top), (right, bottom), _GREEN, max(round(3 * scale), 2))
    (width, height), below = cv2.getTextSize(caption, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    left, top = max(min(left, pixels.shape[1] - width), 0), max(top, height + below)
    cv2.rectangle(pixels, (left, top - height - below), (left + width, top), _GREEN, cv2.FILLED)
    place = (left, top - below)
    cv2.putText(pixels, caption, place, cv2.FONT_HERSHEY_SIMPLEX, scale, _BLACK, 1, cv2.LINE_AA)
