"""Fog, rain, and drops on the lens."""

import cv2
import numpy as np

from vmmr_data.augment.filters.blending import Pixels, blend, size_of


def foggy(pixels: Pixels, density: float, seed: int) -> Pixels:
    """Uneven haze that thickens with distance, which in a street photo means towards the top."""
    chance = np.random.default_rng(seed)
    depth = np.linspace(1.3, 0.6, 5)[:, None] * chance.uniform(0.8, 1.2, (5, 6))
    opacity = 1 - np.exp(-density * depth, dtype=np.float32)
    haze = np.full_like(pixels, chance.integers(190, 230))
    return blend(pixels, haze, cv2.resize(opacity, size_of(pixels), interpolation=cv2.INTER_CUBIC))


def rainy(pixels: Pixels, wind: float, seed: int) -> Pixels:
    """Faint streaks of many lengths, all blown one way."""
    chance, (width, height) = np.random.default_rng(seed), size_of(pixels)
    streaks = np.zeros((height, width), np.uint8)
    crowding = min(width / 600, 1)  # a streak is one pixel wide at any size
    for strength, length, count in ((60, 0.035, 500), (100, 0.06, 160), (140, 0.1, 40)):
        starts = chance.uniform((0, -0.1 * height), (width, height), (int(count * crowding) + 1, 2))
        ends = starts + chance.uniform(0.5, 1.3, (len(starts), 1)) * (wind, 1) * length * height
        lines = np.stack([starts, ends], axis=1).astype(np.int32)
        cv2.polylines(streaks, list(lines), False, strength, 1, cv2.LINE_AA)
    opacity = cv2.GaussianBlur(streaks, (3, 3), 0.7) / np.float32(255)
    return blend(cv2.GaussianBlur(pixels, (3, 3), 0.6), np.full_like(pixels, 215), opacity)


def drops(pixels: Pixels, count: int, seed: int) -> Pixels:
    """Each drop shows its surroundings blurred and upside down, with a dark rim and a glint."""
    chance, (width, height) = np.random.default_rng(seed), size_of(pixels)
    result, soft = pixels.copy(), cv2.GaussianBlur(pixels, (7, 7), 0)
    for _ in range(count):
        across = max(int(min(height, width) * (0.012 + 0.045 * chance.random() ** 2)), 1)
        down = int(across * chance.uniform(1, 1.35))
        x, y = chance.integers(width), chance.integers(height)
        top, bottom = max(y - down, 0), min(y + down + 1, height)
        left, right = max(x - across, 0), min(x + across + 1, width)
        rows, columns = np.ogrid[top:bottom, left:right]
        u, v = (columns - x) / across, (rows - y) / down
        radius = np.hypot(u, v)
        seen = soft[
            (4 * y - 3 * rows).clip(0, height - 1), (4 * x - 3 * columns).clip(0, width - 1)
        ]
        glint = 130 * np.exp(-((u + 0.3) ** 2 + (v + 0.4) ** 2) * 22)
        light = 20 + 26 * v + glint - 30 * radius**4
        lit = (seen * 0.92 + light[..., None]).clip(0, 255).astype(np.uint8)
        patch = result[top:bottom, left:right]
        patch[:] = blend(patch, lit, (6 - 6 * radius).clip(0, 0.9))
    return result
