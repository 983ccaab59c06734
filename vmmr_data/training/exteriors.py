"""Tells `predict` that a photo shows no vehicle from outside, by `clean`'s own classifier."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vmmr_data.core.executor import map_photos
from vmmr_data.curation.cleaning.backbones import GLANCE, HEADS, load_backbone
from vmmr_data.curation.cleaning.views import judge_views, load_heads
from vmmr_data.training.framing import Pixels, read_photo

_SAMPLE, _USUALLY = 40, 0.8


class ViewCheck:
    """Safe to share between threads."""

    def __init__(self) -> None:
        name = GLANCE.backbone
        self._backbone = load_backbone(name, "cpu")
        self._heads = load_heads(HEADS / f"{name}.safetensors", name)

    def view(self, pixels: Pixels) -> str:
        [(view, _)] = judge_views(
            self._heads,
            1,
            lambda look, _: self._backbone.features(look, pixels)[None].astype(np.float32),
        )
        return view


def are_exteriors(files: Sequence[Path], workers: int | None) -> bool:
    """Not so for a model of dashboards or drawings, whose own kind of photo must not be refused."""
    check, sample = ViewCheck(), files[:: -(-len(files) // _SAMPLE)]

    def passes(file: Path) -> bool:
        return check.view(np.asarray(read_photo(file, GLANCE.decode_size).image)) == "exterior"

    return sum(map_photos(passes, sample, "Looking", 0, workers)) >= _USUALLY * len(sample)
