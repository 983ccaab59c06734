"""Where one car has a place in two splits, the most held-out one keeps it.

The car's other photos are left out, not moved, so no photo ever changes split.
"""

from collections import defaultdict
from collections.abc import Container

from vmmr_data.augment.placements import Placements
from vmmr_data.augment.selection import Photo, Selection
from vmmr_data.core.datasets import SPLITS

LEAK = "of a car in another split"


def hold_out(selection: Selection, listings: Container[str], earlier: Placements) -> None:
    """Make the photos of these listings, and only those, the test split."""
    held = [
        photo
        for photo in selection.photos()
        if photo.listing in listings or earlier.of_photo.get(photo.id) == "test"
    ]
    ids, cars = {photo.id for photo in held}, {photo.car for photo in held}
    for photo in held:
        photo.given_split = "test"
    for name, photos in selection.classes.items():
        apart = [photo for photo in photos if photo.id in ids or photo.car not in cars]
        own = [photo for photo in apart if photo.id in ids or photo.given_split != "test"]
        selection.left_out[LEAK] += len(photos) - len(apart)
        selection.left_out["in another source's test split"] += len(apart) - len(own)
        selection.classes[name] = own


def leave_out_leaks(selection: Selection, earlier: Placements) -> int:
    """Returns how many cars a benchmark's own splits divide; those photos all stay."""
    given, fixed, placed = (defaultdict[str, set[str]](set) for _ in range(3))
    for photo in selection.photos():
        if photo.given_split:
            (fixed if photo.is_fixed else given)[photo.car].add(photo.given_split)
        else:
            placed[photo.car] = earlier.of_car[photo.car]

    def is_safe(photo: Photo) -> bool:
        if photo.is_fixed:
            return True
        if photo.car in fixed:  # a benchmark's val and test splits gain nothing either
            return fixed[photo.car] == {"train"} and photo.given_split in (None, "train")
        claim = photo.given_split or earlier.of_photo.get(photo.id)
        return not claim or claim == max(given[photo.car] | placed[photo.car], key=SPLITS.index)

    for name, photos in selection.classes.items():
        selection.classes[name] = safe = list(filter(is_safe, photos))
        selection.left_out[LEAK] += len(photos) - len(safe)
    return sum(len(splits) > 1 for splits in fixed.values())
