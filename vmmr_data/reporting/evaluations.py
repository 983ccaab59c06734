"""A model's training curves and the evaluations that were stored with it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vmmr_data.core.progress import log
from vmmr_data.core.workspace import Workspace
from vmmr_data.reporting.confusion import Matrix, confusion_matrix
from vmmr_data.reporting.plots import Plot, confidence_plots, training_plots
from vmmr_data.reporting.samples import thumbnail
from vmmr_data.training.evaluation.results import Evaluation, Example
from vmmr_data.training.evaluation.storing import model_version, stored_evaluations
from vmmr_data.training.model import HISTORY

_MOST_OUTSIDE = 3
_MOST_COMPARISONS = 4


@dataclass(frozen=True)
class Shown:
    evaluation: Evaluation
    plots: list[Plot]
    matrix: Matrix
    thumbnails: dict[Example, str | None]


@dataclass(frozen=True)
class Compared:
    evaluation: Evaluation
    is_current: bool  # the other model is still the one that was scored


@dataclass(frozen=True)
class ModelDetails:
    training: list[Plot]
    evaluations: list[Shown]
    comparisons: list[Compared]


def read_details(workspace: Workspace, name: str) -> ModelDetails:
    folder = workspace.models / name
    training, stored = [], []
    try:
        if (history := folder / HISTORY).is_file():
            training = training_plots(json.loads(history.read_bytes()))
        stored = stored_evaluations(folder)
    except (OSError, ValueError, TypeError, KeyError) as error:
        log.warning("the report leaves out damaged curves or scores in %s: %s", folder, error)
    plain = [own for own in stored if not own.comparison]
    splits = [own for split in ("test", "val", "train") for own in plain if own.split == split]
    outside = [own for own in plain if own.origin]
    return ModelDetails(
        training,
        [_shown(workspace.root, own) for own in splits[:1] + outside[:_MOST_OUTSIDE]],
        [
            Compared(own, _version(workspace, own.comparison.against) == own.comparison.version)
            for own in stored
            if own.comparison
        ][:_MOST_COMPARISONS],
    )


def _version(workspace: Workspace, name: str) -> str | None:
    with suppress(OSError):
        return model_version(workspace.models / name)
    return None


def _shown(root: Path, evaluation: Evaluation) -> Shown:
    examples = {e for pair in evaluation.confused for e in (*pair.mistakes, pair.reference) if e}
    return Shown(
        evaluation,
        confidence_plots(evaluation),
        confusion_matrix(evaluation.confusion),
        {example: thumbnail(root / example.path, example.box) for example in examples},
    )
