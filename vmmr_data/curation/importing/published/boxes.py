"""Copies of a set often hold cropped or resized photos beside the original annotations."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from vmmr_data.curation.importing.entries import Reading

_SAMPLE = 200
_SLACK = 1.05  # a few published boxes end just outside their photo


def without_stale_boxes(reading: Reading) -> Reading:
    """Drop the boxes if more than a tenth of a sample lie outside their photos."""
    boxed = [(e.location, e.facts.box) for e in reading.entries if e.facts and e.facts.box]
    sample = boxed[:: len(boxed) // _SAMPLE + 1]
    if 10 * sum(_lies_outside(Path(path), box) for path, box in sample) > len(sample):
        reading.warnings.append("the boxes are left out: they belong to larger photos than these")
        reading.entries = [
            entry._replace(facts=entry.facts and replace(entry.facts, box=None))
            for entry in reading.entries
        ]
    return reading


def _lies_outside(path: Path, box: Sequence[int]) -> bool:
    try:
        with Image.open(path, formats=("JPEG", "PNG", "WEBP")) as header:
            return box[2] > header.width * _SLACK or box[3] > header.height * _SLACK
    except (OSError, Image.DecompressionBombError):
        return False  # `clean` deals with damaged photos
