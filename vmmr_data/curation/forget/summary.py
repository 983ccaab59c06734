"""What `forget` would remove, or did."""

from dataclasses import dataclass
from pathlib import Path

from vmmr_data.core.progress import counted

_LISTINGS_SHOWN = 10


@dataclass(frozen=True)
class Forgetting:
    done: bool
    sources: list[str]
    listings: list[str]
    photos: int
    bytes: int
    datasets: dict[str, int]
    """For each dataset, its files that were made from the photos."""
    exports: list[Path]
    """Those in the workspace that hold any of the photos. They go whole."""
    exports_out_of_reach: list[Path]
    """Where such exports were written that are outside the workspace or no longer there."""
    models: list[str]
    """Trained on the photos. They are named, and their weights never changed."""

    def __str__(self) -> str:
        lines = [
            f"{'Removed' if self.done else 'This would remove'} {counted(self.photos, 'photo')} "
            f"({self.bytes / 1e6:,.1f} MB) of {counted(len(self.listings), 'listing')}:",
            *(f"  source {source}" for source in self.sources),
            *(f"  listing {listing}" for listing in self.listings[:_LISTINGS_SHOWN]),
        ]
        if more := len(self.listings[_LISTINGS_SHOWN:]):
            lines.append(f"  and {counted(more, 'more listing')}")
        lines += [f"  {counted(n, 'file')} in dataset {name}" for name, n in self.datasets.items()]
        lines += [f"  the whole export {path}; `export` makes it anew" for path in self.exports]
        lines += [
            f"The export written to {path} has copies of them, and is outside the workspace or was "
            "moved; delete it yourself if it still exists."
            for path in self.exports_out_of_reach
        ]
        lines += [
            f"Model {name} may have learned from them and stays; train it again to be rid of them."
            for name in self.models
        ]
        return "\n".join(lines)


@dataclass(frozen=True)
class Allowed:
    names: list[str]

    def __str__(self) -> str:
        return f"{', '.join(self.names)} can be crawled or imported again."
