"""Settles every image of a dataset before any is made: its file, filters and manifest row."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from vmmr_data.augment.balancing import Entry
from vmmr_data.augment.filter_ranges import COLOR_SAFE, Step, draw_step
from vmmr_data.augment.filters import box_after
from vmmr_data.augment.framing import Frame
from vmmr_data.augment.options import BalanceOptions
from vmmr_data.core.files import digest

_FROM_PHOTO = ("split", "listing", "car", "source", "make", "model", "year", "generation")


class ImageFile(NamedTuple):
    path: str
    steps: list[Step]


@dataclass(frozen=True)
class Images:
    entries: list[Entry]
    frames: dict[str, Frame]
    class_ids: dict[str, int]
    options: BalanceOptions

    def files(self, entry: Entry) -> Iterator[ImageFile]:
        """A name holds a digest of all that shapes the image, so equal names mean equal bytes."""
        photo, frame = entry.photo, self.frames[entry.photo.id]
        fillers = [f for f in self.options.fillers if f != "background" or frame.shows_background]
        for number, steps in (
            *[(0, [])] * entry.originals,
            *enumerate(self._copies(photo.sha256, fillers, entry.fillers)),
            *enumerate(self._copies(photo.sha256, self.options.degraders, entry.degraded)),
        ):
            recipe = digest(photo.sha256, frame, number, steps)[:10]
            name = "-".join([photo.id, *(name for name, _ in steps), recipe])
            yield ImageFile(f"{photo.split}/{entry.class_name}/{name}.jpg", steps)

    def _copies(self, sha256: str, filters: list[str], count: int) -> Iterator[list[Step]]:
        """A filter recurs only after all the others, and then with `affine` to make it differ."""
        if not count:
            return
        chance = random.Random(digest(self.options.seed, sha256, *filters))
        order = sorted(filters, key=lambda _: chance.random())
        for number in range(count):
            names = [order[number % len(order)]]
            if number >= len(order) and "affine" in self.options.filters and names != ["affine"]:
                names.append("affine")
            yield [draw_step(name, chance) for name in names]

    def rows(self) -> Iterator[dict[str, Any]]:
        for entry in self.entries:
            photo, frame = entry.photo, self.frames[entry.photo.id]
            shared = {
                **{name: getattr(photo, name) for name in _FROM_PHOTO},
                **{"class": entry.class_name, "class_id": self.class_ids[entry.class_name]},
                **{"photo_id": photo.id, "region": frame.region},
                **{"width": frame.size[0], "height": frame.size[1]},
            }
            for path, steps in self.files(entry):
                names = [name for name, _ in steps]
                yield {
                    **shared,
                    "path": path,
                    "color": photo.color if set(names).issubset(COLOR_SAFE) else None,
                    "box": box_after(steps, frame.box, frame.size),
                    "augmentation": "+".join(names) or None,
                    "parameters": json.dumps(dict(steps)) if steps else None,
                }
