"""What the stages made: caches, datasets and models, and what cut-off runs left of them."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from vmmr_data.checking.problems import Findings
from vmmr_data.core.database import first_flaw
from vmmr_data.core.datasets import (
    DESCRIPTION,
    MANIFEST,
    SPLITS,
    Written,
    image_flaw,
    read_description,
    written_images,
)
from vmmr_data.core.errors import NewerFormat, VmmrError
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.files import files_under, is_litter, meant_for
from vmmr_data.core.workspace import Workspace, is_previous_version
from vmmr_data.training import model as models
from vmmr_data.training.evaluation.results import Evaluation

_IMAGES_A_TASK = 32
# Where the stages write, apart from `raw/`.
_HOMES = (
    *("", "datasets/", "datasets/[!.]*/", "exports/", "exports/.receipts/"),
    *("models/", "models/[!.]*/", "models/[!.]*/*/", f"models/{models.CHECKPOINTS}/"),
    *("searches/**/", "explanations/**/"),
)


def check_caches(workspace: Workspace, findings: Findings) -> int:
    caches = sorted(workspace.cache.rglob("*.sqlite"))
    for path in filter(first_flaw, caches):
        findings.add(path, "cache", "Damaged caches", "delete them; they are made again")
    return len(caches)


def check_dataset(folder: Path, findings: Findings, workers: int | None) -> None:
    again = "balance", folder.name
    try:
        description = read_description(folder)
    except NewerFormat:
        raise
    except VmmrError:
        description = None
    if description is None:
        return _add_broken(findings, "dataset", folder, folder / DESCRIPTION, again, False)
    present = 0
    batches = batched(written_images(folder), _IMAGES_A_TASK)
    label = f"Checking {folder.name}"
    try:
        for batch in map_photos(partial(_flaws, folder), batches, label, None, workers, "batches"):
            for path, flaw in batch:
                present += flaw != "missing"
                if flaw:
                    _add_broken(findings, "dataset", folder, folder / path, again)
    except VmmrError:
        return _add_broken(findings, "dataset", folder, folder / MANIFEST, again)
    return _check_extras(folder, present, findings)


def _flaws(folder: Path, images: list[Written]) -> list[tuple[str, str | None]]:
    return [(image.path, image_flaw(folder, image)) for image in images]


def _check_extras(folder: Path, present: int, findings: Findings) -> None:
    """A loader of folders would take them for images. The names are held only if there are any."""

    def paths() -> Iterator[str]:
        files = (path for split in SPLITS for path, _ in files_under(folder / split, f"{split}/"))
        return (path for path in files if not is_litter(path.rpartition("/")[2]))

    if sum(1 for _ in paths()) > present:
        listed = {image.path for image in written_images(folder)}
        for path in paths():
            if path not in listed:
                message = "Files in a dataset that its manifest does not list"
                findings.add(folder / path, "extra", message, "move them out of the workspace")


def check_model(folder: Path, findings: Findings) -> None:
    again = "train", folder.name
    if (model := models.stored_model(folder)) is None:
        return _add_broken(findings, "model", folder, folder / models.DESCRIPTION, again, False)
    for path in models.damaged_files(folder, model):
        _add_broken(findings, "model", folder, path, again)
    records: dict[Path, type] = {folder / models.METRICS: dict, folder / models.HISTORY: list}
    for path, kind in (records | dict.fromkeys(_evaluations(folder), Evaluation)).items():
        try:
            if path.exists():
                msgspec.convert(json.loads(path.read_bytes()), kind)
        except (OSError, ValueError):
            repair = "delete them; `evaluate` scores a model again"
            findings.add(path, "scores", "Damaged scores or training curves", repair)
    return None


def _evaluations(folder: Path) -> list[Path]:
    return sorted((folder / models.EVALUATIONS).glob("*.json"))


def _add_broken(
    findings: Findings,
    kind: str,
    folder: Path,
    file: Path,
    again: tuple[str, str],
    is_described: bool = True,
) -> None:
    name = f"the {kind} {folder.name}"
    if is_previous_version(folder):
        repair = f"delete {folder}, since an earlier version cannot be made again"
        findings.add(file, kind, f"Missing or changed files of {name}", repair)
    elif is_described:
        # Damage that leaves a file's size and time alone shows only here, hence the deleting.
        repair = "delete those that are there, then run {}"
        findings.add(file, kind, f"Missing or changed files of {name}", repair, *again)
    else:
        repair = "move the folder out of the workspace, then run {} with the flags that you used"
        findings.add(folder, kind, f"The description of {name} is damaged or gone", repair, *again)


def check_leftovers(workspace: Workspace, findings: Findings) -> None:
    for path in (path for home in _HOMES for path in sorted(workspace.root.glob(f"{home}.*"))):
        if not (place := meant_for(path)):
            continue
        if path.suffix == ".new" and not place.exists():
            message = f"A whole {place.name} that was cut off before it took its name"
            findings.add(path, "unnamed", message, f"rename it to {place}")
        else:
            findings.add_leftover(path)
    for pattern in ("search/*.part*", "search/*.stream"):
        for path in workspace.cache.glob(pattern):
            findings.add_leftover(path)
    for path in (workspace.models / models.CHECKPOINTS).glob("[!.]*"):
        repair = "run {} with the same flags, which goes on from it; or delete it"
        findings.add(path, "checkpoint", "An unfinished training", repair, "train", path.stem)
