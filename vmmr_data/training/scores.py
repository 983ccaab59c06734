"""How well a model names the photos of one split, in brief. `evaluation` has the rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.progress import counted

NEVER = 2**30  # the rank of a class that the model cannot give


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
        return self.headline


def ranks_of(truth: NDArray[np.intp], probabilities: NDArray[Any]) -> NDArray[np.intp]:
    """How many classes come before the true one, which is -1 where it is none of them.

    Ties go to the earlier class, as with `argmax`.
    """
    own = np.take_along_axis(probabilities, truth[:, None], axis=1)
    earlier = np.arange(probabilities.shape[1]) < truth[:, None]
    ahead = ((probabilities > own) | (earlier & (probabilities == own))).sum(axis=1)
    return np.where((truth < 0) | np.isnan(own[:, 0]), NEVER, ahead)


def score(
    split: str, probabilities: NDArray[Any], truth: NDArray[np.intp], names: list[str]
) -> Scores:
    ranks = ranks_of(truth, probabilities)
    photos, right = np.bincount(truth), np.bincount(truth, ranks == 0)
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
        top1=float(np.mean(ranks == 0)),
        top5=float(np.mean(ranks < 5)),
        mean_class_top1=float(np.mean([own["top1"] for own in classes.values()])),
        classes=classes,
    )
