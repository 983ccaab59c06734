"""What `evaluate` returns. `docs/evaluate.md` defines each figure."""

from dataclasses import dataclass, field

from vmmr_data.core.boxes import Box
from vmmr_data.core.progress import counted, tally
from vmmr_data.training.evaluation.intervals import Estimate
from vmmr_data.training.scores import Scores

SIGNIFICANT = 0.05
TITLES = {
    "top1": "Top-1",
    "top3": "Top-3",
    "top5": "Top-5",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "exact_match": "Exact match ratio",
    "multilabel_accuracy": "Multi-label accuracy",
}
LABEL_TITLES = {
    "make": "Make",
    "model": "Make and model",
    "generation": "Make, model, generation",
    "year": "Make, model, year",
    "color": "Color",
}
_SHOWN = 5


@dataclass(frozen=True)
class YearError:
    mean_absolute: Estimate
    mean_squared: float
    within_one: Estimate

    def __str__(self) -> str:
        error = self.mean_absolute
        return (
            f"{error.value:.2f} years on average ({error.low:.2f} to {error.high:.2f}); "
            f"{self.within_one.value:.1%} within one year"
        )


@dataclass(frozen=True)
class Band:
    """Some photos, by the model's confidence in them, and how often it was right."""

    confidence: float
    top1: Estimate


@dataclass(frozen=True)
class Example:
    path: str  # relative to the workspace, where it lies in it
    box: Box | None


@dataclass(frozen=True)
class Confused:
    actual: str
    predicted: str
    photos: int
    cars: int
    mistakes: list[Example]
    reference: Example | None  # a photo that really is of the predicted class


@dataclass(frozen=True)
class Overlap:
    path: str
    model: str
    how: str  # same bytes, near copy, same VIN or same car
    original: str  # the training photo's id, the VIN, or the outside photo that gave the car away


@dataclass(frozen=True)
class Difference:
    """Top-1 of two models on the same photos."""

    top1: float
    other_top1: float
    change: Estimate
    p_value: float

    @property
    def verdict(self) -> str:
        if self.p_value >= SIGNIFICANT:
            return "no clear difference"
        return "better" if self.change.value > 0 else "worse"

    def __str__(self) -> str:
        change = self.change
        return (
            f"{self.top1:.1%} against {self.other_top1:.1%}, {100 * change.value:+.1f} points "
            f"({100 * change.low:+.1f} to {100 * change.high:+.1f}), p = {self.p_value:.2g}: "
            f"{self.verdict}"
        )


@dataclass(frozen=True)
class ClassDifference:
    photos: int
    cars: int
    top1: float
    other_top1: float
    p_value: float
    q_value: float  # the p-value, corrected for the number of classes tested
    unknown_to: list[str]

    @property
    def is_clear(self) -> bool:
        return self.q_value < SIGNIFICANT


@dataclass(frozen=True)
class Comparison:
    against: str
    version: str  # tells whether that name still stands for the same model
    by: str
    overall: Difference
    shared: Difference | None  # on the classes that both know
    classes: dict[str, ClassDifference]
    left_out: dict[str, int]
    warnings: list[str]

    @property
    def changed(self) -> list[tuple[str, ClassDifference]]:
        """The classes whose top-1 differs, the surest first. New classes, sure to gain, go last."""
        differing = [item for item in self.classes.items() if item[1].top1 != item[1].other_top1]
        return sorted(
            differing,
            key=lambda item: (self.against in item[1].unknown_to, item[1].p_value, -item[1].photos),
        )

    def __str__(self) -> str:
        size = self.overall.change
        lines = [
            f"Against {self.against}, by {self.by}, on {counted(size.photos, 'photo')} of "
            f"{counted(size.cars, 'car')}:",
            f"  All classes: {self.overall}",
        ]
        if self.shared and self.shared != self.overall:
            lines.append(f"  Classes that both know: {self.shared}")
        for name, own in self.changed[:_SHOWN]:
            notes = [f"q = {own.q_value:.2g}", *(f"unknown to {m}" for m in own.unknown_to)]
            lines.append(
                f"  {name}: {own.top1:.0%} against {own.other_top1:.0%} of "
                f"{counted(own.photos, 'photo')} ({', '.join(notes)})"
            )
        if self.left_out:
            lines.append(f"  Left out of the comparison: {tally(self.left_out)}.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Evaluation(Scores):
    by: str
    cars: int
    top3: float
    precision: float
    recall: float
    f1: float
    exact_match: float
    multilabel_accuracy: float
    intervals: dict[str, tuple[float, float]]
    accuracy: dict[str, Estimate]  # by make, model, year or generation, and color
    year_error: YearError | None
    calibration_error: float
    calibration: list[Band]  # each holds the photos of one range of confidence
    coverage: list[Band]  # each holds the photos of that confidence or more
    sources: dict[str, Estimate]
    unknown_classes: dict[str, int]  # with their photos, all of which count as wrong
    known_top1: Estimate | None  # without those, where there are any
    unseen_top1: Estimate | None  # without the cars that it trained on, where there are any
    confusion: dict[str, dict[str, int]]  # actual class, predicted class, photos
    confused: list[Confused]
    origin: str | None = None  # the outside folder or table
    left_out: dict[str, int] = field(default_factory=dict)
    overlaps: list[Overlap] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    comparison: Comparison | None = None

    @property
    def figures(self) -> dict[str, Estimate]:
        """Under titles for people."""
        overall = {
            title: Estimate(getattr(self, name), *self.intervals[name], self.photos, self.cars)
            for name, title in TITLES.items()
        }
        parts = {
            "Top-1, known classes": self.known_top1,
            "Top-1, unseen cars": self.unseen_top1,
            **{LABEL_TITLES[name]: found for name, found in self.accuracy.items()},
        }
        return overall | {title: found for title, found in parts.items() if found}

    def __str__(self) -> str:
        figures = {title: str(found) for title, found in self.figures.items()}
        if self.year_error:
            figures["Year error"] = str(self.year_error)
        figures["Calibration error"] = f"{self.calibration_error:.1%}"
        sources = sorted(self.sources.items(), key=lambda item: item[1].value)
        lists = {
            "Weakest sources": [
                f"{name}: {found} of {found.photos:,}" for name, found in sources if sources[1:]
            ],
            "Weakest classes": [
                f"{name}: {own['top1']:.0%} of {own['photos']:,}"
                + ", unknown to the model" * (name in self.unknown_classes)
                for name, own in self.weakest
            ],
            "Most confused": [
                f"{pair.actual} taken for {pair.predicted}: {counted(pair.photos, 'photo')}"
                for pair in self.confused
            ],
        }
        lines = [
            self.headline,
            f"Classes by {self.by}; 95% intervals over {counted(self.cars, 'car')}:",
            *(f"  {title:<24}{figure}" for title, figure in figures.items()),
        ]
        for heading, rows in lists.items():
            if rows:
                lines += [f"{heading}:", *(f"  {row}" for row in rows[:_SHOWN])]
        if self.left_out:
            lines.append(f"Left out: {tally(self.left_out)}.")
        return "\n".join([*lines, *([str(self.comparison)] if self.comparison else [])])

    @property
    def weakest(self) -> list[tuple[str, dict[str, float]]]:
        """The classes with mistakes. Those that are most surely weak come first."""
        wrong = [item for item in self.classes.items() if item[1]["top1"] < 1]
        return sorted(wrong, key=lambda item: (item[1]["high"], item[1]["top1"]))
