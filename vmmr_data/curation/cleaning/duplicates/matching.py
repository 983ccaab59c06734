"""Whether two thumbnails show the very same photo.

Dealers shoot every car on one spot, so looking alike proves nothing. A copy, however, can be laid
exactly on its original, while two shots differ in perspective even when the cars are twins.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from usearch.compiled import MetricKind
from usearch.index import search

from vmmr_data.curation.cleaning.backbones import Floats, Pixels
from vmmr_data.curation.cleaning.duplicates.layouts import could_match, layout

Affine = NDArray[np.float64]  # (2, 3): from a place in one thumbnail to that place in the other

_KEYPOINTS = 200
_PAIRINGS = 60
_FARTHEST_MOVE = 60
_FEWEST_AGREEING = 14
_TILES = (12, 10)
_CENTRE = np.s_[2:8, 2:10]


class Match(NamedTuple):
    score: float  # near 1 for copies of one photo; 0 where the two cannot be aligned at all
    zoom: float = 0.0  # the log of how much more of the scene one shows than the other


class _Side(NamedTuple):
    """A thumbnail, straight or mirrored, with its keypoints and their descriptors."""

    grey: Pixels
    keypoints: tuple[Floats, Pixels] | None


class Thumbnail:
    def __init__(self, jpeg: bytes) -> None:
        self._grey = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))
        self.layout = layout(self._grey)
        # Not `cached_property`, whose lock in Python 3.11 would let one thread work at a time.
        self._sides: dict[bool, _Side] = {}

    def side(self, mirrored: bool) -> _Side:
        if mirrored not in self._sides:
            grey = np.asarray(cv2.flip(self._grey, 1), np.uint8) if mirrored else self._grey
            self._sides[mirrored] = _Side(grey, _keypoints(grey))
        return self._sides[mirrored]


def _keypoints(grey: Pixels) -> tuple[Floats, Pixels] | None:
    orb = cv2.ORB.create(_KEYPOINTS, 1.2, 3, 12, 0, 2, cv2.ORB_FAST_SCORE, 21, 10)
    points, descriptors = orb.detectAndCompute(grey, None)
    if len(points) < _FEWEST_AGREEING:
        return None
    return np.asarray(cv2.KeyPoint.convert(points)), np.asarray(descriptors)


def match(a: Thumbnail, b: Thumbnail) -> Match:
    best = Match(0.0)
    for mirrored in (False, True):
        if best.score <= 0.97 and could_match(a.layout, b.layout, mirrored):
            best = max(best, _match(a.side(False), b.side(mirrored)))
    return best


def _match(a: _Side, b: _Side) -> Match:
    affine = _align(a, b)
    if affine is None or (growth := np.linalg.det(affine[:, :2])) <= 0:
        return Match(0.0)
    if growth > 1:  # judge within the narrower view, all of which the other covers
        a, b, affine = b, a, np.asarray(cv2.invertAffineTransform(affine))
    score = max(_score_aligned(a.grey, b.grey, affine), 0)
    return Match(round(score, 4), round(abs(math.log(growth)), 3))


def _align(a: _Side, b: _Side) -> Affine | None:
    if a.keypoints is None or b.keypoints is None:  # too plain for keypoints: frame on frame
        return np.diag([*np.divide(b.grey.shape, a.grey.shape)[::-1], 1])[:2]
    (points, descriptors), (other_points, other_descriptors) = a.keypoints, b.keypoints
    nearest = search(other_descriptors, descriptors, 1, MetricKind.Hamming, exact=True, threads=1)
    surest = np.argsort(nearest.distances[:, 0], kind="stable")[:_PAIRINGS]
    here, there = points[surest], other_points[nearest.keys[surest, 0]]
    close = np.abs(here - there).max(axis=1) < _FARTHEST_MOVE
    if close.sum() < _FEWEST_AGREEING:
        return None
    affine, agreeing = cv2.estimateAffine2D(
        here[close], there[close], ransacReprojThreshold=1.5, maxIters=100, refineIters=2
    )
    return None if affine is None or agreeing.sum() < _FEWEST_AGREEING else np.asarray(affine)


def _score_aligned(a: Pixels, b: Pixels, affine: Affine) -> float:
    """Agreement in fine detail, less penalties for the marks of a second shot."""
    detail = _detail(a)
    affine, parallax = _refine(a, detail, _detail(_warp(b, affine, a)), affine)
    tilt = max(abs(affine[0, 1]), abs(affine[1, 0]))
    covered = _tiles(_warp(np.ones(b.shape, np.float32), affine, a, cv2.BORDER_CONSTANT)) > 0.99
    if parallax > 1 or covered.mean() < 0.3:
        return 0.0
    agreement = _agreement(detail, _detail(_warp(b, affine, a)), covered)
    return float(agreement - 0.1 * parallax - np.clip(15 * tilt - 0.02, 0, 0.04))


def _refine(a: Pixels, detail: Floats, other: Floats, affine: Affine) -> tuple[Affine, float]:
    """Align to a fraction of a pixel; return also how far corners typically still lie apart."""
    corners = cv2.goodFeaturesToTrack(a, 80, 0.01, 9)
    if corners is None or len(corners) < 8:
        return affine, 0.0
    moved, tracked, _ = cv2.calcOpticalFlowPyrLK(
        _as_bytes(detail), _as_bytes(other), corners, corners.copy(), winSize=(11, 11), maxLevel=0
    )
    here, there = corners[tracked.ravel() == 1], moved[tracked.ravel() == 1]
    correction = cv2.estimateAffine2D(here, there, method=cv2.LMEDS)[0] if len(here) >= 8 else None
    if correction is None:
        return affine, np.inf
    apart = np.linalg.norm(cv2.transform(here, correction) - there, axis=-1)
    return affine @ np.vstack([correction, (0, 0, 1)]), float(np.median(apart))


def _agreement(a: Floats, b: Floats, covered: NDArray[np.bool_]) -> float:
    """The typical correlation of tiles, which a banner or a watermark on some leaves alone.

    One backdrop must not make two cars the same, so the centre is also searched for tiles whose
    detail was replaced. Under a watermark the plainer picture's detail survives; there it does not.
    """
    shared, energy_a, energy_b = (_tiles(product) + 0.5 for product in (a * b, a * a, b * b))
    weight = np.minimum(np.minimum(energy_a, energy_b) - 0.5, 30) * covered
    if weight[_CENTRE].sum() < 1:
        return 0.0
    correlation = shared / np.sqrt(energy_a * energy_b)
    gain = np.sqrt(_quantile(energy_b / energy_a, weight, 0.5))
    survival = shared / np.minimum(energy_a * gain, energy_b / gain)
    return min(
        _quantile(correlation, weight, 0.5),
        _quantile(correlation[_CENTRE], weight[_CENTRE], 0.5),
        _quantile(survival[_CENTRE], weight[_CENTRE], 0.05) + 0.55,
    )


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share, weights=weights.clip(0), method="inverted_cdf"))


def _warp(
    image: np.ndarray, affine: Affine, onto: Pixels, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return cv2.warpAffine(image, affine, onto.shape[::-1], flags=flags, borderMode=border)


def _detail(grey: Pixels) -> Floats:
    """A band of frequencies above lighting and below compression noise."""
    exact = grey.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(exact, (5, 5), 0.9) - cv2.GaussianBlur(exact, (13, 13), 2.5))


def _as_bytes(detail: Floats) -> Pixels:
    return np.asarray(np.clip(detail * (25 / (detail.std() + 1e-3)) + 128, 0, 255), np.uint8)


def _tiles(values: Floats) -> Floats:
    return np.asarray(cv2.resize(values, _TILES, interpolation=cv2.INTER_AREA))
