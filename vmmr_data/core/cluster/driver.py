"""Deals photos out to Ray tasks in chunks, and hands the results back in order.

Ray runs a task again where its worker or node dies, and uses nodes that join midway.
"""

import pickle
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from vmmr_data.core.cluster.worker import Done, Job, code_checksum, work_on
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import Item, Result
from vmmr_data.core.progress import counted, log

_SECONDS_PER_CHUNK = 2.0  # long beside Ray's cost for a task, and little to lose with a worker
_LARGEST_CHUNK = 512
_CHUNKS_PER_CORE = 3
_RETRIES = 5
_PATIENCE = 5.0  # seconds between looks at the cluster's size

_task = ray.remote(num_cpus=1, max_retries=_RETRIES)(work_on)


def map_on_cluster(
    work: Callable[[Item], Result], items: Iterable[Item], total: int, shared: Path
) -> Generator[Result, None, None]:
    """`work` and the items must pickle. `shared` is a folder in the workspace."""
    shared.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=shared, prefix="cluster-") as proof:
        job = Job(pickle.dumps(work), Path(proof.name), code_checksum())
        yield from _Dealer(job, iter(items), total).results()


class _Dealer:
    def __init__(self, job: Job, items: Iterator[Any], total: int) -> None:
        self._job, self._items, self._undealt = job, items, total
        self._running: deque[ray.ObjectRef[bytes]] = deque()
        self._chunk_size = 2
        self._counted_at, self._cores = -_PATIENCE, -1

    def results(self) -> Iterator[Any]:
        try:
            while done := self._next():
                yield from done.results
                if isinstance(done.error, VmmrError):
                    raise type(done.error)(f"on {done.node}: {done.error}")
                if done.error:
                    raise VmmrError(f"on {done.node}: {done.error}") from done.error
                fitting = len(done.results) * _SECONDS_PER_CHUNK / max(done.seconds, 1e-6)
                self._chunk_size = int(min(fitting + 1, 4 * len(done.results), _LARGEST_CHUNK))
        except RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise VmmrError(f"the Ray cluster failed; run it again ({cause})") from error
        finally:
            self._stop()

    def _next(self) -> Done | None:
        while self._deal():
            try:
                done: Done = pickle.loads(ray.get(self._running[0], timeout=_PATIENCE))
            except GetTimeoutError:
                continue
            self._running.popleft()
            return done
        return None

    def _deal(self) -> bool:
        """Keep a few chunks queued for each core. False when none is left to wait for."""
        cores = max(self._count_cores(), 1)
        while len(self._running) < cores * _CHUNKS_PER_CORE:
            size = max(min(self._chunk_size, self._undealt // cores), 1)  # so that all end together
            if not (chunk := list(islice(self._items, size))):
                break
            self._undealt -= len(chunk)
            self._running.append(_task.remote(self._job, pickle.dumps(chunk)))
        return bool(self._running)

    def _count_cores(self) -> int:
        if time.monotonic() - self._counted_at >= _PATIENCE:
            cores = int(ray.cluster_resources().get("CPU", 0))
            if self._cores and not cores:
                log.warning("the Ray cluster has no worker node; waiting for one to join")
            elif cores < self._cores:
                log.warning("a node left the Ray cluster; going on with %s", counted(cores, "core"))
            self._counted_at, self._cores = time.monotonic(), cores
        return self._cores

    def _stop(self) -> None:
        """No task may go on writing into a folder that the stage is about to clear away."""
        if self._running and ray.is_initialized():
            for task in self._running:
                ray.cancel(task)
            ray.wait(list(self._running), num_returns=len(self._running), timeout=_PATIENCE)
