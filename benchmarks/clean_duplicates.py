"""Hides altered copies among the dealer photos, and counts what `clean` and pHash find.

python benchmarks/clean_duplicates.py [--seed N] [--copies N]
"""

import argparse
import itertools
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from alterations import ALTERATIONS, repost
from clean_peers import peer_command
from harness import DATA, dealer_table, measure, print_table

import vmmr_data
from vmmr_data.core.groups import connected_groups


def lay_out(folder, rows, copies, chance):
    """Fill `folder`. Return the row behind each file, and each copy's alteration and original."""
    behind = {f"{number}.jpg": row for number, row in enumerate(rows)}
    for name, row in behind.items():
        shutil.copyfile(DATA / "dealers" / row["path"], folder / name)
    exteriors = [name for name, row in behind.items() if row["view"] == "exterior"]
    reposts = {}
    originals = chance.choice(exteriors, copies * len(ALTERATIONS), replace=False)
    for original, alteration in zip(map(str, originals), itertools.cycle(ALTERATIONS)):
        name = f"copy-of-{original}"
        (folder / name).write_bytes(repost(folder / original, alteration, chance))
        reposts[name], behind[name] = (alteration, original), behind[original]
    return behind, reposts


def our_pairs(workspace, folder):
    """The pairs of files that `clean` joins, and the files that it keeps of them."""
    vmmr_data.import_photos(workspace, folder)
    vmmr_data.clean(workspace)
    clusters, best = defaultdict(list), set()
    for photo in vmmr_data.list_photos(workspace):
        clusters[photo["duplicate_of"] or photo["id"]].append(Path(photo["source"]).name)
        if not photo["duplicate_of"]:
            best.add(Path(photo["source"]).name)
    pairs = (itertools.combinations(names, 2) for names in clusters.values())
    return set(map(frozenset, itertools.chain(*pairs))), best


def phash_pairs(folder, output):
    measure([*peer_command("imagededup_phash"), folder, output])
    return {frozenset((a, b)) for a, found in json.loads(output.read_text()).items() for b in found}


def real_pair_counts(pairs, behind, verdicts):
    """Of the labelled pairs, those joined; and all joins of listings that share no photo."""
    joined = {frozenset(behind[name]["path"] for name in pair) for pair in pairs}
    counts = Counter(row["verdict"] for row in verdicts if {row["a"], row["b"]} in joined)
    listing = {row["path"]: row["listing"] for row in behind.values()}
    same = [(listing[r["a"]], listing[r["b"]]) for r in verdicts if r["verdict"] == "same"]
    related = connected_groups([*same, *((name, name) for name in listing.values())])
    strangers = [pair for pair in joined if len({related[listing[path]] for path in pair}) > 1]
    return counts["same"], counts["different"], len(strangers)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--copies", type=int, default=55, help="of each alteration")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it")
    arguments = parser.parse_args()
    chance, verdicts = np.random.default_rng(arguments.seed), dealer_table("pairs.csv")
    with tempfile.TemporaryDirectory() as scratch:
        scratch = arguments.keep or Path(scratch)
        folder = scratch / "photos"
        folder.mkdir(parents=True)
        behind, reposts = lay_out(folder, dealer_table("labels.csv"), arguments.copies, chance)
        ours, best = our_pairs(scratch / "workspace", folder)
        theirs = phash_pairs(folder, scratch / "phash.json")
    table = []
    for name in (*ALTERATIONS, "all"):
        pairs = [
            (copy, original) for copy, (kind, original) in reposts.items() if name in (kind, "all")
        ]
        found = [[pair for pair in pairs if frozenset(pair) in tool] for tool in (ours, theirs)]
        worse = [copy for copy, _ in found[0] if ALTERATIONS[reposts[copy][0]][1]]
        kept = f"{sum(copy not in best for copy in worse)} of {len(worse)}" if worse else ""
        table.append([name, len(pairs), *(f"{len(f) / len(pairs):.1%}" for f in found), kept])
    print_table(["alteration", "copies", "vmmr-data", "imagededup pHash", "original kept"], table)
    totals = Counter(row["verdict"] for row in verdicts)
    names = [f"the {totals[v]} real pairs labelled {v}" for v in ("same", "different")]
    counts = (real_pair_counts(tool, behind, verdicts) for tool in (ours, theirs))
    rows = zip([*names, "any photos of unrelated listings"], *counts, strict=True)
    print_table(["joined, of", "vmmr-data", "imagededup pHash"], rows)


if __name__ == "__main__":
    main()
