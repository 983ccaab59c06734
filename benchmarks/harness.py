"""What the benchmarks share: the data, the peers' own environments, and timing a process."""

import csv
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from itertools import chain
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("VMMR_TEST_DATA", HERE.parents[1] / "shared" / "data"))
VMMR_DATA = (sys.executable, "-m", "vmmr_data")

_QUIET_PEERS = {"NO_ALBUMENTATIONS_UPDATE": "1", "WANDB_MODE": "disabled", "no_proxy": "127.0.0.1"}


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
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | _QUIET_PEERS | environment
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            sys.exit(output.read().decode(errors="replace"))
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def peak_megabytes(usage):
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def median_cost(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def print_table(heading, rows):
    for cells in chain([heading, ["---"] * len(heading)], rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(flush=True)
