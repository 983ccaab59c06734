"""Saves a person's answers, and remembers how to take them back."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.decisions import Decision, as_stored, decide
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.names import Names
from vmmr_data.core.progress import counted, log
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.corrections import FIELDS, Subject, read_corrections
from vmmr_data.labeling.review.cards import Change, Name
from vmmr_data.labeling.review.queues.names import subjects_named

_STEPS_KEPT = 1000


class Step(NamedTuple):
    number: int
    said: str
    swaps: list[tuple[Decision, Decision]]  # before and after


class Journal:
    """For one thread at a time. A step is saved whole or not at all."""

    def __init__(self) -> None:
        self.saved = 0  # steps that stand
        self._steps: deque[Step] = deque(maxlen=_STEPS_KEPT)

    def save(self, workspace: Workspace, changes: Sequence[Change]) -> Step:
        require(changes, "there is nothing to save")
        before: dict[tuple[object, ...], Decision] = {}
        sayings = set[str]()
        with workspace.catalog() as catalog:
            with catalog.transaction():
                named = subjects_named(catalog, [name for c in changes for name in c.names])
                for change in changes:
                    subjects = _subjects(catalog, change, named)
                    decisions, said = _read(workspace.names, catalog, change, subjects)
                    for decision in decisions:
                        before.setdefault(decision[:4], as_stored(catalog, decision))
                    decide(catalog, decisions)
                    sayings.add(said)
                swaps = [(old, as_stored(catalog, old)) for old in before.values()]
            self.saved += 1
            what = sayings.pop() if len(sayings) == 1 else "Saved answers for"
            changed = [(old, new) for old, new in swaps if old != new]
            step = Step(self.saved, f"{what} {_extent(before.values())}", changed)
            self._steps.append(step)
            _move_files(workspace, catalog)
        return step

    def undo(self, workspace: Workspace) -> Step:
        """Take back the last step, except where `set` or `forget` has spoken since."""
        if not self._steps:
            raise VmmrError("there is nothing to undo")
        with workspace.catalog() as catalog:
            with catalog.transaction():
                swaps = self._steps[-1].swaps
                due = [old for old, new in swaps if as_stored(catalog, new).value == new.value]
                decide(catalog, [old for old in due if _exists(catalog, (old.scope, old.subject))])
            self.saved -= 1
            step = self._steps.pop()
            _move_files(workspace, catalog)
        return step


def _move_files(workspace: Workspace, catalog: Catalog) -> None:
    """The decision stands even where a file cannot follow it yet."""
    try:
        workspace.follow_labels(catalog)
    except OSError as error:
        log.warning("a relabelled photo stays in its old folder for now: %s", error)


def _extent(decisions: Iterable[Decision]) -> str:
    """A word on a listing comes with a withdrawal on each of its photos, so those count too."""
    scopes = Counter(scope for scope, _ in {decision[:2] for decision in decisions})
    photos = counted(scopes["photo"], "photo")
    return f"{counted(scopes['listing'], 'listing')} ({photos})" if scopes["listing"] else photos


def _subjects(
    catalog: Catalog, change: Change, named: Mapping[Name, list[Subject]]
) -> list[Subject]:
    subjects: list[Subject] = [("listing", id_) for id_ in change.listings]
    subjects += [("photo", id_) for ids in (change.photos, *change.pictures) for id_ in ids]
    for scope, id_ in subjects:
        if not _exists(catalog, (scope, id_)):
            raise VmmrError(f"the {scope} '{id_}' is not in the workspace")
    subjects += [subject for name in change.names for subject in named.get(name, ())]
    if change.whole:
        query = "SELECT listing FROM photos WHERE id = ?"
        listings = (catalog.value(query, id_) if s == "photo" else id_ for s, id_ in subjects)
        subjects = [("listing", id_) for id_ in listings]
    require(subjects, "these photos were answered meanwhile, or are gone")
    return list(dict.fromkeys(subjects))


def _read(
    names: Names, catalog: Catalog, change: Change, subjects: list[Subject]
) -> tuple[list[Decision], str]:
    """A change's decisions, and the start of a sentence that tells of them."""
    if change.pictures:
        said = "Told apart" if len(change.pictures) > 1 else "Chose the best copy of"
        return [d for ids in change.pictures for d in _one_picture(catalog, ids)], said
    given = {field: value.strip() for field, value in change.values.items()}
    require(given.keys() <= {*FIELDS}, f"only {', '.join(FIELDS)} can be set")
    require(given or change.reset, "there is nothing to save")
    decisions, summary = read_corrections(names, catalog, subjects, given, change.reset)
    if given.keys() == {"status"}:
        return decisions, "Kept" if summary.values["status"] == "kept" else "Rejected"
    values = " ".join(str(summary.values[field]) for field in FIELDS if field in given)
    return decisions, f"Set {values} on" if given else "Withdrew your decisions on"


def _one_picture(catalog: Catalog, ids: list[str]) -> Iterator[Decision]:
    """A person's word, and at once the `duplicate_of` that the next `clean` derives from it."""
    for id_ in ids:
        yield Decision("photo", id_, "picture", "person", ids[0], "manual")
        found = as_stored(catalog, Decision("photo", id_, "duplicate_of", "model", None, ""))
        yield found._replace(value=None if id_ == ids[0] else ids[0])


def _exists(catalog: Catalog, subject: Subject) -> bool:
    return bool(catalog.value(f"SELECT 1 FROM {subject[0]}s WHERE id = ?", subject[1]))
