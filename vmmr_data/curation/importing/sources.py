"""Tells what kind of source a path is, and reads it."""

from pathlib import Path

from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.progress import counted
from vmmr_data.core.walk import MADE_BY_STAGES, find_photos
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.importing.entries import Entry, Reading
from vmmr_data.curation.importing.published import read_published
from vmmr_data.curation.importing.table_entries import read_table_entries
from vmmr_data.curation.importing.trees import tree_entries

_LIKELY_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")


def read_source(path: Path, workspace: Workspace, as_is: bool) -> Reading:
    if not path.exists():
        raise VmmrError(f"there is no folder or table at {path}")
    if not path.is_dir():
        reading = read_table_entries(path, workspace.names, as_is)
        return _each_file_once(reading)
    own = workspace.root.resolve()
    if any(path.is_relative_to(own / name) for name in ("raw", *MADE_BY_STAGES)):
        raise UsageError(f"{path} is a part of the workspace; import it into another with -w")
    return read_published(path, workspace, as_is) or _read_tree(path, workspace, as_is)


def _read_tree(root: Path, workspace: Workspace, as_is: bool) -> Reading:
    found = find_photos(root, workspace.root)
    warnings = [f"cannot read {folder}" for folder in found.unreadable]
    tables = [file for file in found.others if file.suffix.lower() in _LIKELY_TABLES]
    advice = f"if {tables[0]} lists the photos, import that table" if tables else ""
    if not found.photos:
        raise VmmrError("; ".join(filter(None, [f"no photos in {root}", *warnings[:1], advice])))
    entries = tree_entries(root, found.photos, workspace.names, as_is)
    if advice and not all(e.car.statement.make or e.car.statement.title for e in entries):
        warnings.append(f"some folders name no vehicle; {advice}")
    return Reading("folders", entries, len(found.others), warnings)


def _each_file_once(reading: Reading) -> Reading:
    """A file has one line in the catalog. An address may serve several listings."""
    first: dict[object, Entry] = {}
    for entry in reading.entries:
        is_file = isinstance(entry.location, Path)
        first.setdefault(entry.location if is_file else (entry.location, entry.car.origin), entry)
    if repeats := len(reading.entries) - len(first):
        reading.warnings.append(f"{counted(repeats, 'row')} left out: the photo has an earlier row")
        reading.entries = list(first.values())
    return reading
