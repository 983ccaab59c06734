"""`balance --preview`: one sheet of every filter on the user's own photos."""

import io
import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from vmmr_data.augment.filter_ranges import draw_step
from vmmr_data.augment.filters import apply_steps
from vmmr_data.augment.framing import frame_photos, load_framed, place_boxes
from vmmr_data.augment.options import BalanceOptions
from vmmr_data.augment.selection import kept_photos
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import digest, write_atomic
from vmmr_data.core.images import KnownFile
from vmmr_data.core.progress import counted
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.stage import clean_as_before

_PHOTOS = 3
_COLUMNS = 6
_CELL = (400, 280)


@dataclass(frozen=True)
class PreviewSummary:
    path: Path
    filters: list[str]
    photos: list[str]

    def __str__(self) -> str:
        drawn = f"{counted(len(self.filters), 'filter')} on {counted(len(self.photos), 'photo')}"
        return f"Drew {drawn}: {self.path}"


def preview_filters(workspace: PathLike, options: BalanceOptions | None = None) -> PreviewSummary:
    """Write `preview.jpg` in the workspace. Another seed shows other photos."""
    workspace = Workspace(workspace)
    options = options or workspace.options(BalanceOptions)
    clean_as_before(workspace)
    with workspace.catalog() as catalog:
        photos = sorted(kept_photos(catalog), key=lambda p: digest(options.seed, p.sha256))[
            :_PHOTOS
        ]
        if not photos:
            raise VmmrError("no photo was kept; `vmmr-data status` shows why")
        place_boxes(workspace, photos, options)
        frames = frame_photos(workspace, catalog, photos, options)
    filters = list(dict.fromkeys(options.usable_filters))
    rows = len(filters) // _COLUMNS + 1
    sheet = Image.new("RGB", (_COLUMNS * _CELL[0], len(photos) * rows * _CELL[1]), "white")
    pen, chance = ImageDraw.Draw(sheet), random.Random(options.seed)
    for number, photo in enumerate(photos):
        frame = frames[photo.id]
        pixels = load_framed(KnownFile(workspace.root / photo.path, photo.sha256), frame)
        for cell, name in enumerate([None, *filters]):
            if name == "background" and not frame.shows_background:
                continue
            result = apply_steps([draw_step(name, chance)] if name else [], pixels, frame.box)
            x, y = cell % _COLUMNS * _CELL[0], (number * rows + cell // _COLUMNS) * _CELL[1]
            picture = ImageOps.contain(Image.fromarray(result), (_CELL[0] - 6, _CELL[1] - 26))
            sheet.paste(picture, (x, y + 22))
            pen.text((x + 2, y + 2), name or "original", "black", font_size=16)
    encoded = io.BytesIO()
    sheet.save(encoded, "JPEG", quality=92)
    write_atomic(workspace.preview, encoded.getvalue())
    return PreviewSummary(workspace.preview, filters, [photo.id for photo in photos])
