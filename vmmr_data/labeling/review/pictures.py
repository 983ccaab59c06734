"""A catalogued photo as a JPEG, made on request.

Original bytes never reach the browser, and no thumbnail is stored for `forget` to miss.
"""

import io
import json
import math
from typing import NamedTuple

from vmmr_data.core.boxes import Box, with_margin, within
from vmmr_data.core.images import UnreadableImage, open_photo
from vmmr_data.core.tree import raw_path
from vmmr_data.core.workspace import Workspace

_MARGIN = 0.06
_CARD_SHAPE = 0.75  # height over width


class Size(NamedTuple):
    decoded: int  # the shorter side is decoded no smaller than this
    longest: int
    cropped: bool = False


SIZES = {
    "small": Size(200, 640),
    "vehicle": Size(280, 640, cropped=True),
    "large": Size(1500, 4096),
}


def picture(workspace: Workspace, photo_id: str, size: Size) -> bytes | None:
    """None where there is no such photo, or its file is missing or unreadable."""
    with workspace.catalog() as catalog:
        query = "SELECT path, box, make, model, year FROM photos WHERE id = ?"
        photo = catalog.execute(query, [photo_id]).fetchone()
    if photo is None:
        return None
    file = workspace.root / photo["path"]
    if not file.exists():  # a relabelled photo moves a moment before its row says so
        file = workspace.root / raw_path(dict(photo), file.name)
    try:
        image, width, _ = open_photo(file, size.decoded)
    except (UnreadableImage, OSError):
        return None
    if size.cropped and photo["box"]:
        box = within([at * image.width / width for at in json.loads(photo["box"])], image.size)
        image = image.crop(_card_shaped(with_margin(box, _MARGIN, image.size), image.size))
    # By a whole factor, which is several times faster; the browser scales it anyway.
    image = image.reduce(math.ceil(max(image.size) / size.longest))
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=85, comment="")
    return jpeg.getvalue()


def _card_shaped(box: Box, size: tuple[int, int]) -> Box:
    """Taller where the photo allows, since a car from the side would leave its card half empty."""
    left, top, right, bottom = box
    more = max((right - left) * _CARD_SHAPE - (bottom - top), 0) / 2
    return within((left, top - more, right, bottom + more), size)
