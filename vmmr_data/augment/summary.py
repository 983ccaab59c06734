from dataclasses import dataclass
from pathlib import Path

from vmmr_data.core.progress import counted, tally

_DROPPED_SHOWN = 8


@dataclass(frozen=True)
class BalanceSummary:
    path: Path
    by: str
    classes: int
    target: int
    images: dict[str, int]  # by split
    copies: int  # of the training images, those that filters made
    left_out: dict[str, int]  # photos, by reason
    dropped: dict[str, str]  # classes, with the reason
    moved: int
    overlaps: int
    written: bool  # False where the dataset was up to date
    previous: Path | None

    def __str__(self) -> str:
        lines = [
            f"{'Wrote' if self.written else 'Up to date:'} {self.path}",
            f"{counted(self.classes, 'class')} by {self.by}; images: {tally(self.images)}.",
        ]
        if self.target:
            lines.append(
                f"Target: {counted(self.target, 'training image')} a class, "
                f"with {counted(self.copies, 'augmented copy')} in all."
            )
        if self.left_out:
            lines.append(f"Photos left out: {tally(self.left_out)}.")
        if self.dropped:
            lines.append(f"Dropped {counted(len(self.dropped), 'class')}:")
            lines += [f"  {name}: {why}" for name, why in self.dropped.items()][:_DROPPED_SHOWN]
            if len(self.dropped) > _DROPPED_SHOWN:
                lines.append(f"  and {len(self.dropped) - _DROPPED_SHOWN:,} more (see --json)")
        if self.moved:
            lines.append(
                f"{counted(self.moved, 'listing')} changed split, to remove a leak or fill a split."
            )
        if self.overlaps:
            lines.append(f"The given splits share {counted(self.overlaps, 'car')}, kept as is.")
        if self.previous:
            lines.append(f"The version before this one is now {self.previous}")
        return "\n".join(lines)
