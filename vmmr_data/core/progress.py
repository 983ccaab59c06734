"""Messages and progress bars. Both go to stderr, and bars only to a terminal."""

import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, Task
    from rich.text import Text

log = logging.getLogger("vmmr_data")


class Bar:
    def __init__(self, display: "Progress | None" = None) -> None:
        self._display = display

    def advance(self, steps: int = 1) -> None:
        if self._display:
            self._display.advance(self._display.task_ids[0], steps)

    def update(self, done: int, total: int | None) -> None:
        """For work whose size is found along the way."""
        if self._display:
            self._display.update(self._display.task_ids[0], completed=done, total=total)


@contextmanager
def progress(label: str, total: int | None, unit: str = "photos") -> Iterator[Bar]:
    """A bar with the count, the rate and the time left."""
    if total == 0 or not sys.stderr.isatty():
        yield Bar()
        return
    from rich import progress as bars
    from rich.console import Console
    from rich.text import Text

    class RateColumn(bars.ProgressColumn):
        def render(self, task: "Task") -> "Text":
            speed = task.finished_speed or task.speed
            return Text(f"{speed:,.1f} {unit}/s" if speed else "", style="progress.data.speed")

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        RateColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    ) as display:
        display.add_task(label, total=total)
        yield Bar(display)


def counted(number: int, noun: str) -> str:
    """`1 photo`, `1,200 photos`, `3 classes`."""
    plural = noun + "es" if noun.endswith("s") else noun + "s"
    if noun.endswith("y"):
        plural = noun[:-1] + "ies"
    return f"{number:,} {noun if number == 1 else plural}"


def tally(counts: Mapping[str, int]) -> str:
    """`580 interior, 12 duplicate`."""
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def disk_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def expect(work: str, seconds: float, disk_bytes: float) -> None:
    """Say what long work will roughly cost, before it starts."""
    time = f"{seconds / 60:,.0f} min" if seconds >= 90 else f"{max(seconds, 1):.0f} s"
    log.info("%s: about %s and %s of disk", work, time, disk_size(disk_bytes))
