"""Altered copies from which the shipped projection learns what a repost may change.

The benchmark and the tests alter photos with other code, so that they do not score this.
"""

import io
import random

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps


def altered_copy(photo: Image.Image, chance: random.Random) -> tuple[Image.Image, bool]:
    """The copy, and whether it carries a banner or watermark."""
    if chance.random() < 0.5:
        cuts = [chance.uniform(0, 0.15) * (chance.random() < 0.7) for _ in range(4)]
        width, height = photo.size
        photo = photo.crop(
            (cuts[0] * width, cuts[1] * height, (1 - cuts[2]) * width, (1 - cuts[3]) * height)
        )
    if chance.random() < 0.35:
        photo = ImageOps.mirror(photo)
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        if chance.random() < 0.25:
            photo = enhancer(photo).enhance(chance.uniform(0.65, 1.45))
    if overlaid := chance.random() < 0.5:
        photo = _overlay(photo, chance)
    if chance.random() < 0.3:
        photo = ImageOps.contain(photo, (chance.randrange(130, 320),) * 2)
    encoded = io.BytesIO()
    photo.save(encoded, "JPEG", quality=chance.randrange(30, 95))
    return Image.open(encoded).convert("RGB"), overlaid


def _overlay(photo: Image.Image, chance: random.Random) -> Image.Image:
    def color(opacity: int = 255) -> tuple[int, ...]:
        return (*(chance.choice((0, 40, 180, 255)) for _ in range(3)), opacity)

    if chance.random() < 0.15:  # the banner gets a strip of its own
        strip = round(photo.height * chance.uniform(0.1, 0.2))
        photo = ImageOps.expand(photo, (0, 0, 0, strip), color()[:3])
    width, height = photo.size
    layer = Image.new("RGBA", photo.size)
    pen = ImageDraw.Draw(layer)
    words = "".join(chance.choices("ABCDEGHMORSTUaeinorst  0123", k=chance.randrange(6, 22)))
    band = height * chance.uniform(0.08, 0.2)
    font = ImageFont.load_default(max(band * 0.65, 6))
    kind = chance.random()
    if kind < 0.6:
        for top in chance.sample((0, height - band), chance.choice((1, 1, 2))):
            share = chance.choice((1, 1, 0.35))
            pen.rectangle((0, top, width * share, top + band), color(chance.choice((170, 255))))
            pen.text((6, top), words, color(), font)
    else:
        spot = width * chance.uniform(0.3, 0.7), height * chance.uniform(0.2, 0.9)
        pen.text(spot, words, (255, 255, 255, chance.randrange(80, 230)), font, "mm")
    return Image.alpha_composite(photo.convert("RGBA"), layer).convert("RGB")
