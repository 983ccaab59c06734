"""Prints how well the generic reader reads saved dealer pages.

    python benchmarks/page_reading.py ../shared/data/pages [SITE...]

The folder holds the pages and expected.jsonl. SITE keeps the files whose names start with it.
No profile is used and no address is requested.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading import DetailPage, ListPage, Profile, read_page

NO_PROFILE = Profile("none")


@dataclass(frozen=True)
class Score:
    file: str
    kind: str
    faults: list[str]
    """The facts, or for a list the count and the next page, that differ from those expected."""
    expected: int
    found: int
    right: int
    """How many of the photos found are in the gallery, counting each photo once."""
    milliseconds: float


def score_pages(folder: Path, sites: tuple[str, ...] = ()) -> list[Score]:
    lines = (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["file"].startswith(sites or "")]
    names = Names()
    read_page("<h1>2016 Ford Focus</h1>", "https://example.com/", names)  # loads the word lists
    return [_score(folder, row, names) for row in rows]


def _score(folder: Path, row: dict[str, Any], names: Names) -> Score:
    html = (folder / row["file"]).read_text(encoding="utf-8")
    start = time.perf_counter()
    page = read_page(html, row["url"], names, NO_PROFILE)
    milliseconds = 1000 * (time.perf_counter() - start)
    if row["kind"] == "list":
        found = len(page.listings) if isinstance(page, ListPage) else 0
        faults = _list_faults(page, row) if isinstance(page, ListPage) else ["kind"]
        return Score(row["file"], "list", faults, row["n_listings"], found, 0, milliseconds)
    if not isinstance(page, DetailPage):
        return Score(row["file"], "detail", ["kind"], row["n_photos"], 0, 0, milliseconds)
    right = _matched(row["photo_keys"], page.photos)
    faults = _fact_faults(page, row, names)
    return Score(
        row["file"], "detail", faults, row["n_photos"], len(page.photos), right, milliseconds
    )


def _fact_faults(page: DetailPage, row: dict[str, Any], names: Names) -> list[str]:
    """Compares what the catalog would hold: the make, the family, the year and the color."""
    read = names.resolve(make=page.make, model=page.model)
    wanted = names.resolve(make=row["make"], model=row["model"])
    agreement = {
        "make": read.make == wanted.make,
        "model": read.model == wanted.model,
        "year": page.year == row["year"],
        "color": (names.color(page.color) or page.color)
        == (names.color(row["color"]) or row["color"]),
    }
    return [fact for fact, agrees in agreement.items() if not agrees]


def _list_faults(page: ListPage, row: dict[str, Any]) -> list[str]:
    agreement = {
        "listings": len(page.listings) == row["n_listings"],
        "next_page": row["next_page"] in (None, page.next_page),
    }
    return [part for part, agrees in agreement.items() if not agrees]


def _matched(keys: list[str], photos: list[str]) -> int:
    """Pairs each key with one address. Long keys go first, since "0/1" is a part of "0/10"."""
    left = list(photos)
    for key in sorted(keys, key=len, reverse=True):
        if match := next((photo for photo in left if key in photo), None):
            left.remove(match)
    return len(photos) - len(left)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sites", nargs="*")
    arguments = parser.parse_args()
    scores = score_pages(arguments.folder, tuple(arguments.sites))
    print("| page | kind | wrong | photos or listings, found / expected | ms |")
    print("| --- | --- | --- | --- | --- |")
    for s in scores:
        stray = f" ({s.found - s.right} stray)" if s.kind == "detail" and s.found > s.right else ""
        counts = f"{s.found} / {s.expected}{stray}"
        print(f"| {s.file} | {s.kind} | {', '.join(s.faults)} | {counts} | {s.milliseconds:.0f} |")
    details = [s for s in scores if s.kind == "detail"]
    lists = [s for s in scores if s.kind == "list"]
    right = sum(s.right for s in details)
    print(
        f"\nAdverts with every fact right: {sum(not s.faults for s in details)} of {len(details)}"
    )
    print(f"Gallery recall: {right} of {sum(s.expected for s in details)}")
    print(f"Gallery precision: {right} of {sum(s.found for s in details)}")
    print(f"Lists right: {sum(not s.faults for s in lists)} of {len(lists)}")


if __name__ == "__main__":
    main()
