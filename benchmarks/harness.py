"""What the benchmarks share: the data, the peers' own environments, and timing a process."""

import csv
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from itertools import chain
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("VMMR_TEST_DATA", HERE.parents[1] / "shared" / "data"))
VMMR_DATA = (sys.executable, "-m", "vmmr_data")

_QUIET_PEERS = {"NO_ALBUMENTATIONS_UPDATE": "1", "WANDB_MODE": "disabled", "no_proxy": "127.0.0.1"}
_PEAK_UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
# A small process in between, since a child's peak memory starts at its parent's.
_TIMER = """
import os, sys, time
start = time.perf_counter()
_, failed, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
figures = time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss
print(*figures, file=open(sys.argv[1], "w"), flush=True)
sys.exit(bool(failed))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process

    def cells(self):
        return f"{self.seconds:.1f}", f"{self.cpu_seconds:.1f}", f"{self.megabytes:,.0f}"


def read_csv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, sorted({column for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)


def dealer_table(name):
    return read_csv(DATA / "dealers" / name)


def install_peers(name, packages, share_libraries=False):
    """The `bin` folder of an environment with these packages, made on first use.

    With `share_libraries` it borrows this environment's, so PyTorch is not installed twice.
    """
    folder = HERE / ".peers" / name
    if not (folder / "installed").exists():
        print(f"installing {', '.join(packages)} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        if share_libraries:
            own = Path(sysconfig.get_path("purelib", vars={"base": folder}))
            (own / "shared.pth").write_text(sysconfig.get_path("purelib"))
        subprocess.run([folder / "bin" / "pip", "install", "-q", *packages], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def measure(command, **environment):
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as answer:
        timed = [sys.executable, "-S", "-c", _TIMER, answer.name, *command]
        variables = os.environ | _QUIET_PEERS | environment
        if subprocess.run(timed, stdout=output, stderr=output, env=variables).returncode:
            output.seek(0)
            sys.exit(output.read()[-10_000:].decode(errors="replace"))
        seconds, cpu_seconds, peak = map(float, answer.read().split())
    return Cost(seconds, cpu_seconds, peak / _PEAK_UNITS_A_MEGABYTE)


def peak_megabytes(usage):
    return usage.ru_maxrss / _PEAK_UNITS_A_MEGABYTE


def median_cost(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def print_table(heading, rows):
    for cells in chain([heading, ["---"] * len(heading)], rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(flush=True)
