"""The pairs of classes that a model confuses most, with photos to show it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from vmmr_data.core.boxes import Box
from vmmr_data.core.datasets import Dataset
from vmmr_data.training.evaluation.answers import Answer
from vmmr_data.training.evaluation.cases import FIELDS, originals
from vmmr_data.training.evaluation.naming import Naming
from vmmr_data.training.evaluation.results import Confused, Example

_PAIRS = 8
_MISTAKES = 2


def most_confused(
    answers: Sequence[Answer], naming: Naming, dataset: Dataset | None, root: Path
) -> list[Confused]:
    """By cars, so that one car with forty photos does not head the list."""

    def example(file: Path, box: Box | None = None) -> Example:
        return Example(str(file.relative_to(root) if file.is_relative_to(root) else file), box)

    pairs = defaultdict[tuple[str, str], list[Answer]](list)
    for answer in sorted(answers, key=lambda answer: -answer.confidence):
        pairs[answer.actual, answer.predicted].append(answer)
    cars = {pair: {a.case.car: a for a in reversed(own)} for pair, own in pairs.items()}
    wrong = sorted(
        (pair for pair in pairs if pair[0] != pair[1]),
        key=lambda pair: (-len(cars[pair]), -len(pairs[pair]), pair),
    )[:_PAIRS]
    references = {
        actual: example(own[0].case.file, own[0].box)
        for (actual, predicted), own in pairs.items()
        if actual == predicted
    }
    if dataset and (lacking := {predicted for _, predicted in wrong} - references.keys()):
        for row in originals(dataset, ["train"], "path", *FIELDS):
            if (name := naming.name(row)) in lacking:
                references[name] = example(dataset.folder / row["path"])
                lacking.remove(name)
    confused = []
    for pair in wrong:
        surest = sorted(cars[pair].values(), key=lambda answer: -answer.confidence)
        mistakes = [example(answer.case.file, answer.box) for answer in surest[:_MISTAKES]]
        sizes = len(pairs[pair]), len(cars[pair])
        confused.append(Confused(*pair, *sizes, mistakes, references.get(pair[1])))
    return confused
