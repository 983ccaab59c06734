"""The catalog, and `raw/` against it."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path, PurePosixPath
from sqlite3 import Row

from vmmr_data.checking.problems import Findings
from vmmr_data.core.addresses import page_key, site_of
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, Database, among, first_flaw
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.files import file_sha256, files_under, is_litter, meant_for
from vmmr_data.core.originals import still_wanted
from vmmr_data.core.tree import raw_path
from vmmr_data.core.workspace import Workspace

_PHOTOS = "SELECT rowid, id, listing, path, sha256, misplaced, make, model, year FROM photos"
_BEING_FORGOTTEN = "SELECT id FROM listings JOIN forgotten ON address = origin"
_PHOTOS_A_TASK = 16  # a task costs about as much as hashing a small photo
_GIVE_UP = "; if the source no longer has one, give it up with `set FILE --status rejected`"
_FLAWS = {
    "missing": ("Originals that are missing", "run {}" + _GIVE_UP),
    "altered": (
        "Originals that were changed or cannot be read",
        "move them out of the workspace, then run {}" + _GIVE_UP,
    ),
}


def check_catalog(workspace: Workspace, findings: Findings) -> bool:
    """Whether it can be trusted for the rest of the check."""
    path = workspace.catalog_file
    if flaw := _catalog_flaw(path):
        findings.add(
            path,
            "catalog",
            f"The catalog is damaged: {flaw}",
            "put back your backup of it. Without one, move it and its -wal and -shm files out of "
            "the workspace and import or crawl each source again, which loses your corrections; "
            "where a source is gone, import this raw/ into a new workspace",
        )
    return not flaw


def _catalog_flaw(path: Path) -> str | None:
    if not path.is_file():
        return "the file is gone"
    if flaw := first_flaw(path):
        return flaw
    with closing(Database(path)) as catalog:
        if not catalog.value("PRAGMA user_version"):
            return "it has no tables"
        table = catalog.value("PRAGMA foreign_key_check")
    return table and f"rows of '{table}' belong to nothing"


def check_forgetting(workspace: Workspace, catalog: Catalog, findings: Findings) -> None:
    sources = catalog.column("SELECT address FROM sources JOIN forgotten USING (address)")
    listings = catalog.column(f"{_BEING_FORGOTTEN} WHERE NOT source {AMONG}", among(sources))
    if sources or listings:
        message, command = "A `forget` that was cut off", ("forget", *sources, *listings)
        findings.add(workspace.catalog_file, "forgetting", message, "run {}", *command)


def check_originals(
    workspace: Workspace, catalog: Catalog, findings: Findings, workers: int | None
) -> int:
    total: int = catalog.value("SELECT COUNT(*) FROM photos")
    tasks, count = _batches(catalog), -(-total // _PHOTOS_A_TASK)
    examine, leaving = partial(_examine, workspace.root), set(catalog.column(_BEING_FORGOTTEN))
    commands: dict[str, tuple[str, ...]] = {}
    for flawed in map_photos(examine, tasks, "Checking originals", count, workers, "batches"):
        wanted = still_wanted(catalog, (photo["id"] for photo, _ in flawed))
        for photo, flaw in flawed:
            if photo["id"] in wanted and photo["listing"] not in leaving:
                command = _restoring_command(catalog, photo["listing"], commands)
                findings.add(photo["path"], flaw, *_FLAWS[flaw], *command)
    return total


def _batches(catalog: Catalog) -> Iterator[list[Row]]:
    """In short reads, since a long one would keep a running stage's log from being emptied."""
    last = 0
    query = f"{_PHOTOS} WHERE rowid > ? ORDER BY rowid LIMIT {_PHOTOS_A_TASK}"
    while photos := catalog.execute(query, [last]).fetchall():
        yield photos
        last = photos[-1]["rowid"]


def _examine(root: Path, photos: list[Row]) -> list[tuple[Row, str]]:
    return [(photo, flaw) for photo in photos if (flaw := _flaw(root, photo))]


def _flaw(root: Path, photo: Row) -> str | None:
    for path in _places(photo):
        try:
            return None if file_sha256(f"{root}/{path}") == photo["sha256"] else "altered"
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return "altered"
    return "missing"


def _places(photo: Row) -> list[str]:
    """A relabelled photo may have moved already, if the run that moved it was cut off."""
    if not photo["misplaced"]:
        return [photo["path"]]
    return [photo["path"], raw_path(dict(photo), PurePosixPath(photo["path"]).name)]


def _restoring_command(
    catalog: Catalog, listing: str, chosen: dict[str, tuple[str, ...]]
) -> tuple[str, ...]:
    """One a source. A crawl from a known advert fetches what its site lacks, and adds no car."""
    address, kind, origin = catalog.execute(
        "SELECT address, kind, origin FROM listings JOIN sources ON address = source WHERE id = ?",
        [listing],
    ).fetchone()
    if kind != "site":
        return "import", address
    is_on_site = page_key(site_of(origin)) == page_key(address)
    return chosen.setdefault(address, ("crawl", origin if is_on_site else address))


def check_strays(workspace: Workspace, catalog: Catalog, findings: Findings) -> None:
    for files in batched(files_under(workspace.root / "raw", "raw/"), 2000):
        ids = among(entry.name.partition(".")[0] for _, entry in files if entry.name.isascii())
        photos = catalog.execute(f"{_PHOTOS} WHERE id {AMONG}", [ids])
        known = {path for photo in photos for path in _places(photo)}
        for path, entry in files:
            if path in known or entry.is_dir():  # a link to a folder on another disk
                continue
            if meant_for(Path(path)):
                findings.add_leftover(path)
            elif not any(map(is_litter, path.split("/"))):
                findings.add(
                    path,
                    "stray",
                    "Files under raw/ that the catalog does not know",
                    "if a crawl or an import was cut off, run it again; move the rest out of the "
                    "workspace, and import those that you want",
                )
