from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vmmr_data.augment.leaks import LEAK
from vmmr_data.core.progress import counted, disk_size, tally

Outcome = Literal["planned", "written", "replaced", "unchanged"]

_VERBS = {"planned": "Would write", "unchanged": "Up to date:"}
_DROPPED_SHOWN = 8


@dataclass(frozen=True)
class BalanceSummary:
    path: Path
    outcome: Outcome
    by: str
    target: int
    images: dict[str, int]  # by split
    copies: int  # of the training images, those that filters made
    estimated_bytes: int
    classes: dict[str, dict[str, int]]  # cars, photos, train, val, test and copies of each
    left_out: dict[str, int]  # photos, by reason
    dropped: dict[str, str]  # classes, with the reason
    moved: int
    overlaps: int
    previous: Path | None

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        is_plan = self.outcome == "planned"
        if is_plan:
            yield from self._table()
        size = f" (about {disk_size(self.estimated_bytes)})" if is_plan else ""
        yield f"{_VERBS.get(self.outcome, 'Wrote')} {self.path}{size}"
        yield f"{counted(len(self.classes), 'class')} by {self.by}; images: {tally(self.images)}."
        if self.target:
            yield (
                f"Target: {counted(self.target, 'training image')} a class, "
                f"with {counted(self.copies, 'augmented copy')} in all."
            )
        if self.left_out:
            yield f"Photos left out: {tally(self.left_out)}."
        if self.dropped:
            yield f"Dropped {counted(len(self.dropped), 'class')}:"
            shown = list(self.dropped.items())[: None if is_plan else _DROPPED_SHOWN]
            yield from (f"  {name}: {why}" for name, why in shown)
            if more := len(self.dropped) - len(shown):
                yield f"  and {more:,} more (see `vmmr-data balance {self.path.name} --dry-run`)"
        if leaked := self.left_out.get(LEAK):
            yield f"Removed a leak: {counted(leaked, 'photo')} showed a car that another split has."
        if self.moved:
            yield f"{counted(self.moved, 'listing')} changed split, to fill a split that was empty."
        if self.overlaps:
            yield f"The given splits share {counted(self.overlaps, 'car')}, kept as is."
        if self.previous:
            yield f"The version before this one is now {self.previous}"

    def _table(self) -> Iterator[str]:
        width = max(map(len, ["class", *self.classes]))
        columns = next(iter(self.classes.values()))
        yield "class".ljust(width) + "".join(f"{column:>9}" for column in columns)
        for name, sizes in self.classes.items():
            yield name.ljust(width) + "".join(f"{size:>9,}" for size in sizes.values())
        yield ""
