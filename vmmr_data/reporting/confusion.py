"""The confusion matrix: a table of the classes that matter, and a map where they are many."""

import base64
import io
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from PIL import Image

_IN_TABLE = 20
_MOST_SQUARES = 250
_LEAST_LABELLED = 1 / 60  # of the map's side: the height of a label
_RIGHT, _WRONG = (42, 111, 208), (217, 58, 43)


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[int]
    elsewhere: int  # photos given a class outside the table
    photos: int


@dataclass(frozen=True)
class Overview:
    png: str  # in base64
    classes_a_square: int
    makes: list[tuple[str, float, float]]  # with their start and end, as shares of the side


@dataclass(frozen=True)
class Matrix:
    classes: int
    rows: list[Row]
    overview: Overview | None


def confusion_matrix(counts: dict[str, dict[str, int]]) -> Matrix:
    names = sorted({*counts, *(name for row in counts.values() for name in row)})
    shown = names if len(names) <= _IN_TABLE else _most_confused(counts)
    rows = []
    for name in shown:
        own = counts.get(name, {})
        cells, photos = [own.get(other, 0) for other in shown], sum(own.values())
        rows.append(Row(name, cells, photos - sum(cells), photos))
    return Matrix(len(names), rows, _overview(counts, names) if shown != names else None)


def _most_confused(counts: dict[str, dict[str, int]]) -> list[str]:
    pairs = Counter[tuple[str, ...]]()
    for actual, row in counts.items():
        pairs.update({tuple(sorted((actual, b))): n for b, n in row.items() if b != actual})
    chosen: set[str] = set()
    for pair, _ in pairs.most_common():
        if len(chosen.union(pair)) <= _IN_TABLE:
            chosen.update(pair)
    return sorted(chosen)


def _overview(counts: dict[str, dict[str, int]], names: list[str]) -> Overview:
    """Neighbours in the alphabet share a square. Their mistakes are kept apart from their hits."""
    merged = -(-len(names) // _MOST_SQUARES)
    side = -(-len(names) // merged)
    square = {name: number // merged for number, name in enumerate(names)}
    right, wrong = np.zeros((2, side, side))
    for actual, row in counts.items():
        for predicted, photos in row.items():
            (right if predicted == actual else wrong)[square[actual], square[predicted]] += photos
    both = right + wrong
    redness = (wrong / both.clip(1))[..., None]
    share = both / both.sum(axis=1, keepdims=True).clip(1)
    opacity = np.where(both > 0, 0.25 + 0.75 * np.sqrt(share), 0)[..., None]  # one photo shows
    pixels = np.concatenate([redness * _WRONG + (1 - redness) * _RIGHT, 255 * opacity], axis=-1)
    png = io.BytesIO()
    Image.fromarray(pixels.round().astype(np.uint8)).save(png, "PNG", optimize=True)
    makes, start = [], 0.0
    for make, classes in groupby(name.partition("_")[0] for name in names):
        end = start + len(list(classes)) / (side * merged)
        if end - start >= _LEAST_LABELLED:
            makes.append((make, start, end))
        start = end
    return Overview(base64.b64encode(png.getvalue()).decode(), merged, makes)
