"""The `train` stage. It reads the dataset alone, never the catalog's photos."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from pathlib import Path

from vmmr_data.core.datasets import open_dataset, require_whole
from vmmr_data.core.errors import BusyError, VmmrError
from vmmr_data.core.files import atomic_folder, digest, leftovers, remove_leftovers, write_json
from vmmr_data.core.images import UnreadableImage
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import PathLike, Workspace, previous_version
from vmmr_data.training.encoders import load_encoder
from vmmr_data.training.lessons import read_lessons, write_trained_on
from vmmr_data.training.loop.ranks import own_rank
from vmmr_data.training.model import (
    CHECKPOINTS,
    METRICS,
    TRAINED_ON,
    Model,
    checkpoint_job,
    damaged_files,
    stored_model,
    write_checksums,
)
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.remembering import flags_to_remember, train_options
from vmmr_data.training.scores import Scores


@dataclass(frozen=True)
class TrainSummary:
    """`validation` is None in the processes of `torchrun` that only help."""

    path: Path
    recipe: str
    dataset: str
    classes: int
    validation: Scores | None
    fitted: bool  # False where the model was up to date
    previous: Path | None = None
    classifiers: dict[str, float] = field(default_factory=dict)  # each one's top-1 on val
    year_error: float | None = None  # the mean on val, in years, of a regression

    def __str__(self) -> str:
        lines = [
            f"{'Fitted' if self.fitted else 'Up to date:'} {self.path} "
            f"({self.recipe}, {counted(self.classes, 'class')} of the dataset {self.dataset})"
        ]
        if self.validation:
            lines.append(self.validation.headline)
        if self.classifiers:
            scores = (f"{name} {top1:.1%}" for name, top1 in self.classifiers.items())
            lines.append(f"By classifier: {', '.join(scores)}.")
        if self.year_error is not None:
            lines.append(f"The year is off by {self.year_error:.2f} years on average.")
        if self.previous:
            lines.append(f"The version before this one is now {self.previous}")
        return "\n".join(lines)


def train(workspace: PathLike, name: str, options: TrainOptions | None = None) -> TrainSummary:
    """Fit `models/<name>` on `datasets/<name>`, or `options.dataset`. Its test split plays no part.

    A run that was cut off goes on where it was.
    """
    workspace = Workspace(workspace)
    options = options or train_options(workspace, name)
    folder, settings, ranks = workspace.model(name), options.settings(), own_rank()
    dataset = open_dataset(workspace.dataset(options.dataset or name))
    lessons, made_with = read_lessons(dataset), dataset.description["options"]
    margin = None if made_with["crop"] is False else made_with["margin"]
    source, flags = (dataset.folder.name, dataset.checksum), flags_to_remember(workspace, options)
    model = Model(options.recipe, settings, *source, margin, settings.size, lessons.classes)
    model = replace(model, flags=flags)
    if not settings.stages:
        encoder = load_encoder(settings.backbone, options.device, options.workers)
        model = replace(model, size=encoder.size, backbone_checksum=encoder.checksum)
    summary = TrainSummary(folder, options.recipe, model.dataset, len(lessons.classes), None, False)
    checkpoint = workspace.models / CHECKPOINTS / f"{name}.safetensors"
    identity = f"{digest(settings, source)} {model.dataset}"
    stored = stored_model(folder)
    damaged = stored and damaged_files(folder, stored)  # must not displace a sound earlier version
    if stored and not damaged and (validation := _current_scores(folder, stored, model)):
        is_spent = checkpoint_job(checkpoint) == identity  # that run was killed at its very end
        if ranks.leads and (is_spent or leftovers(folder)):
            with suppress(BusyError), workspace.lock("train"):
                remove_leftovers(folder)
                if is_spent:
                    checkpoint.unlink(missing_ok=True)
        return replace(summary, validation=validation if ranks.leads else None)

    from vmmr_data.training.fitting import Job, fit_frozen, fit_network, run_loop

    require_whole(dataset.folder, ("train", "val"))
    job = Job(workspace, lessons, options, model, (checkpoint, identity), ranks)
    if not ranks.leads:
        if settings.stages:
            run_loop(job)
        return summary
    with workspace.stage("train", options, create=True):
        previous = previous_version(folder) if folder.exists() and not damaged else None
        with atomic_folder(folder, keep_as=previous) as partial:
            try:
                result = (fit_network if settings.stages else fit_frozen)(job, partial)
            except UnreadableImage as error:
                raise VmmrError(f"{error}; delete it, and `balance` makes it again") from error
            write_checksums(partial, model)
            write_trained_on(partial / TRAINED_ON, dataset)
            write_json(partial / METRICS, {"val": asdict(result.validation)})
        checkpoint.unlink(missing_ok=True)
    return replace(summary, fitted=True, previous=previous, **result._asdict())


def _current_scores(folder: Path, stored: Model, wanted: Model) -> Scores | None:
    """The validation scores of the stored model, if fitting again would only repeat it."""
    made_from = attrgetter("settings", "dataset_checksum", "backbone_checksum")
    if made_from(stored) == made_from(wanted):
        with suppress(OSError, ValueError, KeyError, TypeError):
            return Scores(**json.loads((folder / METRICS).read_bytes())["val"])
    return None
