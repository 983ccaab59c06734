"""Rebuilds the fitted arrays in `vmmr_data/curation/cleaning/heads`.

    python scripts/fit_heads.py DATA [resnet18|resnet50]

It also prints how the view filter scores on each source when that source is left out of fitting.
"""

import random
import sys
from pathlib import Path

import numpy as np
import scipy.linalg
from copy_examples import altered_copy
from PIL import ImageOps
from safetensors.numpy import save_file
from view_examples import Example, real_examples, variations

from vmmr_data.core.executor import map_photos
from vmmr_data.core.images import open_photo
from vmmr_data.curation.cleaning import backbones, views
from vmmr_data.curation.cleaning.backbones import GLANCE, LOOKS, Backbone, open_session
from vmmr_data.curation.cleaning.measuring import look_at_file
from vmmr_data.curation.cleaning.resnet_graph import build_graph

SVM_COST = 0.0003
FINGERPRINT_SIZE = 128
COPIES_PER_PHOTO = 5


def calibrate(weights, examples):
    """The range of each activation, for int8."""
    session = open_session(build_graph(weights, None, expose_activations=True), [])
    names = [output.name for output in session.get_outputs()][1:]
    extremes = []
    for example in examples[::20]:
        pixels = backbones.resize_for(GLANCE, np.asarray(open_photo(example.path, 144).image))
        outputs = session.run(names, {"pixels": pixels[None]})
        extremes.append([(output.min(), output.max()) for output in outputs])
    lows, highs = np.array(extremes).T
    bounds = np.column_stack([np.percentile(lows, 5, 1).clip(max=0), np.percentile(highs, 95, 1)])
    return dict(zip(names, bounds.astype(np.float32), strict=True))


def view_table(backbone, looks, examples):
    """Features by look, and each row's view, source and whether it is an unaltered photo."""
    cars = [example.path for example in examples if example.source == "stanford"]

    def rows_of(example):
        unaltered = [look_at_file(look, backbone, example.path) for look in looks]
        rows = [(unaltered, example.view, example.source, True)]
        for image, view in variations(example, cars) if example.source != "stanford-test" else []:
            features = [backbone.features(look, np.asarray(image)) for look in looks]
            rows.append((features, view, example.source, False))
        return rows

    rows = [row for rows in map_photos(rows_of, examples, "Views", len(examples)) for row in rows]
    features, *columns = map(np.array, zip(*rows, strict=True))
    return dict(zip(looks, features.astype(np.float32).swapaxes(0, 1), strict=True)), *columns


def fit_view_heads(features, labels, chosen):
    heads = {}
    for look, table in features.items():
        x = table[chosen]
        blank = views.ViewHead(x.mean(0), x.std(0) + 0.02, np.zeros((x.shape[1] + 1, 2)))
        heads[look] = views.fit_head(blank, x, labels[chosen], SVM_COST)
    return heads


def print_left_out_scores(features, labels, sources, unaltered):
    print(
        "| left out | photos | exterior or not | exteriors lost | others kept | all three views |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for source in ("lot-a", "lot-b", "views", "stanford-test"):
        heads = fit_view_heads(features, labels, ~np.isin(sources, [source, "stanford-test"]))
        test = np.flatnonzero((sources == source) & unaltered)
        judged = views.judge_views(heads, len(test), lambda k, rows, t=test: features[k][t[rows]])
        found = np.array([view for view, _ in judged])
        said, truth = found == "exterior", labels[test] == "exterior"
        print(
            f"| {source} | {len(test):,} | {np.mean(said == truth):.1%} | {sum(truth & ~said)} "
            f"| {sum(said & ~truth)} | {np.mean(found == labels[test]):.1%} |"
        )


def fit_copy_projection(backbone, examples):
    """The directions in which photos differ most from one another and least from their copies.

    One more column estimates, by ridge regression, whether a copy carries an overlay.
    """

    def rows_of(example):
        chance = random.Random(f"{example.path.parent.name}/{example.path.name}")
        photo = ImageOps.contain(open_photo(example.path, 300).image, (480, 480))
        copies = [(open_photo(example.path, GLANCE.decode_size).image, False)]
        copies += [altered_copy(photo, chance) for _ in range(COPIES_PER_PHOTO)]
        return [[*backbone.features(GLANCE, np.asarray(image)), mark] for image, mark in copies]

    table = np.array(list(map_photos(rows_of, examples, "Copies", len(examples))), np.float64)
    mean, spread = table.mean((0, 1))[:-1], table.std((0, 1))[:-1] + 0.02
    x, overlaid = (table[..., :-1] - mean) / spread, table[:, 1:, -1].ravel()
    changes, x = (x[:, 1:] - x[:, :1]).reshape(-1, len(mean)), x.reshape(-1, len(mean))
    within = changes.T @ changes / len(changes) + 0.01 * np.eye(len(mean))
    directions = scipy.linalg.eigh(x.T @ x / len(x), within)[1][:, -FINGERPRINT_SIZE:]
    overlay = np.linalg.solve(within, changes.T @ overlaid / len(changes))
    projection = np.column_stack([directions, overlay]) / spread[:, None]
    return {
        "copies/mean": mean.astype(np.float32),
        "copies/projection": np.ascontiguousarray(projection, np.float16),
    }


def main(data, name="resnet18"):
    data = Path(data)
    examples = real_examples(data)
    weights = backbones.pretrained_weights(name)
    # The dealers stay out of calibration and projection, so that they can score them.
    others = [example for example in examples if not example.source.startswith("lot-")]
    ranges = calibrate(weights, others) if name == GLANCE.backbone else {}
    graph = build_graph(weights, {key: tuple(map(float, pair)) for key, pair in ranges.items()})
    backbone = Backbone(open_session(graph, []), name)
    arrays = {f"range/{key}": bounds for key, bounds in ranges.items()}
    if name == GLANCE.backbone:
        arrays |= fit_copy_projection(backbone, others)
    tight_crops = sorted(data.glob("stanford/test/*"))[:: 1 if name == GLANCE.backbone else 8]
    examples += [Example(path, "stanford-test", "exterior") for path in tight_crops]
    features, labels, sources, unaltered = view_table(backbone, LOOKS[name], examples)
    print_left_out_scores(features, labels, sources, unaltered)
    arrays |= views.head_arrays(fit_view_heads(features, labels, sources != "stanford-test"))
    save_file(arrays, backbones.HEADS / f"{name}.safetensors")


if __name__ == "__main__":
    main(*sys.argv[1:])
