"""Training pictures for the shipped view head: real photos, varied, and made-up non-photos."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from vmmr_data.chain.demo import drawings
from vmmr_data.core.images import decode

CARD_TEXTS = (
    "PHOTO\nCOMING SOON",
    "No image\navailable",
    "Awaiting photos",
    "SOLD",
    "Finance from 4.9%\nApply today",
    "12 MONTH\nWARRANTY\nincluded",
    "Bilder folgen",
    "Foto no disponible",
    "We buy your car\nOpen 7 days\nFree valuation",
)


class Example(NamedTuple):
    path: Path
    source: str
    view: str


def real_examples(data: Path) -> list[Example]:
    with (data / "dealers" / "labels.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["view"] != "unsure"]
    examples = [Example(data / "dealers" / r["path"], r["path"][:5], r["view"]) for r in rows]
    examples += [Example(p, "views", p.parent.name) for p in sorted(data.glob("views/*/*"))]
    stanford = sorted(data.glob("stanford/train/*"))[::6]
    return examples + [Example(path, "stanford", "exterior") for path in stanford]


def variations(example: Example, cars: list[Path]) -> Iterator[tuple[Image.Image, str]]:
    """Pictures made from one photo, each with its view. `cars` are tight crops of any cars."""
    chance = random.Random(f"{example.path.parent.name}/{example.path.name}")
    photo = decode(example.path.read_bytes(), 480).image
    from_dealer = example.source.startswith("lot-")
    for _ in range(4 if example.view == "detail" else 1 if example.source == "stanford" else 2):
        yield _retouch(_window(photo, chance.uniform(0.8, 1), chance), chance), example.view
    if example.view == "interior" and chance.random() < 0.6:
        yield _retouch(_through_opening(photo, chance.choice(cars), chance), chance), "interior"
    if example.view != "exterior":
        return
    if from_dealer:  # only these are large enough to cut a sharp close-up from
        for _ in range(3):
            yield _retouch(_close_up(photo, chance), chance), "detail"
    if example.source == "stanford":
        kind = chance.random()
        if kind < 0.2:
            yield _card(chance), "detail"
        elif kind < 0.35:
            yield _drawing(photo, chance), "detail"
        elif kind < 0.6:
            yield _window(photo, chance.uniform(0.25, 0.4), chance), "detail"
        elif kind < 0.65:
            body = chance.choice(list(drawings.BODIES.values()))
            yield _retouch(drawings.draw_exterior(body, _color(chance), chance), chance), "detail"


def _window(photo: Image.Image, share: float, chance: random.Random) -> Image.Image:
    width, height = photo.width * share, photo.height * share
    left, top = chance.uniform(0, photo.width - width), chance.uniform(0, photo.height - height)
    return photo.crop((left, top, left + width, top + height))


def _close_up(photo: Image.Image, chance: random.Random) -> Image.Image:
    middle = photo.crop([side * at for at in (0.15, 0.85) for side in photo.size])
    return _window(middle, chance.uniform(0.2, 0.42), chance)


def _through_opening(cabin: Image.Image, car: Path, chance: random.Random) -> Image.Image:
    """A cabin framed by bodywork, as through an open door or boot."""
    frame = decode(car.read_bytes()).image.resize((320, 240))
    size = round(320 * chance.uniform(0.55, 0.8)), round(240 * chance.uniform(0.65, 0.9))
    opening = Image.new("L", size)
    ImageDraw.Draw(opening).rounded_rectangle((0, 0, *size), 40, 255)
    frame.paste(cabin.resize(size), ((320 - size[0]) // 2, (240 - size[1]) // 3), opening)
    return frame


def _retouch(photo: Image.Image, chance: random.Random) -> Image.Image:
    photo = ImageOps.contain(photo, (320, 320))
    if chance.random() < 0.5:
        photo = ImageOps.mirror(photo)
    photo = ImageEnhance.Brightness(photo).enhance(chance.uniform(0.65, 1.3))
    photo = ImageEnhance.Color(photo).enhance(chance.uniform(0.5, 1.3))
    if chance.random() < 0.15:
        photo = photo.filter(ImageFilter.GaussianBlur(chance.uniform(0.5, 1.5)))
    if chance.random() < 0.25:  # a dealer's banner
        band = photo.height * chance.uniform(0.08, 0.18)
        top = chance.choice((0, photo.height - band))
        pen = ImageDraw.Draw(photo)
        pen.rectangle((0, top, photo.width, top + band), _color(chance))
        text = chance.choice(CARD_TEXTS).replace("\n", " ")
        pen.text((8, top), text, _color(chance), ImageFont.load_default(max(band * 0.7, 6)))
    elif chance.random() < 0.1:  # bars that fit the photo to the site's frame
        bars = chance.choice(("white", "black"))
        photo = ImageOps.pad(photo, (320, chance.choice((180, 240))), color=bars)
    return photo


def _color(chance: random.Random) -> tuple[int, int, int]:
    if chance.random() < 0.6:
        return (chance.choice((20, 70, 130, 200, 230, 255)),) * 3
    return chance.randrange(256), chance.randrange(256), chance.randrange(256)


def _card(chance: random.Random) -> Image.Image:
    """A placeholder: words on a plain ground, half of them under the outline of a car."""
    ground = _color(chance)
    ink = tuple((value + chance.randrange(60, 190)) % 256 for value in ground[:1]) * 3
    card = Image.new("RGB", (320, 240), ground)
    pen = ImageDraw.Draw(card)
    middle = 120
    if chance.random() < 0.5:
        middle = 190
        outline = (
            (40, 125),
            (44, 95),
            (95, 85),
            (125, 50),
            (205, 50),
            (240, 85),
            (280, 95),
            (282, 125),
        )
        pen.polygon(
            [(x + chance.uniform(-9, 9), y + chance.uniform(-6, 6)) for x, y in outline], ink
        )
        if chance.random() < 0.5:
            pen.polygon([(108, 85), (132, 60), (200, 60), (224, 85)], ground)
        for x in (95, 228):
            pen.circle((x, 125), chance.uniform(17, 24), ink, ground, 4)
    font = ImageFont.load_default(chance.randrange(16, 38))
    pen.text((160, middle), chance.choice(CARD_TEXTS), ink, font, "mm", align="center")
    return card


def _drawing(photo: Image.Image, chance: random.Random) -> Image.Image:
    """A car in two flat inks or in outlines."""
    grey = ImageOps.equalize(photo.convert("L").filter(ImageFilter.MedianFilter(5)))
    if chance.random() < 0.4:
        grey = grey.filter(ImageFilter.CONTOUR).point(lambda value: 255 * (value > 200))
    else:
        grey = grey.point(lambda value: 255 * (value > 110)).filter(ImageFilter.ModeFilter(5))
    dark = tuple(chance.randrange(90) for _ in range(3))
    light = tuple(chance.randrange(215, 256) for _ in range(3))
    return ImageOps.expand(ImageOps.colorize(grey, dark, light), chance.randrange(50), light)
