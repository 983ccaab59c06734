"""Pictures for the demo: four body shapes from outside, their cabins, and their wheels."""

import random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageOps

SIZE = (640, 480)
PAINTS = {
    "red": (190, 35, 40),
    "blue": (35, 75, 170),
    "white": (236, 236, 232),
    "green": (40, 120, 70),
    "yellow": (235, 195, 40),
    "black": (35, 35, 40),
}

Color = tuple[int, int, int]
Points = list[tuple[float, float]]


class Body(NamedTuple):
    """Seen from the side, nose left. x runs 0 to 100 along the car, y up from the road."""

    outline: Points
    windows: list[Points]
    wheel: float


# fmt: off
BODIES = {
    "hatchback": Body(
        [(8, 6), (8, 17), (28, 22), (42, 35), (80, 35), (90, 22), (91, 6)],
        [[(33, 22), (44, 32), (59, 32), (59, 22)], [(62, 22), (62, 32), (78, 32), (84, 22)]], 7.5),
    "pickup": Body(
        [(0, 9), (0, 25), (24, 27), (32, 41), (58, 41), (58, 26), (100, 26), (100, 9)],
        [[(29, 28), (35, 38), (54, 38), (54, 28)]], 9.5),
    "van": Body(
        [(2, 6), (2, 21), (12, 27), (23, 50), (98, 50), (98, 6)],
        [[(17, 29), (25, 45), (37, 45), (37, 29)]], 7.5),
    "coupe": Body(
        [(0, 4), (1, 11), (32, 17), (47, 25), (64, 25), (97, 16), (100, 19), (100, 4)],
        [[(38, 17), (48, 23), (63, 23), (76, 18)]], 7),
}
# fmt: on


def draw_exterior(body: Body, paint: Color, chance: random.Random) -> Image.Image:
    picture = Image.new("RGB", SIZE, _near((165, 200, 235), chance))
    pen = ImageDraw.Draw(picture)
    horizon = chance.randrange(230, 300)
    for _ in range(14):
        left, top = chance.randrange(-40, 620), chance.randrange(40, horizon - 30)
        right = left + chance.randrange(40, 110)
        pen.rectangle((left, top, right, horizon), _near((170, 160, 150), chance))
        for y in range(top + 8, horizon - 12, chance.randrange(20, 34)):
            pen.line((left + 6, y, right - 6, y), _near((90, 100, 115), chance), 5)
    pen.rectangle((0, horizon, *SIZE), _near((120, 120, 122), chance, 10))
    scale = chance.uniform(4.2, 5.6)
    start, road = chance.uniform(20, 620 - 100 * scale), chance.uniform(370, 440)

    def place(points: Points) -> Points:
        return [(start + x * scale, road - y * scale) for x, y in points]

    pen.ellipse(place([(0, 3), (100, -3)]), (70, 70, 72))
    pen.polygon(place(body.outline), paint, (20, 20, 20), 2)
    for window in body.windows:
        pen.polygon(place(window), (70, 100, 125), (20, 20, 20), 2)
    nose, lamp = body.outline[1]
    pen.ellipse(place([(nose, lamp), (nose + 6, lamp - 3)]), (255, 245, 190))
    for centre in place([(22, body.wheel), (78, body.wheel)]):
        _wheel(pen, centre, body.wheel * scale, 5, chance)
    return ImageOps.mirror(picture) if chance.random() < 0.5 else picture


def draw_interior(chance: random.Random) -> Image.Image:
    picture = Image.new("RGB", SIZE, _near((55, 52, 50), chance))
    pen = ImageDraw.Draw(picture)
    dash, x = chance.randrange(130, 200), chance.randrange(140, 500)
    pen.polygon([(70, 15), (570, 15), (630, dash), (10, dash)], _near((175, 205, 230), chance))
    for _ in range(24):
        left, top = chance.randrange(20, 590), chance.randrange(dash + 15, 400)
        button = left, top, left + chance.randrange(16, 60), top + chance.randrange(10, 26)
        pen.rounded_rectangle(button, 4, _near((130, 130, 135), chance, 50))
    for offset in (-45, 45):
        pen.circle((x + offset, dash + 55), 36, (225, 225, 215), (10, 10, 10), 4)
    radius, y = chance.randrange(95, 135), dash + chance.randrange(110, 160)
    pen.circle((x, y), radius, None, (12, 12, 12), 22)
    pen.line([(x - radius, y), (x + radius, y), (x, y), (x, y + radius)], (18, 18, 18), 26)
    return picture


def draw_detail(paint: Color, chance: random.Random) -> Image.Image:
    picture = Image.new("RGB", SIZE, paint)
    pen = ImageDraw.Draw(picture)
    centre = chance.uniform(240, 400), chance.uniform(210, 280)
    radius = chance.uniform(150, 220)
    pen.rectangle((0, centre[1] + radius * 0.5, *SIZE), _near((120, 120, 122), chance, 10))
    _wheel(pen, centre, radius, chance.randrange(5, 12), chance)
    return picture


def _wheel(
    pen: ImageDraw.ImageDraw,
    centre: tuple[float, float],
    radius: float,
    spokes: int,
    chance: random.Random,
) -> None:
    pen.circle(centre, radius, (22, 22, 22))
    pen.circle(centre, radius * 0.66, (200, 202, 205))
    x, y, hole, turn = *centre, radius * 0.58, chance.uniform(0, 360)
    for spoke in range(spokes):
        start = turn + spoke * 360 / spokes
        pen.pieslice((x - hole, y - hole, x + hole, y + hole), start, start + 200 / spokes, "#333")
    pen.circle(centre, radius * 0.2, (170, 172, 175))


def _near(color: Color, chance: random.Random, spread: int = 25) -> Color:
    red, green, blue = (value + chance.randint(-spread, spread) for value in color)
    return red, green, blue
