"""The `crop` stage. It stores boxes and changes no file."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from vmmr_data.core.boxes import in_pixels
from vmmr_data.core.decisions import Decision, decide
from vmmr_data.core.engines import spread
from vmmr_data.core.executor import batched
from vmmr_data.core.files import digest
from vmmr_data.core.images import KnownFile, open_photo
from vmmr_data.core.progress import counted, tally
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.stage import clean_as_before
from vmmr_data.curation.cropping.locator import DECODE_SIZE, Locator
from vmmr_data.curation.cropping.options import CropOptions


@dataclass(frozen=True)
class CropSummary:
    photos: int
    located: dict[str, int]  # in this run, by what placed the box

    def __str__(self) -> str:
        news = f"New: {tally(self.located)}." if self.located else "Nothing new."
        return f"Boxes for {counted(self.photos, 'kept photo')}. {news}"


def crop(workspace: PathLike, options: CropOptions | None = None) -> CropSummary:
    """Give each kept photo the box of its main vehicle. A source's own box stands."""
    workspace = Workspace(workspace)
    clean_as_before(workspace)
    return find_boxes(workspace, options or workspace.options(CropOptions))


def find_boxes(
    workspace: Workspace, options: CropOptions, only: Collection[str] | None = None
) -> CropSummary:
    located = Counter[str]()
    with workspace.stage("crop", options) as catalog:
        workspace.remember_flags(catalog, options)
        rules = digest(options.min_confidence, options.detector)
        if catalog.note("crop rules") not in (None, rules):
            placed = catalog.column(
                "SELECT subject FROM decisions WHERE field = 'box' AND author = 'model'"
            )
            for ids in batched(placed, 2000):
                decide(catalog, (Decision("photo", id_, "box", "model", None, "") for id_ in ids))
        catalog.set_note("crop rules", rules)
        due = catalog.execute(
            "SELECT id, path, sha256 FROM photos WHERE status = 'kept' AND box IS NULL"
        )
        if photos := [tuple(photo) for photo in due if only is None or photo["id"] in only]:
            work = partial(_decide_box, Locator(options), workspace.root)
            found = spread(
                workspace, work, photos, "Finding vehicles", len(photos), options.workers
            )
            for decisions in batched(found, 128):
                decide(catalog, decisions)
                located.update(decision.reason for decision in decisions)
        boxes = catalog.value("SELECT COUNT(box) FROM photos WHERE status = 'kept'")
    return CropSummary(boxes, dict(located.most_common()))


def _decide_box(locator: Locator, root: Path, photo: tuple[str, ...]) -> Decision:
    id_, path, sha256 = photo
    image, *size = open_photo(KnownFile(root / path, sha256), DECODE_SIZE)
    box, by, score = locator.locate(np.asarray(image))
    return Decision("photo", id_, "box", "model", json.dumps(in_pixels(box, size)), by, score)
