"""How well a model names the photos of one split."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.progress import counted
from vmmr_data.training.model import Floats

_WORST_SHOWN = 5


@dataclass(frozen=True)
class Scores:
    split: str
    photos: int
    top1: float
    top5: float
    mean_class_top1: float  # every class counts alike, however many photos it has
    classes: dict[str, dict[str, float]]  # each one's `photos` and `top1`

    @property
    def headline(self) -> str:
        return (
            f"On {counted(self.photos, f'{self.split} photo')}: top-1 {self.top1:.1%}, "
            f"top-5 {self.top5:.1%}, top-1 averaged over classes {self.mean_class_top1:.1%}."
        )

    def __str__(self) -> str:
        worst = sorted(self.classes.items(), key=lambda item: item[1]["top1"])[:_WORST_SHOWN]
        lines = [
            f"  {name}: {own['top1']:.0%} of {own['photos']:,}"
            for name, own in worst
            if own["top1"] < 1
        ]
        return "\n".join([self.headline, *(["Weakest classes:", *lines] if lines else [])])


def score(split: str, probabilities: Floats, truth: NDArray[np.intp], names: list[str]) -> Scores:
    hits = np.argsort(-probabilities, axis=1, kind="stable")[:, :5] == truth[:, None]
    photos, right = np.bincount(truth), np.bincount(truth, hits[:, 0])
    classes = {
        names[number]: {
            "photos": int(photos[number]),
            "top1": float(right[number] / photos[number]),
        }
        for number in np.flatnonzero(photos)
    }
    return Scores(
        split=split,
        photos=len(truth),
        top1=float(hits[:, 0].mean()),
        top5=float(hits.any(axis=1).mean()),
        mean_class_top1=float(np.mean([own["top1"] for own in classes.values()])),
        classes=classes,
    )
