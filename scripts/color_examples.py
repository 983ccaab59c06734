"""Training pictures for the color head: real cars, their colors as SigLIP reads them, and spoilt
copies. `colors/test`, the dealer `lot-b` and Stanford's test photos are never used.
"""

import colorsys
import csv
import json
import random
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import softmax

from vmmr_data.core.boxes import WHOLE, in_pixels, with_margin
from vmmr_data.core.images import open_photo
from vmmr_data.core.names import COLORS
from vmmr_data.core.workspace import Workspace
from vmmr_data.curation.cropping.locator import DECODE_SIZE, Locator
from vmmr_data.curation.cropping.options import CropOptions
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.recipes import SIGLIP

# The folders of the 9-color set that stand for several of the 15 colors.
FOLDERS = {
    "silver": ("silver", "grey"),
    "brown": ("brown", "beige", "tan"),
    "yellow": ("yellow", "gold", "orange"),
    "pink": ("pink", "purple"),
}
PROMPTS = ("a {} car.", "a photo of a {} car.", "a car with {} paint.", "a {} colored vehicle.")
SHARPNESS = 200
# Taken off the cosines; set by looking at sheets of Stanford's training photos. Left alone,
# SigLIP calls many silver cars grey, beige or tan, and next to nothing gold.
LEANINGS = {
    **{"silver": -0.008, "black": -0.003, "red": -0.003, "gold": -0.008},
    **{"beige": 0.005, "tan": 0.005, "brown": 0.002},
}
# The photos hold a dozen purple cars and twenty gold ones, so others are repainted, and SigLIP
# names the result: how many, from which colors, to which hue, saturation and brightness.
REPAINTS = (
    (300, ("red", "blue"), (262, 305), (0.55, 1), (0.65, 1)),
    (200, ("yellow", "orange"), (38, 48), (0.5, 0.8), (0.7, 0.9)),
    (160, ("yellow", "orange"), (30, 45), (0.18, 0.45), (0.75, 0.95)),
    (100, ("red", "blue"), (15, 32), (0.4, 0.8), (0.5, 0.75)),
    (100, ("red", "blue"), (85, 160), (0.4, 1), (0.45, 1)),
)
# SigLIP calls much dark or muted paint black or grey, so red cars are given such paints, whose
# names are known. Black and grey are among them, or the repainting itself would give a color away.
DARK_PAINTS = (
    (250, "blue", (208, 235), (0.45, 0.85), (0.16, 0.45)),
    (120, "blue", (200, 225), (0.25, 0.45), (0.38, 0.7)),
    (220, "brown", (15, 35), (0.3, 0.65), (0.18, 0.45)),
    (140, "green", (100, 170), (0.3, 0.8), (0.16, 0.4)),
    (100, "red", (342, 360), (0.6, 0.9), (0.22, 0.45)),
    (70, "purple", (270, 310), (0.35, 0.7), (0.2, 0.4)),
    (250, "black", (190, 250), (0, 0.2), (0.02, 0.12)),
    (200, "grey", (180, 250), (0, 0.12), (0.25, 0.5)),
)
HUES = {"red": 356, "orange": 22, "yellow": 50, "blue": 215}
WORDS = {
    "grey": ("grey", "dark grey", "charcoal gray"),
    "blue": ("blue", "dark blue", "light blue"),
    "red": ("red", "dark red", "maroon"),
    "green": ("green", "dark green"),
}


class Example(NamedTuple):
    path: Path
    source: str
    car: str
    allowed: tuple[str, ...] = COLORS  # what its published label leaves open
    box: tuple[float, ...] = WHOLE


def real_examples(data: Path, scratch: Path):
    def rows(folder):
        with (data / folder / "labels.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    examples = [
        Example(data / "dealers" / row["path"], "lot-a", row["listing"])
        for row in rows("dealers")
        if row["path"].startswith("lot-a") and row["view"] == "exterior"
    ]
    examples += [Example(p, "views", "views") for p in sorted(data.glob("views/exterior/*"))]
    examples += [
        Example(
            path,
            "colors",
            f"{path.parent.name}/{path.name}",
            FOLDERS.get(path.parent.name, (path.parent.name,)),
        )
        for path in sorted(data.glob("colors/train/*/*"))
    ]
    cache = scratch / "color-boxes.json"
    if not cache.exists():
        locator = Locator(CropOptions(min_confidence=0))
        pictures = (np.asarray(open_photo(e.path, DECODE_SIZE).image) for e in examples)
        cache.write_text(json.dumps([locator.locate(pixels).box for pixels in pictures]))
    boxes = json.loads(cache.read_text())
    examples = [e._replace(box=tuple(box)) for e, box in zip(examples, boxes, strict=True)]
    return examples + [
        Example(data / "stanford" / row["path"], "stanford", row["path"])
        for row in rows("stanford")
        if row["split"] == "train"
    ]


