"""What a repost does to a photo. This shares no code with what the shipped heads were fitted on."""

import cv2
import numpy as np

_FONTS = (cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_SIMPLEX)
_SLOGANS = ("BEST PRICE MOTORS", "www.example.com", "FINANCE AVAILABLE", "AUTO CENTRUM 24")


def resized(pixels, chance):
    scale = chance.uniform(0.4, 0.85)
    method = chance.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_LANCZOS4])
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=method)


def brightened(pixels, chance):
    if chance.random() < 0.3:
        return (255 * (pixels / 255) ** chance.uniform(0.6, 0.85)).astype(np.uint8)
    return cv2.convertScaleAbs(pixels, alpha=chance.uniform(1.1, 1.35), beta=chance.uniform(0, 20))


def mirrored(pixels, chance):
    return cv2.flip(pixels, 1)


def cropped(pixels, chance, loss=(0.05, 0.15)):
    height, width = pixels.shape[:2]
    across, down = (int(side * chance.uniform(*loss)) for side in (width, height))
    left, top = chance.integers(across + 1), chance.integers(down + 1)
    return pixels[top : top + height - down, left : left + width - across]


def cropped_all_round(pixels, chance):
    height, width = pixels.shape[:2]
    across, down = int(width * 0.15), int(height * 0.15)
    return pixels[down:-down, across:-across]


def with_banner(pixels, chance):
    pixels = pixels.copy()
    height, width = pixels.shape[:2]
    band = int(height * chance.uniform(0.08, 0.18))
    top = chance.choice([0, height - band])
    ground = chance.integers(256, size=3).tolist()
    cv2.rectangle(pixels, (0, top), (width, top + band), ground, cv2.FILLED)
    ink = (0, 0, 0) if sum(ground) > 380 else (255, 255, 255)
    _write(pixels, (band // 3, top + band * 3 // 4), band / 50, ink, chance)
    return pixels


def with_watermark(pixels, chance):
    """Once across the middle, in a corner, or all over."""
    height, width = pixels.shape[:2]
    marked, style = pixels.copy(), chance.integers(3)
    spots, size = [
        ([(width // 10, int(height * chance.uniform(0.4, 0.7)))], width / 420),
        ([(int(width * 0.55), int(height * 0.94))], width / 800),
        (
            [(x * width // 2, (2 * y + 1) * height // 8) for x in (0, 1) for y in range(4)],
            width / 800,
        ),
    ][style]
    for spot in spots:
        _write(marked, spot, size, (255, 255, 255), chance)
    opacity = chance.uniform(0.3, 0.9 if style == 1 else 0.6)
    return cv2.addWeighted(marked, opacity, pixels, 1 - opacity, 0)


def combined(pixels, chance):
    steps = (cropped, mirrored, brightened, with_banner, with_watermark, resized)
    for index in sorted(chance.choice(len(steps), 3, replace=False)):
        pixels = steps[index](pixels, chance)
    return pixels


def _write(pixels, spot, size, ink, chance):
    text, font = str(chance.choice(_SLOGANS)), int(chance.choice(_FONTS))
    cv2.putText(pixels, text, spot, font, size, ink, max(round(size * 2), 1), cv2.LINE_AA)


# By name: the change, and whether the original is plainly the better copy afterwards.
ALTERATIONS = {
    "re-encoded": (lambda pixels, chance: pixels, False),
    "resized": (resized, True),
    "brightened": (brightened, False),
    "mirrored": (mirrored, False),
    "cropped by up to 15%": (cropped, True),
    "cropped by 15% on every side": (cropped_all_round, True),
    "banner": (with_banner, True),
    "watermark": (with_watermark, True),
    "three of these": (combined, True),
}


def repost(file, alteration, chance):
    """The bytes of an altered copy."""
    pixels = ALTERATIONS[alteration][0](cv2.imread(str(file)), chance)
    quality = int(chance.integers(45, 96))
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
