"""Which of a photo's copies to keep: the largest that carries no banner or watermark."""

import math
from collections.abc import Callable
from typing import NamedTuple

from vmmr_data.curation.cleaning.duplicates.comparing import Comparer, ordered

# A copy whose overlay score leads by this much carries one. Cropping moves the score too.
_OVERLAY_LEAD = 0.35
_OVERLAY_LEAD_PER_ZOOM = 0.8
_WORTH_OF_BYTES = 0.12  # between copies of one size: a faint mark against harder compression


class Copy(NamedTuple):
    id: str
    sha256: str
    source: str
    size: int
    listing: str
    make: str | None
    model: str | None
    as_is: bool
    rejected_by: str | None
    picture: str | None  # a person's word: see `Decision`
    good: bool
    pixels: int
    overlay: float


def best_copy(copies: list[Copy], comparer: Comparer) -> Copy:
    copies = _eligible(copies)
    # An as-is photo stays in any case, so its copies must go.
    copies = _leaders(copies, lambda copy: (copy.as_is, copy.picture == copy.id, copy.good))
    copies = _without_overlay(copies, comparer)
    return max(
        copies,
        key=lambda copy: (
            copy.pixels,
            _WORTH_OF_BYTES * math.log(copy.size) - copy.overlay,
            bool(copy.make) + bool(copy.model),
        ),
    )


def _eligible(copies: list[Copy]) -> list[Copy]:
    """A person who rejects a picture means its copies in that listing too, but not in others."""
    refused = [copy for copy in copies if copy.rejected_by == "person"]
    refusing = {copy.listing for copy in refused}
    welcome = [copy for copy in copies if not copy.rejected_by and copy.listing not in refusing]
    return welcome or refused or copies


def _leaders(copies: list[Copy], rank: Callable[[Copy], tuple[bool, ...]]) -> list[Copy]:
    lead = max(map(rank, copies))
    return [copy for copy in copies if rank(copy) == lead]


def _without_overlay(copies: list[Copy], comparer: Comparer) -> list[Copy]:
    cleanest = min(copies, key=lambda copy: copy.overlay)

    def has_overlay(copy: Copy) -> bool:
        lead = copy.overlay - cleanest.overlay - _OVERLAY_LEAD
        pair = ordered(copy.sha256, cleanest.sha256)
        return lead > 0 and lead > _OVERLAY_LEAD_PER_ZOOM * comparer.matches([pair])[pair].zoom

    return [copy for copy in copies if not has_overlay(copy)]
