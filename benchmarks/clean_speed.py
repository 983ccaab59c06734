"""Times the whole of `clean` beside its peers: whole processes, in turns, on the same files.

python benchmarks/clean_speed.py [--sets dealers baseline progressive large] [--runs 3]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from clean_peers import peer_command
from harness import DATA, VMMR_DATA, measure, median_cost, print_table
from huggingface_hub.constants import HF_HOME
from PIL import Image

import vmmr_data
from vmmr_data.core.executor import map_photos

PEERS = ("imagededup_phash", "imagededup_cnn", "cleanvision", "thesis")
SETS = ("dealers", "baseline", "progressive", "large")
ADDED = 100


def lay_out(name, folder):
    """`large` is ten times as many photos, all different: Stanford Cars at the dealers' size."""
    files = sorted(DATA.glob("stanford/t*/*" if name == "large" else "dealers/*/*/*"))

    def write(job):
        number, file = job
        target = folder / f"{number}.jpg"
        if name == "dealers":
            shutil.copyfile(file, target)
        elif name == "large":
            Image.open(file).resize((800, 560)).save(target, quality=88, progressive=number % 3 > 0)
        else:
            Image.open(file).convert("RGB").save(target, progressive=name == "progressive")

    folder.mkdir()
    return sum(1 for _ in map_photos(write, enumerate(files), "Preparing", len(files)))


def time_clean(workspace, folder, fresh=True, **environment):
    if fresh:
        shutil.rmtree(workspace, ignore_errors=True)
    vmmr_data.import_photos(workspace, folder)
    return measure([*VMMR_DATA, "clean", "-w", workspace], **environment)


def time_reruns(scratch, workspace, folder):
    """What follows a first `clean` of `folder`, and what those 100 photos cost on their own."""
    added = scratch / "added"
    added.mkdir()
    for file in sorted(DATA.glob("views/*/*"))[::7][:ADDED]:
        shutil.copy(file, added)
    clean = [*VMMR_DATA, "clean", "-w", workspace]
    return {
        "vmmr-data, nothing new": measure(clean),
        "vmmr-data, other thresholds": measure([*clean, "--min-side=99", "--min-match=0.91"]),
        "vmmr-data, thresholds back": measure(clean),
        f"vmmr-data, {ADDED} photos added": time_clean(workspace, added, fresh=False),
        f"vmmr-data, those {ADDED} alone": time_clean(workspace, added),
        # The weights are downloaded already; this adds compiling them (on Linux).
        "vmmr-data, first run on a machine": time_clean(
            workspace, folder, XDG_CACHE_HOME=str(scratch / "empty"), HF_HOME=HF_HOME
        ),
    }


def run_set(name, scratch, peers, runs):
    folder, workspace = scratch / "photos", scratch / "workspace"
    photos = lay_out(name, folder)
    rounds = [
        [time_clean(workspace, folder), *(measure([*peer_command(p), folder]) for p in peers)]
        for _ in range(runs)
    ]
    costs = dict(
        zip(["vmmr-data", *peers], map(median_cost, zip(*rounds, strict=True)), strict=True)
    )
    if name in ("dealers", "large"):
        costs |= time_reruns(scratch, workspace, folder)
    print(f"{name}: {photos:,} photos, median of {runs}\n")
    ours = costs["vmmr-data"].seconds
    rows = [[tool, *cost.cells(), f"{cost.seconds / ours:.1f}"] for tool, cost in costs.items()]
    print_table(["tool", "seconds", "CPU seconds", "peak MB", "vmmr-data = 1"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS[:1])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:  # so that every model is downloaded and compiled
        samples = DATA / "dealers" / "lot-b"
        folder = min(path for path in samples.iterdir() if path.is_dir())
        time_clean(Path(scratch), folder)
        for peer in arguments.peers:
            measure([*peer_command(peer), folder])
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            run_set(name, Path(scratch), arguments.peers, arguments.runs)


if __name__ == "__main__":
    main()
