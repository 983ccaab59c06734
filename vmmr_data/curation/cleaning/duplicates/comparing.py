"""Which pairs of pictures get a close look. Each pair is scored once, and its score is kept."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from vmmr_data.core.engines import spread
from vmmr_data.core.executor import batched
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cleaning.duplicates.fingerprints import nearest
from vmmr_data.curation.cleaning.duplicates.matching import Match, Thumbnail, match
from vmmr_data.curation.cleaning.picture_cache import Pair, PictureCache

# The cosine that the first, second and third neighbour need to earn a look. Each copy that is
# found moves the list up by one, so a photo with many copies has them all compared.
_FLOORS = (0.45, 0.6, 0.7)
_PROMISING = 0.8  # not `min_match`, so that changing that option calls for no new search


def ordered(a: str, b: str) -> Pair:
    return (a, b) if a < b else (b, a)


class _Matcher:
    """Scores two JPEG thumbnails, and keeps the keypoints of the latest ones."""

    def __init__(self) -> None:
        self._thumbnail = lru_cache(1024)(Thumbnail)

    def __reduce__(self) -> tuple[object, ...]:
        return _Matcher, ()

    def __call__(self, jpegs: list[bytes]) -> Match:
        return match(*map(self._thumbnail, jpegs))


class Comparer:
    def __init__(self, workspace: Workspace, cache: PictureCache, workers: int | None) -> None:
        self.cache = cache
        self.workers = workers
        self._workspace, self._matcher = workspace, _Matcher()

    def search_new(self) -> None:
        """Compare every picture that is new with its likeliest copies among all pictures."""
        if not self.cache.value("SELECT 1 FROM pictures WHERE NOT searched"):
            return
        hashes, searched, blobs = zip(
            *self.cache.execute(
                "SELECT sha256, searched, fingerprint FROM pictures WHERE fault IS NULL ORDER BY 1"
            ),
            strict=True,
        )
        fingerprints = np.frombuffer(b"".join(blobs), np.float16).reshape(len(hashes), -1)
        queues = {}
        for batch in nearest(fingerprints, np.flatnonzero(np.equal(searched, 0)), self.workers):
            for row, others, cosines in zip(*batch, strict=True):
                close = (others != row) & (cosines >= _FLOORS[0])
                queues[int(row)] = others[close], cosines[close]
        looked, copies = dict.fromkeys(queues, 0), dict.fromkeys(queues, 0)
        while queues:
            due = []
            for row, (others, cosines) in queues.items():
                for other, cosine in zip(
                    others[looked[row] :], cosines[looked[row] :], strict=True
                ):
                    rank = looked[row] - copies[row]
                    if rank >= len(_FLOORS) or cosine < _FLOORS[rank]:
                        break
                    due.append((row, ordered(hashes[row], hashes[other])))
                    looked[row] += 1
            matches = self.matches(pair for _, pair in due)
            lucky = [row for row, pair in due if matches[pair].score >= _PROMISING]
            for row in lucky:
                copies[row] += 1
            queues = {row: queues[row] for row in lucky}
        # All at once, so that the rerun of a killed search asks the same questions.
        self.cache.execute("UPDATE pictures SET searched = 1 WHERE NOT searched")

    def matches(self, pairs: Iterable[Pair]) -> dict[Pair, Match]:
        stored = {p: Match(1.0) if p[0] == p[1] else self.cache.match(p) for p in pairs}
        matches = {pair: found for pair, found in stored.items() if found is not None}
        unknown = sorted(stored.keys() - matches.keys())
        jobs = ([*map(self.cache.thumbnail, pair)] for pair in unknown)
        results = spread(
            self._workspace, self._matcher, jobs, "Comparing", len(unknown), self.workers, "pairs"
        )
        for batch in batched(zip(unknown, results, strict=True), 512):
            self.cache.add_matches(batch)
            matches.update(batch)
        return matches
