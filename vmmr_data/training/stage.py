"""The `train` stage. It reads the dataset alone, never the catalog's photos."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from vmmr_data.core.datasets import open_dataset
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import atomic_folder, digest, write_json
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import PathLike, Workspace, previous_version
from vmmr_data.training.lessons import read_lessons, write_trained_on
from vmmr_data.training.loop.ranks import own_rank
from vmmr_data.training.model import HEAD, METRICS, NETWORK, TRAINED_ON, Model, load_model
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.scores import Scores

_CHECKPOINTS = ".checkpoints"


@dataclass(frozen=True)
class TrainSummary:
    """`validation` is None in the processes of `torchrun` that only help."""

    path: Path
    recipe: str
    classes: int
    validation: Scores | None
    fitted: bool  # False where the model was up to date
    previous: Path | None = None
    classifiers: dict[str, float] = field(default_factory=dict)  # each one's top-1 on val
    year_error: float | None = None  # the mean on val, in years, of a regression

    def __str__(self) -> str:
        lines = [
            f"{'Fitted' if self.fitted else 'Up to date:'} {self.path} "
            f"({self.recipe}, {counted(self.classes, 'class')})"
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
    options = options or workspace.options(TrainOptions)
    folder, settings, ranks = workspace.model(name), options.settings(), own_rank()
    dataset = open_dataset(workspace.dataset(options.dataset or _last_dataset(workspace, name)))
    lessons, made_with = read_lessons(dataset), dataset.description["options"]
    margin = None if made_with["crop"] is False else made_with["margin"]
    source = dataset.folder.name, dataset.checksum
    model = Model(options.recipe, settings, *source, margin, settings.size, lessons.classes)
    summary = TrainSummary(folder, options.recipe, len(lessons.classes), None, False)
    if validation := _current_scores(folder, model):
        return replace(summary, validation=validation if ranks.leads else None)

    from vmmr_data.training.fitting import Job, fit_frozen, fit_network, run_loop

    checkpoint = workspace.models / _CHECKPOINTS / f"{name}.safetensors"
    job = Job(workspace, lessons, options, model, (checkpoint, digest(settings, source)), ranks)
    if not ranks.leads:
        if settings.stages:
            run_loop(job)
        return summary
    with workspace.stage("train", options, create=True):
        previous = previous_version(folder) if folder.exists() else None
        with atomic_folder(folder, keep_as=previous) as partial:
            result = (fit_network if settings.stages else fit_frozen)(job, partial)
            write_trained_on(partial / TRAINED_ON, dataset)
            write_json(partial / METRICS, {"val": asdict(result.validation)})
        checkpoint.unlink(missing_ok=True)
    return replace(summary, fitted=True, previous=previous, **result._asdict())


def _last_dataset(workspace: Workspace, name: str) -> str:
    """A model that has no dataset of its own name stays with the one that it was given."""
    if not workspace.dataset(name).exists():
        with suppress(VmmrError):
            return load_model(workspace.model(name)).dataset
    return name


def _current_scores(folder: Path, wanted: Model) -> Scores | None:
    """The validation scores of the model in `folder`, if fitting again would only repeat it."""
    with suppress(VmmrError, OSError, ValueError, KeyError, TypeError):  # a damaged one is refitted
        model = load_model(folder)
        is_whole = (folder / (NETWORK if model.settings.stages else HEAD)).stat().st_size
        same = model.settings == wanted.settings
        if is_whole and same and model.dataset_checksum == wanted.dataset_checksum:
            return Scores(**json.loads((folder / METRICS).read_bytes())["val"])
    return None
