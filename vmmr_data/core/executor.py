"""The one executor for per-photo work.

Decoding, OpenCV and ONNX Runtime all release the interpreter lock, so threads use every core
without the start-up time and the copies of the model that processes would need.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from vmmr_data.core.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUEUED_PER_WORKER = 16


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_photos(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    label: str,
    total: int | None,
    workers: int | None = None,
    unit: str = "photos",
    queued_per_worker: int = _QUEUED_PER_WORKER,
) -> Iterator[Result]:
    """Yield `work(item)` in the order of `items`, under a progress bar, with bounded memory."""
    workers = workers or usable_cores()
    pool = ThreadPoolExecutor(workers)
    queued: deque[Future[Result]] = deque()
    remaining = iter(items)
    try:
        with progress(label, total, unit) as bar:
            while True:
                room = workers * queued_per_worker - len(queued)
                queued.extend(pool.submit(work, item) for item in islice(remaining, room))
                if not queued:
                    return
                yield queued.popleft().result()
                bar.advance()
    finally:
        pool.shutdown(cancel_futures=True)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
