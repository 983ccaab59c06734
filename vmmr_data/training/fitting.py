"""Fits a model of either kind, calibrates it on unseen cars and writes its folder."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vmmr_data.core.files import write_json
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.calibration import familiarity_floors, logit_scale
from vmmr_data.training.exteriors import are_exteriors
from vmmr_data.training.frozen import examples_and_names, fit_head
from vmmr_data.training.heads import Floats
from vmmr_data.training.lessons import Lessons
from vmmr_data.training.loop.ranks import Ranks
from vmmr_data.training.model import GRAPH, HEAD, HISTORY, Calibration, Model, write_arrays
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.scores import Scores, score

if TYPE_CHECKING:
    from vmmr_data.training.finetuning import Tuned


class Job(NamedTuple):
    workspace: Workspace
    lessons: Lessons
    options: TrainOptions
    model: Model  # as far as it is known before fitting
    checkpoint: tuple[Path, str]
    ranks: Ranks


class Result(NamedTuple):
    validation: Scores
    classifiers: dict[str, float]
    year_error: float | None


def fit_frozen(job: Job, folder: Path) -> Result:
    backbone, options = job.model.settings.backbone, job.options
    exteriors = are_exteriors(job.lessons.val.files, options.workers)
    head, logits, truth = fit_head(
        *examples_and_names(job.workspace, job.lessons, backbone, options)
    )
    write_arrays(folder / HEAD, head.arrays())
    calibration = Calibration(1, 1, *familiarity_floors(logits, truth), exteriors)
    replace(job.model, calibration=calibration).save(folder)
    return Result(_validation(job, logits), {}, None)


def run_loop(job: Job) -> "Tuned":
    from vmmr_data.training.finetuning import finetune
    from vmmr_data.training.teaching import check_lessons

    check_lessons(job.lessons, job.model.recipe, job.model.settings)
    return finetune(job.workspace, job.lessons, job.options, job.checkpoint, job.ranks)


def fit_network(job: Job, folder: Path) -> Result:
    from vmmr_data.training.finetuning import judge
    from vmmr_data.training.networks.finished import save_network

    exteriors = are_exteriors(job.lessons.val.files, job.options.workers)  # may fail, so first
    tuned = run_loop(job)
    val, head, compared = judge(tuned, job.lessons, job.model.settings, job.options)
    targets = tuned.val_targets
    scale = logit_scale(val["logits"], targets["classes"])
    color_scale = logit_scale(*_known(val["colors"], targets["colors"])) if tuned.colors else 1
    floors = familiarity_floors(val["logits"] * scale, targets["classes"])
    calibration = Calibration(scale, color_scale, *floors, exteriors)
    replace(
        job.model,
        colors=tuned.colors,
        years="years" in val,
        blueprint=tuned.network.trunk.blueprint,
        calibration=calibration,
    ).save(folder)
    save_network(folder, tuned.network)
    write_json(folder / HISTORY, tuned.history)
    if head:
        write_arrays(folder / HEAD, head.arrays())
    if job.model.settings.distill:  # it is for cameras, where ONNX Runtime is the fast way
        from vmmr_data.training.onnx_export import checked_graph
        from vmmr_data.training.recognizer import Recognizer

        (folder / GRAPH).write_bytes(checked_graph(Recognizer(folder, "cpu"))[0])
    year_error = None
    if "years" in val and (misses := np.subtract(*_known(val["years"], targets["years"]))).size:
        year_error = float(np.abs(misses).mean())
    return Result(_validation(job, val["logits"]), compared, year_error)


def _known(outputs: Floats, targets: NDArray[np.intp]) -> tuple[Floats, NDArray[np.intp]]:
    return outputs[targets >= 0], targets[targets >= 0]


def _validation(job: Job, logits: Floats) -> Scores:
    truth = job.lessons.val.truth
    return score("val", logits[: len(truth)], truth, list(job.lessons.classes))
