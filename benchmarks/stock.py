"""A dealer's stock of any size, made of photos that no stage's speed was tuned to.

A listing has four of Stanford's photos of one class, each set in a wider frame at a dealer's
size, and one marketplace interior. Half are progressive JPEG. A class has up to 12 listings.
"""

import random
from collections import defaultdict

import cv2
import numpy as np
from harness import DATA, write_csv
from PIL import Image
from train_data import class_of, stanford_rows

from vmmr_data.core.executor import batched, map_photos

EXTERIORS = 4
LISTINGS_A_CLASS = 12
FRAME = (800, 600)


def framed(file, chance):
    width, height = chance.randrange(520, 720), chance.randrange(300, 420)
    left, top = chance.randrange(FRAME[0] - width), chance.randrange(60, FRAME[1] - height)
    car = np.asarray(Image.open(file).convert("RGB").resize((width, height)))
    edges = top, FRAME[1] - top - height, left, FRAME[0] - left - width
    scene = cv2.blur(cv2.copyMakeBorder(car, *edges, cv2.BORDER_REPLICATE), (41, 41))
    scene[top : top + height, left : left + width] = car
    return scene


def write_photo(job):
    source, target, is_exterior = job
    chance = random.Random(target.name)
    if is_exterior:
        pixels = framed(source, chance)
    else:
        pixels = np.asarray(Image.open(source).convert("RGB").resize(FRAME))
    grain = np.random.default_rng(chance.getrandbits(32)).integers(
        0, 6, (*FRAME[::-1], 1), np.uint8
    )
    image = Image.fromarray(cv2.add(pixels, grain.repeat(3, axis=2)))
    image.save(target, quality=85, progressive=chance.random() < 0.5)


def write_stock(folder, photos):
    """Returns its table. The photos are in `photos/` beside it. It is made on first use."""
    if (table := folder / "stock.csv").exists():
        return table
    by_class = defaultdict(list)
    for row in stanford_rows():
        by_class[class_of(row)].append(row["path"])
    chance, listings = random.Random(11), photos // (EXTERIORS + 1)
    cars = [
        (name, files)
        for name in chance.sample(sorted(by_class), len(by_class))
        for files in list(batched(by_class[name], EXTERIORS))[:-1][:LISTINGS_A_CLASS]
    ][:listings]
    interiors, rows, jobs = sorted((DATA / "views" / "interior").iterdir()), [], []
    for car, ((make, model, year), files) in enumerate(cars):
        for number, file in enumerate([*files, interiors[car % len(interiors)]]):
            path = f"photos/{car}-{number}.jpg"
            jobs.append((file, folder / path, number < EXTERIORS))
            labels = {"title": f"{year} {make} {model}", "make": make, "model": model, "year": year}
            rows.append({"path": path, "listing": f"car{car}", **labels})
    (folder / "photos").mkdir(parents=True, exist_ok=True)
    list(map_photos(write_photo, jobs, "Preparing", len(jobs)))
    write_csv(table, rows)
    return table
