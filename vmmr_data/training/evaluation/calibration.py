"""Whether a model's confidence means what it says, and what a threshold on it buys."""

import numpy as np

from vmmr_data.training.evaluation.intervals import Numbers, Values, share, shares
from vmmr_data.training.evaluation.results import Band

_BINS = 15
_THRESHOLDS = 50


def calibration(confidence: Values, hits: Values, cars: Numbers) -> tuple[float, list[Band]]:
    """The expected calibration error, and its bins of equal width."""
    bins = (np.ceil(confidence * _BINS).astype(np.intp) - 1).clip(0, _BINS - 1)
    bands = [
        Band(float(confidence[bins == number].mean()), top1)
        for number, top1 in shares(hits, cars, bins).items()
    ]
    gaps = (abs(band.confidence - band.top1.value) * band.top1.photos for band in bands)
    return sum(gaps) / len(hits), bands


def coverage(confidence: Values, hits: Values, cars: Numbers) -> list[Band]:
    """Top-1 of the photos at or above a threshold, from the surest few down to all of them."""
    steps = np.arange(_THRESHOLDS) / _THRESHOLDS
    thresholds = np.unique(np.quantile(confidence, steps, method="higher"))[::-1]
    chosen = ((float(least), confidence >= least) for least in thresholds)
    return [Band(least, share(hits[rows], cars[rows])) for least, rows in chosen]
