"""What a reader must know before trusting a score."""

from collections import Counter
from collections.abc import Iterator

from vmmr_data.core.progress import counted, tally
from vmmr_data.training.evaluation.cases import Cases
from vmmr_data.training.evaluation.results import Evaluation
from vmmr_data.training.evaluation.seen import Learnt

_NAMED = 3


def seen_reason(model: str) -> str:
    return f"of cars that {model} trained on"


def evaluation_cautions(evaluation: Evaluation, cases: Cases, learnt: Learnt) -> Iterator[str]:
    if overlaps := [found for found in evaluation.overlaps if found.model == learnt.model]:
        ways = tally(Counter(found.how for found in overlaps))
        first = next(found for found in overlaps if found.how != "same car")
        yield f"some photos overlap training ({ways}), such as {first.path}"
    yield from _seen(cases, learnt.model, "the scores")
    if evaluation.origin:
        yield from _unchecked(learnt, outside=True)
    if unknown := list(evaluation.unknown_classes):
        photos = counted(sum(evaluation.unknown_classes.values()), "photo")
        more = f" and {len(unknown) - _NAMED:,} more" if unknown[_NAMED:] else ""
        yield (
            f"counted as wrong: {photos} of {counted(len(unknown), 'class')} that {learnt.model} "
            f"does not know ({', '.join(unknown[:_NAMED])}{more})"
        )


def comparison_cautions(
    cases: Cases, ours: Learnt, theirs: Learnt, same_crops: bool
) -> Iterator[str]:
    for learnt in (ours, theirs):
        yield from _seen(cases, learnt.model, "the comparison")
    outside = cases.kept[0].photo_id is None
    if outside or theirs.photo_ids != ours.photo_ids:
        yield from _unchecked(theirs, outside)
    if not (same_crops or outside):
        yield (
            f"{theirs.model} trained on other crops than this dataset's, which may cost it; "
            "with --photos each model gets its own"
        )


def _seen(cases: Cases, model: str, scores: str) -> Iterator[str]:
    if gone := cases.left_out[seen_reason(model)]:
        yield f"left out of {scores}: {counted(gone, 'photo')} {seen_reason(model)}"
    if kept := sum(model in case.seen_by for case in cases.kept):
        yield (
            f"counted in {scores}: {counted(kept, 'photo')} {seen_reason(model)} or was tuned on, "
            "so it may look better than it is"
        )


def _unchecked(learnt: Learnt, outside: bool) -> Iterator[str]:
    """Outside photos are compared with the dataset's images where the originals are missing."""
    missing = learnt.untraced
    if missing and outside:
        missing -= learnt.images.keys()
    if missing:
        yield (
            f"this workspace lacks {counted(len(missing), 'photo')} that {learnt.model} trained "
            "on, so a car of those may be among the scored ones"
        )
