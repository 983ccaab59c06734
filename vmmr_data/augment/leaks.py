"""Where one car has a place in two splits, the most held-out one keeps it.

The car's other photos are left out, not moved, so no photo ever changes split.
"""

from collections import defaultdict
from collections.abc import Mapping

from vmmr_data.augment.selection import Photo, Selection
from vmmr_data.core.datasets import SPLITS

LEAK = "of a car in another split"


def hold_out(selection: Selection, source: str) -> None:
    """Make one source's photos, and only those, the test split."""
    tested = {photo.car for photo in selection.photos() if photo.collection == source}
    for name, photos in selection.classes.items():
        for photo in photos:
            if photo.collection == source:
                photo.given_split = "test"
        apart = [p for p in photos if p.collection == source or p.car not in tested]
        own = [p for p in apart if p.collection == source or p.given_split != "test"]
        selection.left_out[LEAK] += len(photos) - len(apart)
        selection.left_out["in another source's test split"] += len(apart) - len(own)
        selection.classes[name] = own


def leave_out_leaks(selection: Selection, earlier: Mapping[str, str]) -> int:
    """Returns how many cars a benchmark's own splits divide; those photos all stay."""
    given, fixed, placed = (defaultdict[str, set[str]](set) for _ in range(3))
    for photo in selection.photos():
        if photo.given_split:
            (fixed if photo.is_fixed else given)[photo.car].add(photo.given_split)
        elif photo.listing in earlier:
            placed[photo.car].add(earlier[photo.listing])

    def is_safe(photo: Photo) -> bool:
        if photo.is_fixed:
            return True
        if photo.car in fixed:  # a benchmark's val and test splits gain nothing either
            return fixed[photo.car] == {"train"} and photo.given_split in (None, "train")
        claim = photo.given_split or earlier.get(photo.listing)
        return not claim or claim == max(given[photo.car] | placed[photo.car], key=SPLITS.index)

    for name, photos in selection.classes.items():
        selection.classes[name] = safe = list(filter(is_safe, photos))
        selection.left_out[LEAK] += len(photos) - len(safe)
    return sum(len(splits) > 1 for splits in fixed.values())
