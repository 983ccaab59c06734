"""Line plots, as coordinates that the page draws in SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from vmmr_data.training.evaluation.results import Evaluation

WIDTH, HEIGHT = 400, 200  # of the area inside the axes

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    step: float
    style: str = "g"

    @property
    def ticks(self) -> list[tuple[float, str]]:
        first, last = math.ceil(self.low / self.step - 1e-6), int(self.high / self.step + 1e-6)
        values = [number * self.step for number in range(first, last + 1)]
        return [(self.place(value), format(value, self.style)) for value in values]

    def place(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


def round_step(span: float, least: float) -> float:
    """1, 2 or 5 times a power of ten, for at most five steps."""
    rough = max(span / 5, least)
    power = 10.0 ** math.floor(math.log10(rough))
    return next(m * power for m in (1, 2, 5, 10) if m * power >= rough * 0.999)


def axis_around(title: str, values: Sequence[float], percent: bool = False) -> Axis:
    step = round_step(max(values) - min(values), 0.01 if percent else 1e-4)
    high = math.ceil(max(values) / step - 1e-6) * step or step
    low = min(math.floor(min(values) / step + 1e-6) * step, high - step)
    return Axis(title, low, high, step, ".0%" if percent else "g")


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    lines: dict[str, list[Point]]  # by a style of style.css
    caption: str
    band: list[Point] = field(default_factory=list)
    whiskers: list[list[Point]] = field(default_factory=list)
    marks: list[tuple[float, str]] = field(default_factory=list)  # upright lines, with a label

    def at(self, point: Point) -> Point:
        x, y = self.x.place(point[0]), self.y.place(point[1])
        return round(WIDTH * x, 1), round(HEIGHT * (1 - y), 1)

    def points(self, points: Sequence[Point]) -> str:
        return " ".join("{},{}".format(*self.at(point)) for point in points)


def training_plots(history: Sequence[dict[str, Any]]) -> list[Plot]:
    """Epochs are counted through all stages. A value that is missing or diverged is left out."""

    def line(key: str) -> list[Point]:
        values = ((epoch, row.get(key)) for epoch, row in enumerate(history, 1))
        return [(x, float(y)) for x, y in values if y is not None and math.isfinite(y)]

    epochs = Axis("Epoch", 0.5, len(history) + 0.5, round_step(len(history), 1))
    stages = [str(row["stage"]) for row in history]
    starts = [(at + 0.5, s) for at, s in enumerate(stages) if not at or s != stages[at - 1]]
    marks = starts if starts[1:] else []
    plots = []
    for title, lines, caption in (
        (
            "Loss",
            {"train": line("loss"), "val": line("val_loss")},
            "Training in blue, validation in orange.",
        ),
        ("Top-1", {"val": line("val_top1")}, "On the validation split."),
    ):
        if values := [y for points in lines.values() for _, y in points]:
            y = axis_around(title, values, percent=title == "Top-1")
            plots.append(Plot(f"{title} by epoch", epochs, y, lines, caption, marks=marks))
    return plots


def confidence_plots(evaluation: Evaluation) -> list[Plot]:
    bins, curve = evaluation.calibration, evaluation.coverage
    answered = [(band.top1.photos / evaluation.photos, band.top1) for band in curve]
    # The first few photos have wide intervals, which would flatten the rest.
    shown = [top1.value for _, top1 in answered] + [curve[-1].top1.low, 1]
    return [
        Plot(
            "Precision against coverage",
            Axis("Photos answered, the surest first", 0, 1, 0.2, ".0%"),
            axis_around("Right", shown, percent=True),
            {"right": [(x, top1.value) for x, top1 in answered]},
            "What a threshold on confidence buys. The shade is the 95% interval.",
            band=[(x, top1.high) for x, top1 in answered]
            + [(x, top1.low) for x, top1 in reversed(answered)],
        ),
        Plot(
            "Calibration",
            Axis("Confidence", 0, 1, 0.2, ".0%"),
            Axis("Right", 0, 1, 0.2, ".0%"),
            {"ideal": [(0, 0), (1, 1)], "right": [(b.confidence, b.top1.value) for b in bins]},
            f"Below the diagonal the model is too sure. The mean gap, or expected calibration "
            f"error, is {evaluation.calibration_error:.1%}.",
            whiskers=[[(b.confidence, b.top1.low), (b.confidence, b.top1.high)] for b in bins],
        ),
    ]
