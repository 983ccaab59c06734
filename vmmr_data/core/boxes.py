"""Boxes as left, top, right and bottom, with the right and bottom edges excluded."""

from collections.abc import Sequence

Box = tuple[int, int, int, int]  # in pixels
Shares = tuple[float, ...]  # the same four, as shares of the width and height

WHOLE: Shares = (0, 0, 1, 1)


def within(box: Sequence[float], size: Sequence[int]) -> Box:
    """Rounded, inside a picture of this width and height, and never empty."""
    (left, top, right, bottom), (width, height) = map(round, box), size
    left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    return left, top, max(min(right, width), left + 1), max(min(bottom, height), top + 1)


def in_pixels(box: Shares, size: Sequence[int]) -> Box:
    return within([at * side for at, side in zip(box, (*size, *size), strict=True)], size)


def with_margin(box: Box, margin: float, size: Sequence[int]) -> Box:
    """Wider on each side by `margin` of its own width, and taller likewise."""
    left, top, right, bottom = box
    across, down = (right - left) * margin, (bottom - top) * margin
    return within((left - across, top - down, right + across, bottom + down), size)
