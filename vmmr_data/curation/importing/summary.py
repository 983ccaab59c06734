"""What `import` reports."""

from dataclasses import dataclass

from vmmr_data.core.progress import counted


@dataclass(frozen=True)
class ImportSummary:
    source: str
    layout: str
    photos: int
    """The source's photos that are in the workspace now: `new` + `changed` + `unchanged`."""
    listings: int
    new: int
    changed: int
    unchanged: int
    failed: int
    """Files that could not be read, and addresses that could not be downloaded."""
    forgotten: int
    """Photos left out because `forget` removed their listing."""
    ungrouped: int
    """Photos that are a listing of their own, because nothing says which car they show."""
    unnamed: int
    """Photos with neither a make nor a color."""
    other_files: int

    def __str__(self) -> str:
        lines = [
            f"Imported {counted(self.photos, 'photo')} of {counted(self.listings, 'listing')} "
            f"from {self.source} ({self.layout}): {self.new:,} new, {self.changed:,} changed, "
            f"{self.unchanged:,} already there."
        ]
        notes = (
            (self.failed, "photo", "could not be read."),
            (self.forgotten, "photo", "left out: the listing was forgotten."),
            (self.other_files, "other file", "left out."),
            (self.ungrouped, "photo", "with no listing: only duplicates can be grouped by car."),
            (self.unnamed, "photo", "with no make; name them with `vmmr-data set` or a table."),
        )
        lines += [f"{counted(number, noun)} {note}" for number, noun, note in notes if number]
        return "\n".join(lines)
