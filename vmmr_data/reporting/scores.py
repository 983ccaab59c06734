"""The scores that `train` and `evaluate` stored with a dataset's model."""

import json
from dataclasses import dataclass

from vmmr_data.core.datasets import Dataset
from vmmr_data.core.errors import NewerFormat, VmmrError
from vmmr_data.core.files import read_versioned_json
from vmmr_data.core.progress import log
from vmmr_data.core.workspace import Workspace
from vmmr_data.training.model import DESCRIPTION, FORMAT_VERSION, METRICS
from vmmr_data.training.scores import Scores


@dataclass(frozen=True)
class ModelScores:
    name: str
    is_current: bool  # fitted on the dataset as it is now
    splits: list[Scores]


def read_scores(workspace: Workspace, name: str, dataset: Dataset) -> ModelScores | None:
    folder = workspace.models / name
    if not (folder / METRICS).is_file():
        return None
    try:
        fitted_on = read_versioned_json(folder / DESCRIPTION, FORMAT_VERSION)["dataset_checksum"]
        stored = dict(json.loads((folder / METRICS).read_bytes()))
        splits = [Scores(**stored[split]) for split in ("test", "val", "train") if split in stored]
    except NewerFormat:
        raise
    except (VmmrError, OSError, ValueError, TypeError, KeyError) as error:
        log.warning("the report leaves out the damaged model %s: %s", folder, error)
        return None
    return ModelScores(folder.name, fitted_on == dataset.checksum, splits) if splits else None
