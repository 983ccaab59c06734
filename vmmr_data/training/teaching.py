"""What a network is to learn of each photo."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import log
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.frozen import examples_and_names, fit_head
from vmmr_data.training.hierarchy import Classes, group_numbers
from vmmr_data.training.lessons import Lessons, Part
from vmmr_data.training.networks.losses import MISSING
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.recipes import SIGLIP, Recipe

Targets = dict[str, NDArray[Any]]

_IMITATED = 256  # directions of the teacher's features


def check_lessons(lessons: Lessons, name: str, recipe: Recipe) -> None:
    if recipe.head == "cascade" or recipe.hierarchical_loss:
        if not all("make" in labels for labels in lessons.classes.values()):
            raise VmmrError(f"the recipe {name} needs classes with a make; balance --by model")
        if name == "thesis-year" and not any(lessons.train.years):
            raise VmmrError(f"the recipe {name} needs photos with a year, and these have none")


def head_colors(lessons: Lessons, recipe: Recipe) -> list[str]:
    if not recipe.color_head:
        return []
    colors = sorted({color for color in lessons.train.colors if color})
    if len(colors) < 2:
        log.warning("no color head, as the dataset has under two colors; `label` finds them")
        return []
    return colors


def targets_of(part: Part, classes: Classes, colors: list[str]) -> Targets:
    numbers: dict[str | None, int] = {color: number for number, color in enumerate(colors)}
    return {
        "classes": part.truth,
        "makes": np.array(group_numbers(classes, "make"))[part.truth],
        "colors": np.array([numbers.get(color, MISSING) for color in part.colors]),
        "years": np.array([year or MISSING for year in part.years], np.float32),
    }


def teacher_targets(workspace: Workspace, lessons: Lessons, options: TrainOptions) -> Targets:
    """The default model's logits, and the main directions of its features.

    It is fitted without `val`, which stays new to the student.
    """
    train, val, names = examples_and_names(workspace, lessons, SIGLIP, options)
    head = fit_head(train, val, names, with_val=False).head
    centred = train.features - train.features.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_IMITATED:]
    return {
        "teacher_logits": head.logits(train.features).astype(np.float16),
        "teacher_features": centred @ directions,
    }
