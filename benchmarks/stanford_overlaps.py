"""Cleans Stanford Cars, and counts its duplicates, label conflicts and train/test overlaps.

python benchmarks/stanford_overlaps.py WORKSPACE
"""

import sys
from collections import Counter, defaultdict

from harness import DATA, print_table

import vmmr_data


def main(workspace):
    table = DATA / "stanford" / "labels.csv"
    vmmr_data.import_photos(workspace, table, vmmr_data.ImportOptions(as_is=True))
    vmmr_data.clean(workspace)
    by_best = defaultdict(list)
    for photo in vmmr_data.list_photos(workspace):
        by_best[photo["duplicate_of"] or photo["id"]].append(photo)
    counts = Counter(photos=sum(map(len, by_best.values())))
    for photos in by_best.values():
        if len(photos) > 1:
            splits = Counter(photo["split"] for photo in photos)
            conflict = len({(p["make"], p["model"], p["year"]) for p in photos}) > 1
            counts["clusters of copies"] += 1
            counts["photos in them"] += len(photos)
            counts["clusters of byte-identical files"] += len({p["sha256"] for p in photos}) == 1
            counts["clusters under two classes or more"] += conflict
            counts["test photos with a copy in train"] += splits["test"] * (len(splits) > 1)
            counts["of those, in such a cluster"] += splits["test"] * (len(splits) > 1) * conflict
    print_table(["", "found"], [(name, f"{number:,}") for name, number in counts.items()])


if __name__ == "__main__":
    main(*sys.argv[1:])
