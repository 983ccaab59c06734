"""Chooses the vehicle's own photos among all that a page shows or states."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from vmmr_data.spiders.reading.albums import Album, Photo
from vmmr_data.spiders.reading.sizes import SMALL, Variant, folder_width, largest, traits

_TOKENS = re.compile(r"[^\W_]+|.")


class Gallery:
    """Photos in order, each with every size of it that was seen."""

    def __init__(self, *series: Sequence[Photo]) -> None:
        self.photos: list[Photo] = []
        self._by_key: dict[str, Photo] = {}
        self._by_loose_key: dict[str, Photo | None] = {}
        for photos in series:
            self.add(photos)

    def add(self, series: Sequence[Photo], *, only_sizes: bool = False) -> None:
        """Takes in one run of photos, such as a slider or its strip of thumbnails.

        Within a run, addresses that differ in a doubtful way are different photos. Between runs
        they are sizes of one.
        """
        series = _without_stand_ins(series)
        keys_by_loose_key = defaultdict(set)
        for photo in series:
            found = traits(largest(photo).address)
            keys_by_loose_key[found.loose_key].add(found.key)
        added = []
        for photo in series:
            is_distinct = len(keys_by_loose_key[traits(largest(photo).address).loose_key]) == 1
            known = self.find(photo, loosely=is_distinct)
            if known is None and only_sizes:
                continue
            if known is None:
                self.photos.append(known := [])
            known += photo
            added.append((photo, known))
            for size in photo:
                self._by_key.setdefault(traits(size.address).key, known)
        for photo, known in added:
            for loose_key in {traits(size.address).loose_key for size in photo}:
                if self._by_loose_key.setdefault(loose_key, known) is not known:
                    self._by_loose_key[loose_key] = None

    def find(self, photo: Photo, *, loosely: bool = True) -> Photo | None:
        sizes = [traits(size.address) for size in photo]
        matches = [self._by_key.get(size.key) for size in sizes]
        matches += [self._by_loose_key.get(size.loose_key) for size in sizes if loosely]
        return next(filter(None, matches), None)

    def addresses(self) -> list[str]:
        best = [
            max(photo, key=lambda v: (v.width, folder_width(v.address))) for photo in self.photos
        ]
        return list(dict.fromkeys(_enlarged(best, self.photos)))


def choose_photos(
    shown: Album, own: Sequence[Album], shared: Album, loose: Sequence[Album]
) -> tuple[list[str], str]:
    """The fullest gallery, each photo at the largest size that any album has, and its origin.

    `own` albums belong to the vehicle's own data. A `loose` one counts if it has one of the photos
    that are known. `shared` is what social networks are given, often just the site's own picture.
    """
    known = Gallery(shown.photos, *(album.photos for album in (*own, shared)))
    has_none = not any(album.photos for album in (*own, shown))
    related = [
        album
        for album in loose
        if (has_none and (album.is_named or album.origin.startswith("attribute")))
        or any(map(known.find, album.photos))
    ]
    trusted = [*own, *related, shown]
    galleries = [(Gallery(album.photos), album.origin) for album in (*trusted, shared)]
    gallery, origin = max(galleries, key=lambda pair: _worth(pair[0]))
    for album in (*trusted, shared):
        gallery.add(album.photos, only_sizes=True)
    return gallery.addresses(), origin


def _worth(gallery: Gallery) -> tuple[int, bool]:
    return len(gallery.photos), any(largest(photo).width > SMALL for photo in gallery.photos)


def _without_stand_ins(series: Sequence[Photo]) -> list[Photo]:
    """Drops the one picture that several lazy images show until they load."""
    companions = defaultdict(set)
    for photo in series:
        keys = frozenset(traits(size.address).key for size in photo)
        for key in keys:
            companions[key].add(keys - {key})
    shared = {
        key
        for key, others in companions.items()
        if len(sets := others - {frozenset()}) > 1
        and max(Counter(k for keys in sets for k in keys).values()) == 1
    }
    kept = ([size for size in photo if traits(size.address).key not in shared] for photo in series)
    return [photo for photo in kept if photo]


def _enlarged(best: list[Variant], photos: list[Photo]) -> list[str]:
    """Where only the open photo is given large, asks for the others in the way it is asked for."""
    for large, photo in zip(best[:3], photos, strict=False):
        for small in photo[:30]:
            if small.width * 2 > large.width or small.width > 400:
                continue
            old, new = _difference(small.address, large.address)
            thumbnails = {b for b in best if b.width == small.width and b.address.count(old) == 1}
            same_photo = traits(small.address).loose_key == traits(large.address).loose_key
            if old and same_photo and thumbnails and len(thumbnails) >= len(best) - 2:
                return [b.address.replace(old, new) if b in thumbnails else b.address for b in best]
    return [size.address for size in best]


def _difference(small: str, large: str) -> tuple[str, str]:
    """The stretch of each address in which it differs from the other."""
    old, new = _TOKENS.findall(small), _TOKENS.findall(large)
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    return "".join(old[start : len(old) - end]), "".join(new[start : len(new) - end])


def _common_length(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))
