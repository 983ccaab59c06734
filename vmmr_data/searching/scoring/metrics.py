"""The video metrics of V-Localize, for any system's boxes.

The paper has one target a video. With several, each counts as a video of its own would, except in
FLR, which counts a frame once.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

Corners = Sequence[float]  # left, top, right and bottom, in pixels


@dataclass(frozen=True)
class Trial:
    """One description on one video. Each mapping is keyed by frame number."""

    frames: int
    size: tuple[int, int]
    targets: Sequence[Mapping[int, Corners]]  # each vehicle that should be found
    found: Mapping[int, Sequence[Corners]]
    ignored: Mapping[int, Sequence[Corners]] = field(default_factory=dict)
    # For the exact match ratio, where the targets' labels are known:
    read_rightly: bool | None = None  # whether the description, as read, fits them
    exact: Sequence[bool] = ()  # for each target, whether all its labels were recognized


@dataclass(frozen=True)
class VideoMetrics:
    """Fractions. None where there was nothing to count."""

    flr: float | None
    mlr: float | None
    atfd: float | None
    acalr: float | None
    amrr: float | None
    exact_match_ratio: float | None
    query_accuracy: float | None
    exact_match_with_query: float | None
    frames: int
    targets: int

    def __str__(self) -> str:
        shown = {
            "FLR": self.flr,
            "MLR": self.mlr,
            "ATFD": self.atfd,
            "ACALR": self.acalr,
            "AMRR": self.amrr,
            "exact match with the query": self.exact_match_with_query,
        }
        figures = [f"{name} {value:.2%}" for name, value in shown.items() if value is not None]
        return f"Annotated targets: {self.targets:,}. {', '.join(figures)}."


def video_metrics(trials: Iterable[Trial], min_overlap: float = 0.5) -> VideoMetrics:
    """A box localizes a target where their intersection over union reaches `min_overlap`."""
    counts = defaultdict[str, int](int)
    shares = defaultdict[str, list[float]](list)
    for trial in trials:
        counts["frames"] += trial.frames
        counts["false"] += _false_frames(trial, min_overlap)
        shares["exact"] += trial.exact
        if trial.read_rightly is not None:
            shares["read"].append(trial.read_rightly)
        for target in filter(None, trial.targets):
            hits = [
                [box for box in trial.found.get(frame, ()) if overlap(box, truth) >= min_overlap]
                for frame, truth in sorted(target.items())
            ]
            missed = hits.count([])
            counts["present"] += len(hits)
            counts["missed"] += missed
            shares["calr"].append(1 - missed / len(hits))
            wait = next((at for at, boxes in enumerate(hits) if boxes), len(hits))
            shares["wait"].append(wait / len(hits))
            if areas := [area(box) for boxes in hits for box in boxes]:
                shares["smallest"].append(min(areas) / (trial.size[0] * trial.size[1]))
    means = {name: fmean(values) for name, values in shares.items() if values}
    return VideoMetrics(
        flr=counts["false"] / counts["frames"] if counts["frames"] else None,
        mlr=counts["missed"] / counts["present"] if counts["present"] else None,
        atfd=means.get("wait"),
        acalr=means.get("calr"),
        amrr=means.get("smallest"),
        exact_match_ratio=means.get("exact"),
        query_accuracy=means.get("read"),
        exact_match_with_query=means["read"] * means["exact"]
        if means.keys() >= {"read", "exact"}
        else None,
        frames=counts["frames"],
        targets=len(shares["calr"]),
    )


def overlap(this: Corners, that: Corners) -> float:
    shared = _shared_area(this, that)
    return shared and shared / (area(this) + area(that) - shared)


def _false_frames(trial: Trial, min_overlap: float) -> int:
    present = defaultdict(list)
    for target in trial.targets:
        for frame, truth in target.items():
            present[frame].append(truth)

    def is_wrong(frame: int, box: Corners) -> bool:
        is_right = any(overlap(box, truth) >= min_overlap for truth in present.get(frame, ()))
        regions = trial.ignored.get(frame, ())
        return not (is_right or any(_shared_area(box, r) >= area(box) / 2 for r in regions))

    return sum(any(is_wrong(frame, box) for box in boxes) for frame, boxes in trial.found.items())


def area(box: Corners) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _shared_area(this: Corners, that: Corners) -> float:
    return area([*map(max, this[:2], that[:2]), *map(min, this[2:], that[2:])])
