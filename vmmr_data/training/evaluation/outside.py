"""A folder or table of the user's own photos, labelled as `import` would label it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vmmr_data.augment.generations import Generations
from vmmr_data.augment.options import BalanceOptions
from vmmr_data.core.datasets import Dataset
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.core.progress import counted, log, tally
from vmmr_data.core.statements import Statement, read_statement
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.importing.classes import class_statement
from vmmr_data.curation.importing.entries import as_text
from vmmr_data.curation.importing.sources import read_source
from vmmr_data.training.evaluation.cases import Case, Cases, Labels
from vmmr_data.training.evaluation.naming import class_name, in_family


def outside_cases(
    workspace: Workspace,
    origin: Path,
    split: str,
    classes: Sequence[Labels],
    dataset: Dataset | None,
) -> Cases:
    """Where the source has splits of its own, the others are left out."""
    reading = read_source(origin, workspace, as_is=False)
    for warning in reading.warnings:
        log.warning("%s", warning)
    labeller = _Labeller(workspace.names, classes, dataset)
    cases = Cases([])
    for location, car, facts in reading.entries:
        if not isinstance(location, Path):
            cases.left_out["known by address alone"] += 1
        elif facts and facts.split not in (None, split):
            cases.left_out[f"in the source's {facts.split} split"] += 1
        else:
            labels = labeller.labels(car.statement, facts.statement if facts else None)
            box = facts.box if facts else None
            case = Case(location, labels, car.origin, as_text(origin), vin=car.vin, box=box)
            cases.kept.append(case)
    if not cases.kept:
        raise VmmrError(
            f"{origin} has no {split} photo on disk: {tally(cases.left_out)}; "
            "`evaluate` downloads nothing, and --split chooses another split"
        )
    if alone := sum(entry.car.is_guess for entry in reading.entries):
        log.info(
            "Nothing says which car is on %s; each counts as a car of its own.",
            counted(alone, "photo"),
        )
    return cases


class _Labeller:
    def __init__(self, names: Names, classes: Sequence[Labels], dataset: Dataset | None) -> None:
        self._names = names
        self._known = {class_name(labels, "model") for labels in classes} - {None}
        self._generations = None
        if dataset and dataset.description["options"]["by"] == "generation":
            made_with = dataset.description["options"]
            settings = {key: made_with[key] for key in ("bracket", "year", "generations")}
            self._generations = Generations(BalanceOptions(**settings), names)
        self.labels = cache(self._labels)

    def _labels(self, of_car: Statement, of_photo: Statement | None) -> Labels:
        """Under the spelling that the model knows, be that a published name or a family's."""
        spellings = list(self._spellings(of_car))
        if of_photo:
            spellings = [
                car | {name: value for name, value in own.items() if value is not None}
                for car, own in zip(spellings, self._spellings(of_photo), strict=True)
            ]
        known = (labels for labels in spellings if class_name(labels, "model") in self._known)
        labels = next(known, spellings[2])
        if self._generations:
            generation = self._generations.name(labels["make"], labels["model"], labels["year"])
            return {**labels, "generation": generation}
        return labels

    def _spellings(self, said: Statement) -> Iterator[Labels]:
        """The source's fields as written, its title as written, as imported, and the family."""
        imported = self._read(said)
        yield self._read(replace(said, exact=True))
        if said.title and not said.model:
            titled = self._read(class_statement(self._names, said.title, as_is=True))
            yield {**imported, "make": titled["make"], "model": titled["model"]}
        else:
            yield imported
        yield imported
        yield in_family(imported, self._names)

    def _read(self, said: Statement) -> Labels:
        return {d.field: d.value for d in read_statement(self._names, "photo", "", said)}
