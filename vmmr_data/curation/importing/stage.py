"""The `import` stage: it copies and records, and leaves decoding to `clean`."""

from pathlib import Path

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import batched
from vmmr_data.core.intake import Intake, Listing
from vmmr_data.core.progress import counted, log
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.importing.copying import Copier
from vmmr_data.curation.importing.downloading import download
from vmmr_data.curation.importing.entries import Entry, as_text
from vmmr_data.curation.importing.options import ImportOptions
from vmmr_data.curation.importing.sources import read_source
from vmmr_data.curation.importing.summary import ImportSummary

_PROBLEMS_SHOWN = 5


def import_photos(
    workspace: Workspace | PathLike, path: PathLike, options: ImportOptions | None = None
) -> ImportSummary:
    """Bring in a folder tree, a published set or a table. The source's files are only read."""
    workspace = Workspace(workspace)
    options = options or workspace.options(ImportOptions)
    origin = Path(path).expanduser().resolve()
    source, is_table = as_text(origin), origin.is_file()
    as_is = _was_as_is(workspace, source) if options.as_is is None else options.as_is
    reading = read_source(origin, workspace, as_is)
    for warning in reading.warnings:
        log.warning("%s", warning)
    with workspace.stage("import", options, create=True) as catalog:
        intake = Intake(workspace, catalog)
        if intake.is_forgotten(source):
            raise VmmrError(f"{source} was forgotten; `vmmr-data forget --undo` lets it in again")
        allowed = _not_forgotten(catalog, reading.entries)
        entries = allowed if is_table else _not_from_a_table(catalog, allowed)
        intake.add_source(source, "table" if is_table else "folder", as_is)
        entries = _with_known_listings(catalog, entries)
        listings = _add_listings(intake, source, entries)
        copier = Copier(intake, listings)
        copier.copy([e for e in entries if isinstance(e.location, Path)], options.workers)
        copier.counts["unchanged"] += len(allowed) - len(entries)
        if linked := [entry for entry in entries if isinstance(entry.location, str)]:
            fetched, problems = download(intake, source, listings, linked)
            copier.counts.update(fetched)
            copier.problems += problems
        _drop_empty_listings(catalog)
        counts = copier.counts
        photos = counts["new"] + counts["changed"] + counts["unchanged"]
        _report(copier.problems, source, photos)
        kept, unnamed = catalog.execute(
            f"""SELECT COUNT(DISTINCT listing), COUNT(*) - COUNT(COALESCE(make, color))
                FROM photos WHERE source {AMONG}""",
            [among(as_text(entry.location) for entry in allowed)],
        ).fetchone()
    return ImportSummary(
        source=source,
        layout=reading.layout,
        photos=photos,
        listings=kept,
        new=counts["new"],
        changed=counts["changed"],
        unchanged=counts["unchanged"],
        failed=counts["failed"],
        forgotten=len(reading.entries) - len(allowed),
        ungrouped=sum(entry.car.is_guess for entry in entries),
        unnamed=unnamed,
        other_files=reading.other_files,
    )


def _was_as_is(workspace: Workspace, source: str) -> bool:
    if not workspace.catalog_file.exists():
        return False
    with workspace.catalog() as catalog:
        return bool(catalog.value("SELECT as_is FROM sources WHERE address = ?", source))


def _with_known_listings(catalog: Catalog, entries: list[Entry]) -> list[Entry]:
    """A car of a known listing's name and photo is that listing, as in next month's table."""
    known = {
        (name, photo): origin
        for name, photo, origin in catalog.execute(
            f"""SELECT name, p.source, origin FROM photos p JOIN listings l ON l.id = listing
                JOIN sources ON address = l.source WHERE kind != 'site' AND name {AMONG}""",
            [among({entry.car.name for entry in entries})],
        )
    }
    origins = {
        entry.car.origin: origin
        for entry in entries
        if (origin := known.get((entry.car.name, as_text(entry.location))))
    }
    return [
        entry._replace(car=entry.car._replace(origin=origins[entry.car.origin]))
        if origins.get(entry.car.origin, entry.car.origin) != entry.car.origin
        else entry
        for entry in entries
    ]


def _not_forgotten(catalog: Catalog, entries: list[Entry]) -> list[Entry]:
    forgotten = set(catalog.column("SELECT address FROM forgotten"))
    return [e for e in entries if forgotten.isdisjoint((e.car.origin, as_text(e.location)))]


def _not_from_a_table(catalog: Catalog, entries: list[Entry]) -> list[Entry]:
    """A table says more about a file than its folder does, so its word stands."""
    described = set(
        catalog.column(
            """SELECT p.source FROM sources s JOIN listings l ON l.source = s.address
               JOIN photos p ON p.listing = l.id WHERE s.kind = 'table'"""
        )
    )
    return [entry for entry in entries if as_text(entry.location) not in described]


def _add_listings(intake: Intake, source: str, entries: list[Entry]) -> dict[str, Listing]:
    listings = {}
    for cars in batched({entry.car.origin: entry.car for entry in entries}.values(), 1000):
        with intake.catalog.transaction():
            for car in cars:
                listings[car.origin] = intake.add_listing(source, *car[:5])
            # Listings pass to the folder above theirs, or to a later table, when that is imported.
            intake.catalog.execute(
                f"UPDATE listings SET source = ?1 WHERE source != ?1 AND origin {AMONG}",
                (source, among(car.origin for car in cars)),
            )
    return listings


def _drop_empty_listings(catalog: Catalog) -> None:
    """Those whose photos went to another listing, or could not be read."""
    with catalog.transaction():
        catalog.execute(
            """DELETE FROM listings
               WHERE source IN (SELECT address FROM sources WHERE kind != 'site')
               AND NOT EXISTS (SELECT 1 FROM photos WHERE listing = listings.id)
               AND NOT EXISTS (SELECT 1 FROM downloads WHERE listing = listings.id)"""
        )
        catalog.execute(
            """DELETE FROM sources WHERE kind != 'site'
               AND NOT EXISTS (SELECT 1 FROM listings WHERE source = address)"""
        )


def _report(problems: list[str], source: str, photos: int) -> None:
    if problems and not photos:
        raise VmmrError(f"no photo of {source} could be read; the first is {problems[0]}")
    for problem in problems[:_PROBLEMS_SHOWN]:
        log.warning("cannot read %s", problem)
    if problems[_PROBLEMS_SHOWN:]:
        log.warning("cannot read %s", counted(len(problems) - _PROBLEMS_SHOWN, "more photo"))
