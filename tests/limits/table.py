"""The values in docs/limits.md, from which the tests take their edges."""

import importlib
import re
import resource
import traceback
from pathlib import Path

MEMORY = 2**30  # beyond what the libraries take

_PAGE = Path(__file__).resolve().parents[2] / "docs" / "limits.md"
_UNITS = {"": 1, "MB": 2**20, "GB": 2**30, "megapixels": 10**6}

ROWS = dict(re.findall(r"(?m)^\| ([^|]+) \| ([^|]*\d[^|]*) \|", _PAGE.read_text("utf-8")))


def stated(limit):
    """The row's number, or its numbers if it has several."""
    found = re.findall(r"(\d+(?:[,.]\d+)*) ?(MB|GB|megapixels|)", ROWS[limit])
    numbers = [
        (float(text) if "." in text else int(text.replace(",", ""))) * _UNITS[unit]
        for text, unit in found
    ]
    return numbers if numbers[1:] else numbers[0]


def run_capped(module, name, arguments, failures):
    loaded = int(re.search(r"VmData:\s+(\d+) kB", Path("/proc/self/status").read_text())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_DATA, (loaded + MEMORY, resource.RLIM_INFINITY))
    try:
        getattr(importlib.import_module(module), name)(**arguments)
    except BaseException:
        failures.send(traceback.format_exc())
    else:
        failures.send(None)
