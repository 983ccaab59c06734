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
    added_at: str
    rejected_by: str | None
    refused_at: str | None  # when a person rejected it
    view_is_given: bool  # by a person
    picture: str | None  # a person's word: see `Decision`
    good: bool
    pixels: int
    overlay: float


def best_copy(copies: list[Copy], comparer: Comparer) -> Copy:
    copies = _eligible(copies)
    # An as-is photo stays in any case, so its copies must go. The best copy's view holds for the
    # picture, so a repost must not displace one whose view a person gave.
    copies = _leaders(copies, lambda c: (c.as_is, c.picture == c.id, c.good, c.view_is_given))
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
    """A person who rejects a picture means its copies in that listing too, and later reposts."""
    refused = [copy for copy in copies if copy.refused_at]
    refusing = {copy.listing for copy in refused}
    welcome = [copy for copy in copies if not copy.rejected_by and copy.listing not in refusing]
    if all(any(_is_repost(copy, old) for old in refused) for copy in welcome):
        return refused or copies
    return welcome


def _is_repost(copy: Copy, refused: Copy) -> bool:
    """Not under another name, for the wrong name may be why the picture was rejected."""
    return (
        copy.added_at > (refused.refused_at or "")
        and (copy.make, copy.model) == (refused.make, refused.model)
        and copy.picture != copy.id
    )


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
