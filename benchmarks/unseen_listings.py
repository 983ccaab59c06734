"""Scores the default chain by make on the dealer photos, each listing while it is held back.

python benchmarks/unseen_listings.py [--folds 4]

A fold's listings never enter the workspace, and its exteriors go to `predict` as plain files.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from harness import DATA, dealer_table, print_table, write_csv

import vmmr_data

LEAST_PHOTOS = 15
STATED = ("path", "listing", "title")


def predictions(rows, held_back, scratch):
    known = [{key: row[key] for key in STATED} for row in rows if row["listing"] not in held_back]
    write_csv(scratch / "photos.csv", known)
    options = vmmr_data.BuildOptions(balance=vmmr_data.BalanceOptions(by="make"))
    vmmr_data.build(scratch / "workspace", scratch / "photos.csv", options)
    tested = [row for row in rows if row["listing"] in held_back and row["view"] == "exterior"]
    job = scratch / "workspace", "cars", [row["path"] for row in tested]
    forced, careful = (vmmr_data.predict(*job, always_answer=flag) for flag in (True, False))
    return zip(tested, forced, careful, strict=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folds", type=int, default=4)
    folds = parser.parse_args().folds
    rows = [{**row, "path": DATA / "dealers" / row["path"]} for row in dealer_table("labels.csv")]
    cars = [listing for _, listing in sorted({(row["make"], row["listing"]) for row in rows})]
    hits, listings, answers = defaultdict(list), defaultdict(set), []
    for fold in range(folds):
        with tempfile.TemporaryDirectory() as scratch:
            for row, found, careful in predictions(rows, set(cars[fold::folds]), Path(scratch)):
                hits[row["make"]].append(found.make == row["make"])
                listings[row["make"]].add(row["listing"])
                answers.append((row["make"], careful.make))
    counted = {make: right for make, right in sorted(hits.items()) if len(right) >= LEAST_PHOTOS}
    table = [
        [m, len(listings[m]), len(right), f"{mean(right):.1%}"] for m, right in counted.items()
    ]
    table.append(["mean over makes", "", "", f"{mean(map(mean, counted.values())):.1%}"])
    print_table(["make", "listings", "exteriors", "named right"], table)
    for title, of_counted in (("those makes", True), ("rarer makes", False)):
        own = [(make, said) for make, said in answers if (make in counted) == of_counted]
        right, unknown = mean(a == b for a, b in own), mean(b is None for _, b in own)
        print(f"backing off, {len(own)} of {title}: {right:.1%} right, {unknown:.1%} unknown")


if __name__ == "__main__":
    main()
