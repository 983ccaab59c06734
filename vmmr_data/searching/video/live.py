"""Keeps up with a live stream: a thread decodes it, and only the newest frames wait."""

import threading
from collections import deque
from collections.abc import Generator, Iterable

from vmmr_data.searching.video.reading import Frame

_WAITING = 15


def newest_runs(frames: Iterable[Frame], period: float) -> Generator[list[Frame]]:
    """Runs of frames that span `period` or more, each ending with the newest there is."""
    waiting = deque[Frame](maxlen=_WAITING)
    changed = threading.Condition()
    ended = threading.Event()
    errors: list[Exception] = []

    def read() -> None:
        try:
            for frame in frames:
                with changed:
                    waiting.append(frame)
                    changed.notify()
                if ended.is_set():
                    break
        except Exception as error:  # raised again below, in the caller's thread
            errors.append(error)
        finally:
            with changed:
                ended.set()
                changed.notify()

    def is_due() -> bool:
        return ended.is_set() or len(waiting) == _WAITING or any(f.time >= due for f in waiting)

    due = 0.0
    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while True:
            with changed:
                changed.wait_for(is_due)
                run = list(waiting)
                waiting.clear()
            if not run:
                break
            due = run[-1].time + period
            yield run
    finally:
        ended.set()
        reader.join()  # the stream must not be closed under it
    if errors:
        raise errors[0]
