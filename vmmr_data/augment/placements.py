"""Where a dataset's earlier versions put each photo.

They are kept by photo, since a later import may group the same photos into other listings.
"""

import json
from collections import defaultdict

from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.selection import Selection
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.executor import batched


class Placements:
    def __init__(
        self, catalog: Catalog, name: str, options: BalanceOptions, selection: Selection
    ) -> None:
        self._catalog, self._selection = catalog, selection
        shaping = options.by, options.seed, options.val, options.test, options.test_source
        self._key = json.dumps([name, *shaping])
        self.of_photo: dict[str, str] = {}
        self.of_car = defaultdict[str, set[str]](set)  # by photos that are rejected now, too
        for photo, listing, split in catalog.execute(
            """SELECT id, listing, d.split FROM placements d JOIN photos ON id = photo
               WHERE dataset = ?""",
            [self._key],
        ):
            self.of_photo[photo] = split
            self.of_car[selection.cars.get(listing, listing)].add(split)

    def moved_listings(self) -> set[str]:
        """Those that the selection now has in another split."""
        photos = (photo for photo in self._selection.photos() if not photo.is_fixed)
        return {p.listing for p in photos if self.of_photo.get(p.id, p.split) != p.split}

    def store(self) -> None:
        self._catalog.execute(
            f"""DELETE FROM placements WHERE dataset = ?
                AND photo IN (SELECT id FROM photos WHERE listing {AMONG})""",
            [self._key, among(self.moved_listings())],
        )
        for batch in batched(self._selection.photos(), 20_000):
            with self._catalog.transaction():
                rows = ((self._key, photo.id, photo.split) for photo in batch)
                self._catalog.executemany("REPLACE INTO placements VALUES (?, ?, ?)", rows)
