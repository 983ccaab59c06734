"""Decodes a video into upright frames, timed as a player shows them."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from time import monotonic
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from vmmr_data.curation.cleaning.backbones import Pixels
from vmmr_data.searching.video.sources import Source, VideoError

MAX_FRAME_PIXELS = 64_000_000  # 8K has 33 million; several frames are held at once
_PATIENCE = 10.0  # seconds that a stream may stay silent
_NETWORK = "http,https,tls,tcp,udp,rtp,srtp,rtmp,rtmps,crypto,httpproxy"
_CLOCK_RESET = 1.0  # seconds; a longer step back is a new recording joined to the last
_USUAL_RATE = 25
_UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")  # FFmpeg makes their times up
_COVER_ART = av.stream.Disposition.attached_pic
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Frame(NamedTuple):
    number: int  # from 1, as in MOT annotations
    time: float
    picture: av.VideoFrame


class Video:
    """`frames` can be read once. After that `notes` says what was wrong with the video."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        # A playlist on disk must not reach the network, nor a stream's playlist the disk.
        options = {"protocol_whitelist": _NETWORK if source.address else "file"}
        if source.address and source.address.startswith("rtsp"):
            options["rtsp_flags"] = "prefer_tcp"
        try:
            self._container = av.open(
                source.address or str(source.file),
                container_options=options,
                timeout=_PATIENCE if source.address else None,
            )
        except av.FFmpegError as error:
            raise VideoError(f"cannot open {self._name}: {_reason(error)}") from None
        self.notes: list[str] = []
        self.count, self.seconds = 0, 0.0
        self._damaged = 0
        self._reformatters = {"rgb24": VideoReformatter(), "gray": VideoReformatter()}
        try:
            self._start(source)
        except BaseException:
            self.close()
            raise

    def _start(self, source: Source) -> None:
        stream = self._container.streams.best("video")
        # FFmpeg would play a text file as a video of its letters.
        is_text = self._container.format.name == "tty"
        if not isinstance(stream, av.VideoStream) or is_text or stream.disposition & _COVER_ART:
            raise VideoError(f"{self._name} holds no video")
        codec = stream.codec_context  # None where FFmpeg has no decoder
        if codec and codec.width * codec.height > MAX_FRAME_PIXELS:
            limit = MAX_FRAME_PIXELS // 10**6
            raise VideoError(f"{self._name} has frames of more than {limit} megapixels")
        self.rate = float(stream.guessed_rate or stream.average_rate or _USUAL_RATE)
        self._tick = float(stream.time_base)
        self.is_live = bool(source.address) and not self._container.duration
        is_guess = self._container.duration_estimation_method == "bitrate"
        self.stated_seconds = None if is_guess else _stated_seconds(self._container, stream)
        pictures = self._decode(stream)
        if (first := next(pictures, None)) is None:
            raise VideoError(f"{self._name} has no frame that can be decoded")
        self._pictures = itertools.chain([first], pictures)
        self._is_mirrored, self._turns = _orientation(first)
        aspect = stream.sample_aspect_ratio or Fraction(1)
        self.pixel_aspect = 1 / aspect if self._turns % 2 else aspect
        self.size = (first.height, first.width) if self._turns % 2 else (first.width, first.height)

    def close(self) -> None:
        self._container.close()

    def frames(self) -> Iterator[Frame]:
        kind, start = self._container.format.name, self._container.start_time
        origin = None if start is None or self.is_live or kind == "avi" else start / av.time_base
        time, period = -np.inf, 1 / self.rate
        for picture in self._pictures:
            self.count += 1
            if (stamp := self._stamp(picture, kind)) is None:
                time = self.seconds
                if self.count == 1:
                    self.notes.append(f"it has no times, so {self.rate:g} frames a second is taken")
            else:
                if origin is None or stamp - origin < time - _CLOCK_RESET:
                    origin = stamp - self.seconds
                time = max(stamp - origin, time, 0.0)
            self.seconds = time + (picture.duration * self._tick or period)
            yield Frame(self.count, time, picture)
        self._note_damage(period)

    def pixels(
        self, frame: Frame, size: tuple[int, int] | None = None, kind: str = "rgb24"
    ) -> Pixels:
        """At the first frame's size, unless told another. For one thread at a time."""
        width, height = (size or self.size)[:: -1 if self._turns % 2 else 1]
        scaled = self._reformatters[kind].reformat(
            frame.picture, width, height, kind, interpolation="AREA", threads=1
        )
        pixels = cv2.flip(scaled.to_ndarray(), 0) if self._is_mirrored else scaled.to_ndarray()
        return np.asarray(cv2.rotate(pixels, _TURNS[self._turns]) if self._turns else pixels)

    def _stamp(self, picture: av.VideoFrame, kind: str) -> float | None:
        if kind in _UNTIMED:
            return monotonic() if self.is_live else None
        # AVI stores only decoding times, which run late by the same lag for every frame.
        ticks = picture.dts if kind == "avi" else picture.pts
        return None if ticks is None else ticks * self._tick

    def _decode(self, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(stream):
                yield from self._decode_packet(stream, packet)
        except av.FFmpegError as error:
            yield from self._decode_packet(stream, None)
            self.notes.append(f"reading stopped at {self.seconds:.1f} s: {_reason(error)}")

    def _decode_packet(
        self, stream: av.VideoStream, packet: "av.Packet[av.VideoStream] | None"
    ) -> list[av.VideoFrame]:
        try:
            return stream.decode(packet)
        except av.FFmpegError:
            self._damaged += 1
            return []

    def _note_damage(self, period: float) -> None:
        stated = self.stated_seconds
        if stated and self.seconds < stated - max(4 * period, 0.25):
            self.notes.append(f"it is cut off at {self.seconds:.1f} s of {stated:.1f} s")
        elif self.count == 1:
            self.notes = ["it is a single picture, in which only the plainest vehicles count"]
        elif self._damaged:
            self.notes.append(f"damaged frames were passed over: {self._damaged:,}")


def _orientation(picture: av.VideoFrame) -> tuple[bool, int]:
    """Whether to swap top and bottom, and then the quarter turns to make, counter-clockwise."""
    if (stored := picture.side_data.get("DISPLAYMATRIX")) is None:
        return False, 0
    a, b, _, c, d, *_ = np.frombuffer(bytes(stored), np.int32).tolist()
    return a * d < b * c, round(picture.rotation / 90) % 4


def _stated_seconds(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The container's own length will not do where the sound outlasts the picture."""
    # FFmpeg shortens a cut AVI's duration, but not its count of frames.
    if ticks := stream.frames if container.format.name == "avi" else stream.duration:
        return ticks * float(stream.time_base)
    if len(container.streams) == 1 and container.duration:
        return float(container.duration / av.time_base)
    clock = stream.metadata.get("DURATION", "").split(":")  # Matroska's
    if len(clock) == 3 and all(part.replace(".", "", 1).isdecimal() for part in clock):
        return sum(float(part) * unit for part, unit in zip(clock, (3600, 60, 1), strict=True))
    return None


def _reason(error: av.FFmpegError) -> str:
    """Without the error's file name, which may hold a password."""
    if isinstance(error, av.error.ExitError):
        return f"no answer for {_PATIENCE:.0f} s"
    if isinstance(error, av.error.InvalidDataError | av.error.EOFError):
        return "it is not a video, or it was cut off or damaged"
    return str(error.strerror)
