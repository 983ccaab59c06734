"""Times every command and its Python function, on a small input and on one ten times larger.

python benchmarks/interfaces.py [--only stock|catalog] [--steps STEP...] [--no-peers] [--keep DIR]

`stock` takes 200 and 2,000 photos (see stock.py) through the chain, beside the peers. `catalog`
looks at generated workspaces of 100,000 and 1,000,000 photos. A command's time is its whole
process's. A function's is that of the call alone, in a new process that has imported its module.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from harness import VMMR_DATA, measure, print_table
from interface_steps import catalog_steps, stock_steps
from large_catalog import fill, fill_cache
from stock import write_stock

from vmmr_data import Workspace

CALL = """
import pathlib, re, sys, time
import vmmr_data as vmmr
code, workspace, answer = sys.argv[1:]
for name in re.findall(r"vmmr\\.(\\w+)", code):
    getattr(vmmr, name)
start = time.perf_counter()
exec(code)
pathlib.Path(answer).write_text(str(time.perf_counter() - start))
"""
PHOTOS, CATALOG = 200, 100_000


def time_step(step, folder, with_peers):
    """The command works on one workspace and the function on another, so both do the whole job."""
    command = measure([*step.launcher, *VMMR_DATA, *step.command, "-w", folder / "by-command"])
    answer = folder / "seconds"
    call = measure([sys.executable, "-c", CALL, step.call, folder / "by-function", answer])
    peers = step.peers(folder / "by-command") if with_peers else {}
    return command, call._replace(seconds=float(answer.read_text())), peers


def compare(steps_of, size, prepare, scratch, arguments):
    timed = {}
    for count in (size, 10 * size):
        folder = scratch / str(count)
        prepare(folder, count)
        for step in steps_of(folder, count):
            if not arguments.steps or step.name.split()[0] in arguments.steps:
                run = time_step(step, folder, arguments.peers)
                print(f"{count:,} photos, {step.name}: {run[0].seconds:.2f} s", file=sys.stderr)
                timed.setdefault(step.name, []).append(run)
    rows = []
    for name, runs in timed.items():
        commands, calls, peers = zip(*runs, strict=True)
        ratios = [
            f"{peer} {pair(theirs[peer] / ours.seconds for ours, _, theirs in runs)}"
            for peer in peers[0]
        ]
        seconds = (pair((cost.seconds for cost in own), ".2f") for own in (commands, calls))
        memory = (pair((cost.megabytes for cost in own), ",.0f") for own in (commands, calls))
        rows.append([f"`{name}`", *seconds, *memory, "; ".join(ratios)])
    heading = [f"{size:,} / {10 * size:,} photos", "command, s", "function, s", "MB", "its MB"]
    print_table([*heading, "the peer's time over the command's"], rows)


def pair(values, form=".1f"):
    return " / ".join(format(value, form) for value in values)


def fresh_stock(folder, count):
    for name in ("by-command", "by-function"):
        shutil.rmtree(folder / name, ignore_errors=True)
    write_stock(folder, count)


def shared_catalog(folder, count):
    if not (link := folder / "by-function").exists():
        shutil.rmtree(folder, ignore_errors=True)
        workspace = Workspace(folder / "by-command")
        fill(workspace, count)
        fill_cache(workspace)
        link.symlink_to("by-command")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=("stock", "catalog"))
    parser.add_argument("--steps", nargs="+", help="commands; each needs the earlier stages")
    parser.add_argument("--peers", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.keep or Path(temporary)).resolve()
        if arguments.only != "catalog":
            compare(stock_steps, PHOTOS, fresh_stock, scratch, arguments)
        if arguments.only != "stock":
            compare(catalog_steps, CATALOG, shared_catalog, scratch, arguments)


if __name__ == "__main__":
    main()
