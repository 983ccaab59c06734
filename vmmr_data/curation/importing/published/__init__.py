"""Published sets whose labels lie in annotation files. Those in class folders are plain trees."""

from collections.abc import Callable, Iterator
from pathlib import Path

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.images import MAX_SIDE
from vmmr_data.core.names import Names
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.importing.entries import Entry, Reading
from vmmr_data.curation.importing.published import boxcars, compcars, stanford
from vmmr_data.curation.importing.published.boxes import without_stale_boxes

Reader = Callable[[Path, Names, bool], Iterator[Entry]]

# Each set's name, the files of which one marks its top folder, and its reader.
_SETS: tuple[tuple[str, tuple[str, ...], Reader], ...] = (
    ("Stanford Cars", stanford.MARKS, stanford.read),
    ("CompCars", ("misc/make_model_name.mat",), compcars.read_web),
    ("CompCars surveillance", ("sv_make_model_name.mat",), compcars.read_surveillance),
    ("BoxCars116k", ("json_data/dataset.json", "dataset.pkl"), boxcars.read),
)
# The folders that the sets' archives unpack to.
_ARCHIVE_FOLDERS = ("", "data", "sv_data", "BoxCars116k", "stanford_cars")
_MISREAD = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def read_published(root: Path, workspace: Workspace, as_is: bool) -> Reading | None:
    """The sets that lie at `root`, or None where there is none."""
    layouts, entries, outside = [], [], 0
    for top in (root / name for name in _ARCHIVE_FOLDERS):
        for layout, marks, read in _SETS:
            if not any((top / mark).is_file() for mark in marks):
                continue
            try:
                found = list(map(_with_sound_box, read(top, workspace.names, as_is)))
            except _MISREAD as error:
                raise VmmrError(
                    f"{top} looks like {layout}, but its annotations differ from the published "
                    f"ones ({type(error).__name__}: {error})"
                ) from error
            if as_is and any(map(_has_split, found)):
                # The rest would add classes and photos that the published scores do not have.
                outside += sum(not _has_split(entry) for entry in found)
                found = list(filter(_has_split, found))
            if found:
                layouts.append(layout)
                entries += found
    if not entries:
        return None
    reading = Reading(" and ".join(layouts), entries)
    if outside:
        reading.warnings.append(
            f"{counted(outside, 'photo')} left out: not in the benchmark's split"
        )
    return without_stale_boxes(reading)


def _with_sound_box(entry: Entry) -> Entry:
    if entry.facts and entry.facts.box and max(map(abs, entry.facts.box)) > MAX_SIDE:
        raise ValueError(f"the box of {entry.location} is larger than any photo")
    return entry


def _has_split(entry: Entry) -> bool:
    return bool(entry.facts and entry.facts.split)