def teacher_scores(examples, scratch: Path):
    """SigLIP's cosine of each example to each color. It is not asked where the label is exact."""
    from vmmr_data.training.features import cached_features

    asked = [i for i, example in enumerate(examples) if len(example.allowed) > 1]
    files = [shown_file(examples[i], scratch / f"crop-{i}.png") for i in asked]
    features = cached_features(Workspace(scratch), files, SIGLIP, TrainOptions())
    names, vectors = word_vectors(scratch / "color-words.npy")
    cosines = features @ vectors.T
    scores = np.zeros((len(examples), len(COLORS)), np.float32)
    scores[asked] = np.column_stack([cosines[:, names == color].max(1) for color in COLORS])
    return scores


def shown_file(example, crop_file):
    if example.source not in ("lot-a", "views"):
        return example.path
    if not crop_file.exists():
        image = open_photo(example.path, 300).image
        image.crop(with_margin(in_pixels(example.box, image.size), 0.05, image.size)).save(
            crop_file
        )
    return crop_file


def word_vectors(cache):
    pairs = [(color, word) for color in COLORS for word in WORDS.get(color, (color,))]
    if not cache.exists():
        from vmmr_data.training.siglip import encode_texts

        texts = [prompt.format(word) for _, word in pairs for prompt in PROMPTS]
        np.save(cache, encode_texts(texts, SIGLIP, "auto"))
    vectors = np.load(cache).reshape(len(pairs), len(PROMPTS), -1).mean(1)
    return np.array([color for color, _ in pairs]), vectors / np.linalg.norm(vectors, axis=1)[
        :, None
    ]


def teacher_targets(examples, scores):
    """Probabilities, within what each published label allows. One listing has one color."""
    logits = (scores - [LEANINGS.get(color, 0) for color in COLORS]) * SHARPNESS
    cars = np.array([example.car if example.source == "lot-a" else "" for example in examples])
    for car in set(cars) - {""}:
        logits[cars == car] = logits[cars == car].mean(0)
    allowed = [[color in example.allowed for color in COLORS] for example in examples]
    return softmax(np.where(allowed, logits, -np.inf), axis=1).astype(np.float32)


def cars_of(color, examples, targets):
    shares = zip(examples, targets[:, COLORS.index(color)], strict=True)
    return [example for example, share in shares if example.source == "stanford" and share > 0.99]


def repainted_examples(examples, targets, scratch: Path):
    chance, repainted = random.Random(0), []
    for count, colors, *ranges in REPAINTS:
        cars = [(car, color) for color in colors for car in cars_of(color, examples, targets)]
        for example, color in chance.choices(cars, k=count):
            paint = [chance.uniform(*bounds) for bounds in ranges]
            path = scratch / f"repainted-{len(repainted)}.png"
            pixels = np.asarray(open_photo(example.path).image)
            cv2.imwrite(str(path), repaint(pixels, HUES[color], *paint)[..., ::-1])
            repainted.append(Example(path, "repainted", example.car))
    return repainted


def darkened_examples(examples, targets, scratch: Path):
    chance, darkened, cars = random.Random(0), [], cars_of("red", examples, targets)
    for count, color, *ranges in DARK_PAINTS:
        for example in chance.choices(cars, k=count):
            hue, *shade = (chance.uniform(*bounds) for bounds in ranges)
            path = scratch / f"darkened-{len(darkened)}.png"
            pixels = np.asarray(open_photo(example.path).image)
            cv2.imwrite(
                str(path), recoat(pixels, colorsys.hsv_to_rgb(hue / 360, *shade))[..., ::-1]
            )
            darkened.append(Example(path, "darkened", example.car, (color,)))
    return darkened


