"""The `evaluate` stage."""

from dataclasses import dataclass, replace
from pathlib import Path

from vmmr_data.core.boxes import Box, with_margin, within
from vmmr_data.core.datasets import SPLITS, Dataset, open_dataset
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import counted, log, tally
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace, is_previous_version
from vmmr_data.curation.importing.entries import as_text
from vmmr_data.training.evaluation.answers import Answer, ask
from vmmr_data.training.evaluation.cases import Case, Cases, Labels, fitted_dataset, split_cases
from vmmr_data.training.evaluation.cautions import (
    comparison_cautions,
    evaluation_cautions,
    seen_reason,
)
from vmmr_data.training.evaluation.confusion import most_confused
from vmmr_data.training.evaluation.metrics import measure
from vmmr_data.training.evaluation.naming import Naming, choose_naming
from vmmr_data.training.evaluation.paired import differences
from vmmr_data.training.evaluation.results import Comparison, Evaluation
from vmmr_data.training.evaluation.seen import Learnt, mark_seen, read_learnt
from vmmr_data.training.evaluation.storing import model_version, store, store_brief
from vmmr_data.training.model import Model, load_model
from vmmr_data.training.options import TrainOptions


def evaluate(
    workspace: PathLike,
    name: str,
    options: TrainOptions | None = None,
    split: str = "test",
    *,
    photos: PathLike | None = None,
    against: str | None = None,
    by: str | None = None,
    crop: bool = True,
    keep_seen: bool = False,
) -> Evaluation:
    """Score `models/<name>` on a split of its dataset, or on a folder or table of `photos`.

    `against` names a model to compare it with, and `by` coarser classes than its own. Photos of
    cars that a model trained on are left out, unless `keep_seen` is set or the split itself has
    them; the result's `warnings` tell of either.
    """
    require(split in SPLITS, f"split must be one of {', '.join(SPLITS)}")
    require(against != name, f"--against must name another model than {name}")
    require(crop or photos is not None, "--no-crop needs --photos; a dataset is cropped already")
    workspace = Workspace(workspace)
    run = _Run(workspace, options or workspace.options(TrainOptions), by, crop, keep_seen)
    models = [_open(workspace, own) for own in ([name] if against is None else [name, against])]
    ours, learnt = models[0], [own.learnt for own in models]
    origin, overlaps = None, []
    if photos is None:
        dataset = _own_dataset(workspace, ours)
        cases = split_cases(workspace, dataset, split)
        naming = run.choose_naming(cases, [ours])
        for own in learnt:
            mark_seen(cases.kept, own, dataset)
    else:
        from vmmr_data.training.evaluation.outside import outside_cases
        from vmmr_data.training.evaluation.overlaps import find_overlaps

        origin = Path(photos).expanduser().resolve()
        cases = outside_cases(workspace, origin, split, ours.classes, ours.learnt.dataset)
        naming = run.choose_naming(cases, [ours])
        overlaps = find_overlaps(workspace, cases, naming, learnt, run.options.workers)
    # A benchmark's own splits may share cars, and its scores compare only on all its photos.
    run.leave_out_seen(cases, ours, spared=set() if origin else ours.learnt.cars)
    if against is not None:  # before the long work, since it may be refused
        fair = Cases(cases.kept)
        for candidate in models:
            run.leave_out_seen(fair, candidate, spared=set())
        common = run.choose_naming(fair, models)

    answers = run.ask(ours, cases, naming)
    evaluation = replace(
        measure(answers, "outside" if origin else split, str(naming), name),
        confused=most_confused(answers, naming, ours.learnt.dataset, workspace.root),
        origin=as_text(origin) if origin else None,
        left_out=dict(cases.left_out),
        overlaps=overlaps,
    )
    warnings = list(evaluation_cautions(evaluation, cases, ours.learnt))
    evaluation = replace(evaluation, warnings=warnings)
    if against is not None:
        comparison = run.compare(models, fair, common, answers if common == naming else None)
        evaluation = replace(evaluation, comparison=comparison)
        warnings = warnings + comparison.warnings
    for warning in warnings:
        log.warning("%s", warning)
    if model_version(ours.folder) != ours.version:
        raise VmmrError(f"{name} was trained anew meanwhile; evaluate it again")
    with workspace.lock(f"evaluate-{name}"):
        store(ours.folder, evaluation)
        # Not on val: `train` stored its score from before a recipe may have fitted on val too.
        if evaluation.split == "test" and not (by or keep_seen):
            store_brief(ours.folder, evaluation)
    return evaluation


