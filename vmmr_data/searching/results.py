"""What `search` returns, and how it reads on a terminal."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vmmr_data.core.boxes import Box
from vmmr_data.core.progress import counted
from vmmr_data.searching.query import Target, colors_in_words, years_in_words
from vmmr_data.searching.scoring.metrics import Trial, VideoMetrics

_LINES = 20


class Labels(NamedTuple):
    make: str | None
    model: str | None
    year: int | None
    color: str

    @property
    def name(self) -> str:
        parts = (self.color, self.year, self.make or "vehicle", self.model)
        return " ".join(str(part) for part in parts if part)


@dataclass(slots=True)
class Sighting:
    frame: int  # from 1
    time: float  # seconds
    box: Box  # in the upright frame's pixels


@dataclass(frozen=True)
class Match:
    """The labels are the likeliest that fit the description; None where in doubt."""

    video: str
    track: int
    start: float
    end: float
    confidence: float  # that the vehicle fits the description
    make: str | None
    model: str | None
    year: int | None
    color: str
    thumbnail: Path | None
    boxes: list[Sighting]

    @property
    def name(self) -> str:
        return Labels(self.make, self.model, self.year, self.color).name

    def __str__(self) -> str:
        span = f"{clock(self.start)} to {clock(self.end)}"
        return f"{self.video}  {span}  {self.name}  {self.confidence:.0%}"


@dataclass(frozen=True)
class SearchedVideo:
    video: str
    error: str | None = None  # why it could not be read
    width: int = 0
    height: int = 0
    frames: int = 0
    seconds: float = 0.0
    dropped_frames: int = 0  # of a live stream
    vehicles: int = 0  # tracks, matching or not
    was_indexed: bool = False  # before this search
    annotated: Path | None = None


@dataclass(frozen=True)
class SearchResults:
    text: str
    targets: list[Target]
    matches: list[Match]  # by video, then by time
    total: int  # above len(matches) where `limit` left the least confident out
    videos: list[SearchedVideo]
    notes: list[str]
    metrics: VideoMetrics | None
    interrupted: bool  # Ctrl-C ended the watch of a stream
    page: Path
    json: Path
    # What `metrics` was counted from, to pool several searches. Not in the JSON.
    trials: list[Trial] = field(default_factory=list, repr=False)

    @property
    def headline(self) -> str:
        read = [video for video in self.videos if not video.error]
        vehicles = counted(sum(video.vehicles for video in read), "vehicle")
        found = {0: "No match", 1: "1 match"}.get(self.total, f"{self.total:,} matches")
        return f"{found} among {vehicles} in {counted(len(read), 'video')}."

    def __str__(self) -> str:
        lines = [f"Looked for {'; or '.join(map(described, self.targets))}.", self.headline]
        lines += [f"  {match}" for match in self.matches[:_LINES]]
        if more := self.matches[_LINES:]:
            lines.append(f"  and {len(more):,} more on the page")
        if self.metrics:
            lines.append(str(self.metrics))
        files = [self.page, self.json, *(v.annotated for v in self.videos if v.annotated)]
        return "\n".join([*lines, *(f"Wrote {file}" for file in files)])


def described(target: Target) -> str:
    """`black or grey Toyota Prius, 2013-2015`, or `Ford, any color but red, 2010 or newer`."""
    name = " ".join(filter(None, (target.make, target.model))) or "vehicle"
    if target.colors:
        colors = colors_in_words(target.colors)
        name = f"{name}, {colors}" if colors.startswith("any") else f"{colors} {name}"
    return f"{name}, {years_in_words(target.years)}" if target.years else name


def clock(seconds: float) -> str:
    """`1:05.3`, `2:01:05.3`."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    before = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{before}:{tenths / 10:04.1f}"