def repaint(pixels, old_hue, new_hue, saturation, brightness):
    """Change the pixels whose hue is near the old paint's."""
    before = pixels.astype(np.float32) / 255
    hue, vivid, bright = cv2.split(cv2.cvtColor(before, cv2.COLOR_RGB2HSV))
    offset = (hue - old_hue + 180) % 360 - 180
    share = (np.clip(2.5 - abs(offset) / 18, 0, 1) * np.clip(vivid * 6 - 0.5, 0, 1))[..., None]
    after = cv2.merge([(new_hue + offset / 3) % 360, vivid * saturation, bright * brightness])
    mixed = before + (cv2.cvtColor(after, cv2.COLOR_HSV2RGB) - before) * share
    return (mixed * 255).round().clip(0, 255).astype(np.uint8)


def recoat(pixels, paint):
    """Red paint is what red has over green. The rest is reflections, the sky's too, which stay."""
    before = pixels.astype(np.float32) / 255
    red, green, blue = cv2.split(before)
    lit = (red - green).clip(0)
    gloss = cv2.merge([green, green, green + (blue - green - 0.25 * lit).clip(0)])
    lit = lit[..., None] / 0.6
    after = gloss * (1 - 0.35 * lit.clip(0, 1)) + lit * paint
    hue = (cv2.cvtColor(before, cv2.COLOR_RGB2HSV)[..., :1] + 180) % 360 - 180
    share = np.clip((30 - hue) / 14, 0, 1) * np.clip((hue + 120) / 20, 0, 1)
    return ((before + (after - before) * share) * 255).round().clip(0, 255).astype(np.uint8)


def taught_examples(data: Path, scratch: Path):
    """All the examples, and for each the probabilities that the head should give."""
    examples = real_examples(data, scratch)
    targets = teacher_targets(examples, teacher_scores(examples, scratch))
    examples += [
        *repainted_examples(examples, targets, scratch),
        *darkened_examples(examples, targets, scratch),
    ]
    return examples, teacher_targets(examples, teacher_scores(examples, scratch))


def framed(pixels, box, chance: random.Random):
    """The vehicle as a less exact box would cut it."""
    left, top, right, bottom = box
    slack = 0.3 if chance.random() < 0.15 else 0.08
    moves = [chance.uniform(-0.08, slack) * side for side in (right - left, bottom - top) * 2]
    moved = left - moves[0], top - moves[1], right + moves[2], bottom + moves[3]
    left, top, right, bottom = in_pixels(moved, pixels.shape[1::-1])
    return np.ascontiguousarray(pixels[top:bottom, left:right][:, :: chance.choice((1, -1))])


def relit(pixels, chance: random.Random, strength=1.0):
    """Another exposure and white balance."""
    gains = np.exp([chance.gauss(0, 0.022 * strength) for _ in range(3)])
    levels = (np.arange(256) / 255) ** np.exp(chance.gauss(0, 0.1 * strength))
    table = levels[:, None] * gains * chance.uniform(0.9, 1.1) * 255
    return cv2.LUT(pixels, table.clip(0, 255).astype(np.uint8)[:, None])


def from_afar(pixels, chance: random.Random):
    """As a traffic camera sees it: small, dim, washed out, tinted, noisy and compressed."""
    width = round(20 * 5 ** chance.random())
    size = width, round(width * chance.uniform(0.55, 1))
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    small = cv2.GaussianBlur(small, (0, 0), chance.uniform(0.3, 0.9))
    grey = small.mean(2, keepdims=True)
    small = grey + (small - grey) * chance.uniform(0.6, 1.1)
    haze = chance.uniform(0, 0.25)
    small = (small * (1 - haze) + 150 * haze) * chance.uniform(0.5, 1.1)
    noise = np.random.default_rng(chance.getrandbits(32)).normal(
        0, chance.uniform(0, 4), grey.shape
    )
    small = relit((small + noise).clip(0, 255).astype(np.uint8), chance, strength=1.8)
    quality = [cv2.IMWRITE_JPEG_QUALITY, chance.randint(35, 90)]
    return cv2.imdecode(cv2.imencode(".jpg", small[..., ::-1], quality)[1], cv2.IMREAD_COLOR_RGB)