@dataclass(frozen=True)
class _Candidate:
    folder: Path
    model: Model
    version: str
    learnt: Learnt

    @property
    def classes(self) -> list[Labels]:
        return list(self.model.classes.values())


def _open(workspace: Workspace, name: str) -> _Candidate:
    folder = workspace.model(name)
    model = load_model(folder)
    dataset = fitted_dataset(workspace, model.dataset, model.dataset_checksum)
    return _Candidate(folder, model, model_version(folder), read_learnt(workspace, name, dataset))


def _own_dataset(workspace: Workspace, candidate: _Candidate) -> Dataset:
    folder, dataset = candidate.folder, candidate.learnt.dataset
    current = workspace.dataset(candidate.model.dataset)
    is_earlier = is_previous_version(folder)
    if dataset and (dataset.folder == current or is_earlier):
        return dataset
    if is_earlier:
        raise VmmrError(
            f"the dataset that {folder.name} trained on is gone; score it with "
            f"`vmmr-data evaluate {folder.stem} --against {folder.name}`, or on --photos"
        )
    if not current.exists():
        raise VmmrError(f"{folder.name}'s dataset is not at {current}; score it on --photos")
    open_dataset(current)  # names the damage, if that is the cause
    raise VmmrError(
        f"the dataset {current.name} changed since training; run `vmmr-data train {folder.name}`"
    )


@dataclass(frozen=True)
class _Run:
    workspace: Workspace
    options: TrainOptions
    by: str | None
    crop: bool
    keep_seen: bool

    def choose_naming(self, cases: Cases, models: list[_Candidate]) -> Naming:
        """Also leaves out the photos that have no class under it."""
        labels, classes = [case.labels for case in cases.kept], [own.classes for own in models]
        naming = choose_naming(labels, classes, self.workspace.names, self.by)
        cases.leave_out(f"with no {naming.by}", lambda case: naming.name(case.labels) is None)
        return naming

    def leave_out_seen(self, cases: Cases, candidate: _Candidate, spared: set[str]) -> None:
        name = candidate.folder.name
        if not cases.kept:
            raise VmmrError(f"no photo is left to score: {tally(cases.left_out)}")
        if self.keep_seen:
            return
        count = len(cases.kept)
        cases.leave_out(
            seen_reason(name),
            lambda case: name in case.seen_by and case.car not in spared,
        )
        if not cases.kept:
            raise VmmrError(
                f"{name} trained on every car of the {counted(count, 'photo')} to score; "
                "--keep-seen scores them all the same"
            )

    def ask(self, candidate: _Candidate, cases: Cases, naming: Naming) -> list[Answer]:
        from vmmr_data.training.recognizer import Recognizer

        recognizer = Recognizer(candidate.folder, self.options.device, self.options.workers)
        boxes = self._boxes(candidate.model, cases.kept)
        return ask(self.workspace, recognizer, cases.kept, boxes, naming, self.options.workers)

    def _boxes(self, model: Model, cases: list[Case]) -> list[Box | None]:
        """As `balance` crops: by the source's own box where it gives one."""
        if not self.crop or model.crop_margin is None or cases[0].photo_id:
            return [None] * len(cases)
        from vmmr_data.training.framing import find_boxes

        files = [case.file for case in cases if not case.box]
        found = iter(find_boxes(self.workspace, model, files, self.options.workers))
        return [
            with_margin(within(case.box, case.size), model.crop_margin, case.size)
            if case.box
            else next(found)
            for case in cases
        ]

    def compare(
        self, models: list[_Candidate], cases: Cases, naming: Naming, ready: list[Answer] | None
    ) -> Comparison:
        """`ready` has the first model's answers under this naming, where they are known."""
        ours, theirs = models
        files = {case.file for case in cases.kept}
        answers = {
            ours.folder.name: [answer for answer in ready if answer.case.file in files]
            if ready
            else self.ask(ours, cases, naming),
            theirs.folder.name: self.ask(theirs, cases, naming),
        }
        same_crops = ours.model.crop_margin == theirs.model.crop_margin
        return Comparison(
            theirs.folder.name,
            theirs.version,
            str(naming),
            *differences(answers),
            left_out=dict(cases.left_out),
            warnings=list(comparison_cautions(cases, ours.learnt, theirs.learnt, same_crops)),
        )
