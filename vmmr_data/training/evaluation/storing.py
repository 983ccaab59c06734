"""Evaluations in the model's folder, where `report` finds them."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path

import msgspec

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import digest, write_atomic, write_json
from vmmr_data.training.evaluation.results import Evaluation
from vmmr_data.training.model import DESCRIPTION, EVALUATIONS, METRICS
from vmmr_data.training.scores import Scores


def model_version(folder: Path) -> str:
    return digest((folder / DESCRIPTION).read_bytes())


def store(folder: Path, evaluation: Evaluation) -> None:
    """A comparison gets a file of its own, so that a later plain run does not erase it."""
    name = f"outside-{digest(evaluation.origin)}" if evaluation.origin else evaluation.split
    _write(folder / EVALUATIONS / f"{name}.json", replace(evaluation, comparison=None))
    if evaluation.comparison:
        _write(folder / EVALUATIONS / f"{name}.{evaluation.comparison.against}.json", evaluation)


def _write(path: Path, evaluation: Evaluation) -> None:
    data = json.dumps(asdict(evaluation)).encode()
    if not path.is_file() or path.read_bytes() != data:
        write_atomic(path, data)


def store_brief(folder: Path, evaluation: Evaluation) -> None:
    """In `metrics.json`, beside the validation scores that `train` left there."""
    path = folder / METRICS
    try:
        stored = dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise VmmrError(f"{path} is damaged: {error}") from error
    brief = {field.name: getattr(evaluation, field.name) for field in fields(Scores)}
    if stored.get(evaluation.split) != brief:
        write_json(path, {**stored, evaluation.split: brief})


def stored_evaluations(folder: Path) -> list[Evaluation]:
    """The newest first."""
    paths = sorted((folder / EVALUATIONS).glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return [msgspec.convert(json.loads(path.read_bytes()), Evaluation) for path in paths]
