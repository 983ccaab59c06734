"""The `train` and `evaluate` stages. Both read the dataset alone, never the catalog's photos."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vmmr_data.core.datasets import SPLITS, Dataset, open_dataset
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import atomic_folder, write_json
from vmmr_data.core.progress import counted
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace, previous_version
from vmmr_data.training.features import cached_features
from vmmr_data.training.model import DESCRIPTION, METRICS, Examples, Model, load_model
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.scores import Scores, score


@dataclass(frozen=True)
class TrainSummary:
    path: Path
    recipe: str
    classes: int
    validation: Scores
    fitted: bool  # False where the model was up to date
    previous: Path | None

    def __str__(self) -> str:
        lines = [
            f"{'Fitted' if self.fitted else 'Up to date:'} {self.path} "
            f"({self.recipe}, {counted(self.classes, 'class')})",
            self.validation.headline,
        ]
        if self.previous:
            lines.append(f"The version before this one is now {self.previous}")
        return "\n".join(lines)


def train(workspace: PathLike, name: str, options: TrainOptions | None = None) -> TrainSummary:
    """Fit `models/<name>` on `datasets/<name>`. The test split plays no part."""
    workspace = Workspace(workspace)
    options = options or workspace.options(TrainOptions)
    dataset, folder = open_dataset(workspace.dataset(name)), workspace.model(name)
    local = Path(options.backbone).expanduser()
    backbone = str(local.resolve()) if local.is_dir() else options.backbone
    with workspace.stage("train", options, create=True):
        if validation := _current_scores(folder, options.recipe, backbone, dataset):
            classes = len(validation.classes)
            return TrainSummary(folder, options.recipe, classes, validation, False, None)
        classes_left = set(dataset.split("train")["class"])  # `forget` may have emptied some
        labels = {key: value for key, value in dataset.classes.items() if key in classes_left}
        if len(labels) < 2:
            raise VmmrError(f"a model needs two classes or more, and {name} has {len(labels)}")
        training, val = _examples(workspace, dataset, SPLITS[:2], list(labels), backbone, options)

        from vmmr_data.training.siglip_fdlsr import fit_head, name_vectors

        head = fit_head(training, val, name_vectors(labels.values(), options))
        validation = score("val", head.probabilities(val.features), val.truth, list(labels))
        made_with = dataset.description["options"]
        margin = None if made_with["crop"] is False else made_with["margin"]
        previous = previous_version(folder) if folder.exists() else None
        with atomic_folder(folder, keep_as=previous) as partial:
            Model(options.recipe, backbone, labels, dataset.checksum, margin, head).save(partial)
            write_json(partial / METRICS, {"val": asdict(validation)})
    return TrainSummary(folder, options.recipe, len(labels), validation, True, previous)


def evaluate(
    workspace: PathLike, name: str, options: TrainOptions | None = None, split: str = "test"
) -> Scores:
    """Score `models/<name>` on a split of the dataset that it was fitted on."""
    require(split in SPLITS, f"split must be one of {', '.join(SPLITS)}")
    workspace = Workspace(workspace)
    options = options or workspace.options(TrainOptions)
    folder = workspace.model(name)
    model, dataset = load_model(folder), open_dataset(workspace.dataset(name))
    if model.dataset_checksum != dataset.checksum:  # today's test cars may have been trained on
        raise VmmrError(f"the dataset {name} changed since training; run `vmmr-data train {name}`")
    classes = list(model.classes)
    [(features, truth, _)] = _examples(
        workspace, dataset, (split,), classes, model.backbone, options
    )
    scores = score(split, model.head.probabilities(features), truth, classes)
    if (stored := _stored_scores(folder)).get(split) != asdict(scores):
        write_json(folder / METRICS, {**stored, split: asdict(scores)})
    return scores


def _examples(
    workspace: Workspace,
    dataset: Dataset,
    splits: tuple[str, ...],
    classes: list[str],
    backbone: str,
    options: TrainOptions,
) -> list[Examples]:
    """For each split, encoded in one pass."""
    numbers = {name: number for number, name in enumerate(classes)}
    parts = [dataset.split(split) for split in splits]
    if untrained := {name for part in parts for name in part["class"]} - numbers.keys():
        raise VmmrError(f"the class {min(untrained)} has no training photos; run `balance` again")
    files = [dataset.folder / path for part in parts for path in part["path"]]
    ends = np.cumsum([len(part["path"]) for part in parts])
    features = np.split(cached_features(workspace, files, backbone, options), ends[:-1])
    return [
        Examples(own, np.array([numbers[name] for name in part["class"]]), np.array(part["car"]))
        for own, part in zip(features, parts, strict=True)
    ]


def _current_scores(folder: Path, recipe: str, backbone: str, dataset: Dataset) -> Scores | None:
    """The validation scores of the model in `folder`, if fitting again would only repeat it."""
    if not (folder / DESCRIPTION).exists():
        return None
    with suppress(VmmrError, OSError, KeyError):  # a damaged model is fitted anew
        model = load_model(folder)
        made_from = model.recipe, model.backbone, model.dataset_checksum
        if made_from == (recipe, backbone, dataset.checksum):
            return Scores(**_stored_scores(folder)["val"])
    return None


def _stored_scores(folder: Path) -> dict[str, Any]:
    path = folder / METRICS
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
