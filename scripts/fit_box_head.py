"""Rebuilds `vmmr_data/curation/cropping/boxes.onnx`.

    python scripts/fit_box_head.py DATA SCRATCH

SCRATCH keeps DETR's boxes, and gets a head fitted without each dealer for `benchmarks/crop.py`.
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from box_examples import reframed, teacher_boxes
from torch import nn
from torch.nn import functional
from view_examples import real_examples

from vmmr_data.core.executor import map_photos
from vmmr_data.core.images import open_photo
from vmmr_data.curation.cleaning.backbones import MAPS, load_backbone
from vmmr_data.curation.cropping.locator import DECODE_SIZE, HEAD, INPUT_SIZE, feature_maps

FRAMINGS = {"lot-a": 14, "lot-b": 14, "views": 10, "stanford": 3}
WIDTH, EPOCHS, BATCH = 48, 14, 64
GOOD_OVERLAP = 0.82


class BoxHead(nn.Module):
    """Each cell of the map votes for a box. How the votes scatter tells how far to trust them."""

    def __init__(self):
        super().__init__()
        columns, rows = (side // 16 for side in INPUT_SIZE)
        axes = ((torch.arange(cells) + 0.5) / cells for cells in (columns, rows))
        self.register_buffer("places", torch.stack(torch.meshgrid(*axes, indexing="xy"))[None])
        self.fine, self.coarse = (self.layer(channels, 1) for channels in (256, 512))
        self.place = nn.Conv2d(2, WIDTH, 1)
        self.context = nn.Conv2d(WIDTH, WIDTH, 1)
        self.blocks = nn.ModuleList(self.layer(WIDTH, 3, dilation) for dilation in (1, 2, 3, 1))
        self.votes = nn.Conv2d(WIDTH, 5, 1)
        self.judge = nn.Sequential(nn.Linear(WIDTH + 7, 32), nn.ReLU(), nn.Linear(32, 1))

    @staticmethod
    def layer(channels, size, dilation=1):
        convolution = nn.Conv2d(channels, WIDTH, size, 1, dilation * (size // 2), dilation)
        return nn.Sequential(convolution, nn.BatchNorm2d(WIDTH), nn.Dropout2d(0.05))

    def parts(self, layer3, layer4):
        coarse = functional.interpolate(self.coarse(layer4.sqrt()), scale_factor=2, mode="bilinear")
        x = (self.fine(layer3.sqrt()) + coarse + self.place(self.places * 4 - 2)).relu()
        x = x + self.context(x.mean((2, 3), keepdim=True))
        for block in self.blocks:
            x = (x + block(x)).relu()
        output, places = self.votes(x).flatten(2), self.places.flatten(2)
        inside, reach = output[:, 0], output[:, 1:].sigmoid()
        votes = torch.cat([places - reach[:, :2], places + reach[:, 2:]], 1)
        weights = inside.sigmoid() ** 3 + 1e-6
        weights = (weights / weights.sum(1, keepdim=True))[:, None]
        box = (votes * weights).sum(2)
        extent = (box[:, 2:] - box[:, :2]).clamp(min=0.02)
        scatter = ((votes - box[..., None]).abs() * weights).sum(2) / extent.repeat(1, 2)
        signs = [(x.flatten(2) * weights).sum(2), scatter * 20, extent, inside.amax(1, True) / 4]
        return box, self.judge(torch.cat(signs, 1).detach())[:, 0], inside, votes

    def forward(self, layer3, layer4):
        box, trust = self.parts(layer3, layer4)[:2]
        return box.clamp(0, 1), trust.sigmoid()


def overlap(a, b):
    """Intersection over union, with the four edges on axis 1."""
    shared = (torch.minimum(a[:, 2:], b[:, 2:]) - torch.maximum(a[:, :2], b[:, :2])).clamp(min=0)
    areas = [(box[:, 2:] - box[:, :2]).prod(1) for box in (a, b)]
    return shared.prod(1) / (sum(areas) - shared.prod(1) + 1e-6)


def loss(head, maps, truth):
    """A photo with no vehicle has an empty box, and teaches only distrust."""
    box, trust, inside, votes = head.parts(*maps)
    places, edges = head.places.flatten(2), truth[..., None]
    covered = ((places > edges[:, :2]) & (places < edges[:, 2:])).all(1).float()
    overlaps, is_boxed = overlap(box, truth), truth[:, 2] > 0
    missed = ((1 - overlap(votes, edges)) * covered).sum(1) / covered.sum(1).clamp(min=1)
    return (
        functional.binary_cross_entropy_with_logits(inside, covered)
        + 2 * ((missed + 1 - overlaps) * is_boxed).mean()
        + functional.binary_cross_entropy_with_logits(trust, (overlaps > GOOD_OVERLAP).float())
    )


def fit(maps, boxes, rows, path):
    torch.manual_seed(0)
    head, steps = BoxHead().to(memory_format=torch.channels_last), len(rows) // BATCH
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, EPOCHS * steps, pct_start=0.1)
    for _ in range(EPOCHS):
        for batch in rows[torch.randperm(len(rows))][: steps * BATCH].view(steps, BATCH):
            optimizer.zero_grad()
            loss(head, [layer[batch].float() for layer in maps], boxes[batch]).backward()
            optimizer.step()
            schedule.step()
    sample = tuple(layer[:1].float() for layer in maps)
    torch.onnx.export(head.eval(), sample, path, input_names=MAPS, opset_version=17, dynamo=False)


def main(data, scratch):
    scratch = Path(scratch)
    scratch.mkdir(exist_ok=True)
    examples = real_examples(Path(data).resolve())
    examples = [e for i, e in enumerate(examples) if e.source != "stanford" or i % 2]
    backbone = load_backbone("resnet18", "cpu")

    def rows_of(job):
        example, box = job
        chance = random.Random(f"{example.path.parent.name}/{example.path.name}")
        pixels = np.asarray(open_photo(example.path, DECODE_SIZE).image)
        pictures = [(pixels, box or (0, 0, 0, 0))]
        pictures += [reframed(pixels, box, chance) for _ in range(FRAMINGS[example.source]) if box]
        return [
            (
                [m[0].astype(np.float16) for m in feature_maps(backbone, p).values()],
                b,
                example.source,
            )
            for p, b in pictures
        ]

    jobs = zip(examples, teacher_boxes(examples, scratch / "boxes.json"), strict=True)
    rows = [row for rows in map_photos(rows_of, jobs, "Features", len(examples)) for row in rows]
    layers, boxes, sources = zip(*rows, strict=True)
    maps = [torch.from_numpy(np.stack(layer)) for layer in zip(*layers, strict=True)]
    maps = [layer.contiguous(memory_format=torch.channels_last) for layer in maps]
    boxes = torch.tensor(np.array(boxes), dtype=torch.float32)
    for left_out in ("lot-a", "lot-b", None):
        chosen = torch.tensor([i for i, source in enumerate(sources) if source != left_out])
        fit(maps, boxes, chosen, scratch / f"without-{left_out}.onnx" if left_out else HEAD)


if __name__ == "__main__":
    main(*sys.argv[1:])
