"""Rebuilds `colors.onnx` and `colors.safetensors` in `vmmr_data/labeling`.

    python scripts/fit_color_head.py DATA SCRATCH

SCRATCH keeps the boxes and SigLIP's features. A tenth of the cars are held out, to calibrate on.
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from color_examples import FOLDERS, framed, from_afar, relit, taught_examples
from safetensors.numpy import save
from torch import nn
from torch.nn import functional

from vmmr_data.core.boxes import WHOLE, in_pixels
from vmmr_data.core.files import digest
from vmmr_data.core.images import open_photo
from vmmr_data.core.names import COLORS
from vmmr_data.labeling.color_reader import LAST_LAYER, PAINT_FINDER
from vmmr_data.labeling.mobilenet import INPUT_SIZE, MAPS, feature_maps

WIDTH, SHADES, FEATURES = 32, 40, 56
MEMBERS, STEPS, BATCH = 3, 3000, 128
EXTRA_COPIES = {"lot-a": 3, "views": 3, "colors": 2}
# How often a picture is drawn. People's labels count for more, invented and blurred paint for less.
SOURCE_WEIGHTS, AFAR_WEIGHT = {"colors": 1.5, "darkened": 0.5}, 0.5
ANCHORS_PER_COLOR = 60
INPUTS = ("patches", *MAPS)


class PaintFinder(nn.Module):
    """MobileNet's maps say where the paint is, and the pixels there say what it is."""

    def __init__(self):
        super().__init__()
        self.maps = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, WIDTH, 1), nn.BatchNorm2d(WIDTH))
            for channels in (40, 112, 160)
        )
        self.place = nn.Parameter(torch.zeros(1, WIDTH, INPUT_SIZE[1] // 8, INPUT_SIZE[0] // 8))
        self.attention = nn.Conv2d(WIDTH, 3, 3, padding=1)
        self.shades = nn.Linear(9, SHADES)
        self.pick = nn.Linear(9, 3)  # a pixel's own color also says whether it is paint
        nn.init.zeros_(self.pick.weight)
        self.mix = nn.Sequential(
            nn.BatchNorm1d(3 * (SHADES + WIDTH)),
            nn.Dropout(0.1),
            nn.Linear(3 * (SHADES + WIDTH), 192),
            nn.SiLU(),
            nn.Dropout(0.1),
            nn.Linear(192, FEATURES),
            nn.SiLU(),
            nn.BatchNorm1d(FEATURES, affine=False),
        )

    def forward(self, patches, *maps):
        fine, middle, coarse = (layer(x) for layer, x in zip(self.maps, maps, strict=True))
        x = functional.interpolate(middle + functional.interpolate(coarse, None, 2), None, 2)
        x = (fine + x + self.place).relu()
        attention = self.attention(x)
        seen = attention.flatten(2).softmax(2) @ x.flatten(2).transpose(1, 2)
        red, green, blue = patches.flatten(2).unbind(1)
        light, warm, lilac = (red + green + blue) / 3, red - blue, red + blue - 2 * green
        chroma = (warm**2 + lilac**2 / 3 + 1e-4).sqrt()
        hues = [axis / (chroma + 0.08) for axis in (warm * 2, lilac)]
        # Against the light, a tint is as large in dark paint as in bright.
        tints = [(light + 0.03).log() + 1, *(axis * 2 / (light + 0.06) for axis in (warm, lilac))]
        pixels = torch.stack([light * 4 - 2, warm * 4, lilac * 3, chroma * 4, *hues, *tints], 2)
        attention = functional.interpolate(attention, None, 2).flatten(2)
        attention = (attention + self.pick(pixels).transpose(1, 2)).softmax(2)
        paint = attention @ self.shades(pixels).relu_()
        return self.mix(torch.cat([paint, seen], 2).flatten(1))


class Ensemble(nn.ModuleList):
    """Finders that were trained apart disagree on what is doubtful. The last output is 1."""

    def forward(self, *inputs):
        vector = torch.cat([finder(*inputs) for finder in self], 1)
        return torch.cat([vector, torch.ones_like(vector[:, :1])], 1)


def pictures(example, copies):
    """The crop itself, then copies: one from afar for each that is only reframed and relit."""
    chance = random.Random(f"{example.path.parent.name}/{example.path.name}")
    pixels = np.asarray(open_photo(example.path, 160).image)
    left, top, right, bottom = in_pixels(example.box, pixels.shape[1::-1])
    yield pixels[top:bottom, left:right]
    for copy in range(copies):
        box = WHOLE if example.source == "colors" and chance.random() < 0.3 else example.box
        yield (relit if copy % 2 else from_afar)(framed(pixels, box, chance), chance)


def encode(examples, targets):
    """Rare colors get more copies. Returns the inputs, and the example of each."""
    sizes = np.bincount(targets.argmax(1), minlength=len(COLORS))[targets.argmax(1)]
    copies = np.clip(2 * np.sqrt(sizes.max() / sizes), 2, 8).astype(int)
    copies += [EXTRA_COPIES.get(example.source, 0) for example in examples]
    owners = np.repeat(np.arange(len(examples)), copies + 1)
    blank = feature_maps(np.zeros((8, 8, 3), np.uint8))
    inputs = [np.empty((len(owners), *blank[name].shape[1:]), np.float16) for name in INPUTS]
    crops = (crop for job in zip(examples, copies, strict=True) for crop in pictures(*job))
    for row, crop in enumerate(crops):
        for array, layer in zip(inputs, feature_maps(crop).values(), strict=True):
            array[row] = layer[0]
    return [torch.from_numpy(array) for array in inputs], owners


def fit(inputs, targets, weights, seed):
    torch.manual_seed(seed)
    finder, layer = PaintFinder(), nn.Linear(FEATURES, len(COLORS))
    optimizer = torch.optim.AdamW([*finder.parameters(), *layer.parameters()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, STEPS, pct_start=0.1)
    for batch in torch.multinomial(weights, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.bfloat16):
            logits = layer(finder(*(x[batch].float() for x in inputs)))
        functional.cross_entropy(logits.float(), targets[batch]).backward()
        optimizer.step()
        schedule.step()
    return finder, layer.weight.detach().T, layer.bias.detach()


@torch.no_grad()
def describe(finder, inputs, rows):
    return torch.cat([finder(*(x[part].float() for x in inputs)) for part in rows.split(512)])


def calibrated(layer, vectors, targets):
    """To the teacher's probabilities: its best guesses alone would hide its own doubt."""
    scales = torch.linspace(0.5, 2.5, 41)
    losses = [functional.cross_entropy(vectors @ layer * scale, targets) for scale in scales]
    return layer * scales[np.argmin(losses)]


def report(name, probabilities, colors):
    """With the 15 colors, and with them folded into the 9 of the published set."""
    folder = {color: name for name, members in FOLDERS.items() for color in members}
    folded = np.array([folder.get(color, color) for color in COLORS])
    confidence, best = (each.numpy() for each in probabilities.max(1))
    sure, right = confidence > 0.6, best == colors.numpy()
    near = folded[best] == folded[colors.numpy()]
    print(
        f"{name}: {len(best)} pictures, {right.mean():.1%} right at a mean confidence of "
        f"{confidence.mean():.1%} ({near.mean():.1%} folded); {sure.mean():.1%} accepted, "
        f"{right[sure].mean():.1%} of them right ({near[sure].mean():.1%} folded)"
    )


def build(examples, targets):
    inputs, owners = encode(examples, targets)
    is_held = np.array([e.source != "views" and is_tenth(e) for e in examples])[owners]
    place = np.arange(len(owners)) - np.searchsorted(owners, owners)
    is_original = place == 0
    drawn = np.array([SOURCE_WEIGHTS.get(example.source, 1) for example in examples])[owners]
    drawn = torch.from_numpy(drawn * np.where(place % 2, AFAR_WEIGHT, 1) * ~is_held)
    targets = torch.from_numpy(targets[owners])
    colors = targets.argmax(1)

    def rows(mask):
        return torch.from_numpy(np.flatnonzero(mask))

    members = [fit(inputs, targets, drawn, seed) for seed in range(MEMBERS)]
    finders, weights, biases = zip(*members, strict=True)
    finder, layer = Ensemble(finders).eval(), torch.cat([*weights, sum(biases)[None]]) / MEMBERS
    held = rows(is_held)
    layer = calibrated(layer, describe(finder, inputs, held), targets[held])
    sources = np.array([example.source for example in examples])[owners]
    parts = {name: is_original & (sources == name) for name in sorted(set(sources) - {"views"})}
    for name, mask in {**parts, "spoilt copies": ~is_original}.items():
        held = rows(is_held & mask)
        report(name, (describe(finder, inputs, held) @ layer).softmax(1), colors[held])

    shuffled = torch.randperm(len(colors))
    chosen = [shuffled[colors[shuffled] == c][:ANCHORS_PER_COLOR] for c in range(len(COLORS))]
    anchors = describe(finder, inputs, torch.cat(chosen)).half()
    LAST_LAYER.write_bytes(save({"layer": layer.contiguous().numpy(), "anchors": anchors.numpy()}))
    sample = tuple(x[:1].float() for x in inputs)
    torch.onnx.export(
        finder, sample, PAINT_FINDER, input_names=INPUTS, opset_version=17, dynamo=False
    )


def is_tenth(example):
    return int(digest(example.car), 16) % 10 == 0


def main(data, scratch):
    scratch = Path(scratch)
    scratch.mkdir(exist_ok=True)
    build(*taught_examples(Path(data).resolve(), scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
