"""Rows with an address: queued in the catalog, and fetched by the crawler under its rules."""

from collections import Counter
from collections.abc import Sequence

from vmmr_data.core.intake import Intake, Listing, PhotoFacts
from vmmr_data.curation.importing.copying import Result, move_photos
from vmmr_data.curation.importing.entries import Entry

_OF_SOURCE = "listing IN (SELECT id FROM listings WHERE source = ?)"


def download(
    intake: Intake, source: str, listings: dict[str, Listing], entries: Sequence[Entry]
) -> tuple[Counter[Result], list[str]]:
    """Returns how the entries fared, and a line for each that failed."""
    from vmmr_data.spiders.stage import fetch_photos

    catalog = intake.catalog
    wanted = {(listings[e.car.origin].id, str(e.location)): e for e in entries}
    with catalog.transaction():
        _follow_table(intake, source, wanted)
        # Queued afresh, so that the table's present rows are fetched and earlier failures retried.
        catalog.execute(f"DELETE FROM downloads WHERE {_OF_SOURCE}", [source])
        for (_, url), entry in wanted.items():
            intake.add_downloads(listings[entry.car.origin], [(url, entry.facts)])
    intake.queue_lost(source)
    query = f"SELECT listing, url FROM downloads WHERE {_OF_SOURCE}"
    if queued := {(listing, url) for listing, url in catalog.execute(query, [source])}:
        fetch_photos(intake.workspace, source)
    failed = catalog.execute(f"SELECT url, failure FROM downloads WHERE {_OF_SOURCE}", [source])
    problems = [f"{url}: {failure or 'its host stopped answering'}" for url, failure in failed]
    new, known = len(queued) - len(problems), len(wanted.keys() - queued)
    return Counter({"new": new, "unchanged": known, "failed": len(problems)}), problems


def _follow_table(intake: Intake, source: str, wanted: dict[tuple[str, str], Entry]) -> None:
    """Give downloaded photos the listing and facts that their rows have now."""
    query = f"SELECT listing, source, id FROM photos WHERE stamp IS NULL AND {_OF_SOURCE}"
    stored = {(row[0], row[1]): row[2] for row in intake.catalog.execute(query, [source])}
    strays = {url: old for old, url in stored if (old, url) not in wanted}
    moves = []
    for listing, url in wanted:
        if (listing, url) not in stored and (old := strays.pop(url, None)):
            stored[listing, url] = stored.pop((old, url))
            moves.append((stored[listing, url], old, listing))
    move_photos(intake.catalog, moves)
    known = [(stored[row], entry) for row, entry in wanted.items() if row in stored]
    intake.update_facts((photo, entry.facts or PhotoFacts()) for photo, entry in known)
