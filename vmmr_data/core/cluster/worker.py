"""What runs in a Ray worker process: a stage's own function, on a chunk of its photos."""

import hashlib
import os
import pickle
import socket
import time
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import is_litter


class Job(NamedTuple):
    work: bytes  # pickled; a network in it travels as the call that loads it
    proof: Path  # a file that the driver has just made in the workspace
    code: str


class Done(NamedTuple):
    """The results up to the error, if there was one."""

    results: list[Any]
    seconds: float
    error: Exception | None
    node: str


def work_on(job: Job, chunk: bytes) -> bytes:
    """A pickled `Done`. As plain bytes, its arrays do not hold on to Ray's object store."""
    results, failure, start = [], None, time.perf_counter()
    try:
        _check(job.proof, job.code)
        work, start = _loaded(job.work), time.perf_counter()
        for item in pickle.loads(chunk):
            results.append(work(item))
    except (VmmrError, OSError) as error:
        failure = error
    return pickle.dumps(Done(results, time.perf_counter() - start, failure, socket.gethostname()))


@cache
def code_checksum() -> str:
    """Of the package's code and heads, which shape every result that the driver caches."""
    package, checksum = Path(__file__).parents[2], hashlib.sha256()
    for file in sorted(package.rglob("*")):
        if file.is_file() and file.suffix not in ("", ".pyc") and not is_litter(file.name):
            checksum.update(file.read_bytes())
    return checksum.hexdigest()


@lru_cache(8)
def _check(proof: Path, code: str) -> None:
    """Or photos would be judged missing, and images be written to a disk that nobody reads."""
    if not proof.exists():
        raise VmmrError(
            f"this node does not share the workspace {proof.parents[1]}; "
            "mount it at that path on every node"
        )
    if code != code_checksum():
        raise VmmrError("this node has another version of vmmr-data; install the same on all")


@lru_cache(4)
def _loaded(work: bytes) -> Callable[[Any], Any]:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a task has reserved one core, and no GPU
    function: Callable[[Any], Any] = pickle.loads(work)
    return function
