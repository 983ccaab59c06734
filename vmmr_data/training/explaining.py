"""The `explain` stage."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vmmr_data.core.boxes import Box, with_margin, within
from vmmr_data.core.executor import map_photos
from vmmr_data.core.files import digest, slug, write_atomic
from vmmr_data.core.images import UnreadableImage
from vmmr_data.core.pretrained import choose_device
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.training.finding import Finder, named_photos
from vmmr_data.training.framing import Pixels, read_photo
from vmmr_data.training.heads import Floats
from vmmr_data.training.heatmaps import heatmaps
from vmmr_data.training.options import TrainOptions
from vmmr_data.training.recognizer import Recognizer

_LONGER_SIDE = 1024


@dataclass(frozen=True)
class Explanation:
    """Of the likeliest class, however unsure the model is."""

    path: str
    make: str | None = None
    model: str | None = None
    year: int | None = None
    generation: str | None = None
    color: str | None = None
    confidence: float = 0.0
    pictures: dict[str, str] = field(default_factory=dict)  # the file of each method
    error: str | None = None


def explain(
    workspace: PathLike,
    name: str,
    paths: PathLike | Sequence[PathLike],
    options: TrainOptions | None = None,
    crop: bool = True,
    *,
    out: PathLike | None = None,
) -> Iterator[Explanation]:
    """Lay heat maps over each photo, and write them to `out` or `explanations/<name>`.

    Nothing is written until the result is iterated.
    """
    workspace = Workspace(workspace)
    options = options or workspace.options(TrainOptions)
    recognizer = Recognizer(workspace.model(name), options.device)
    model, photos = recognizer.model, named_photos(workspace, paths)
    folder = workspace.explanations / name if out is None else Path(out).expanduser()
    finder = Finder(workspace, model, crop, check_views=False)
    module = recognizer.module().to(choose_device(options.device))
    classes = list(model.classes.values())

    def explain_one(given: str) -> Explanation:
        file = Path(given).expanduser()
        try:
            [(image, box, _)] = finder.main(file)
            photo = read_photo(file, _LONGER_SIDE)
        except UnreadableImage as error:
            return Explanation(given, error=str(error))
        assert image
        probabilities, grids = heatmaps(module, recognizer.prepare(image))
        seen = with_margin(box, model.crop_margin or 0, photo[1:]) if box else (0, 0, *photo[1:])
        photo.image.thumbnail((_LONGER_SIDE, _LONGER_SIDE))
        region = within([at * photo.image.width / photo.width for at in seen], photo.image.size)
        stem = f"{slug(file.stem)}-{digest(file.resolve())[:6]}"
        pictures = {method: folder / f"{stem}-{method}.jpg" for method in grids}
        for method, grid in grids.items():
            _save(pictures[method], laid_over(np.asarray(photo.image), grid, region))
        return Explanation(
            given,
            **classes[probabilities.argmax()],
            confidence=round(float(probabilities.max()), 4),
            pictures={method: str(path) for method, path in pictures.items()},
        )

    # One at a time: the hooks belong to the one network, and PyTorch uses all cores.
    return map_photos(explain_one, photos, "Explaining", len(photos), workers=1)


def laid_over(photo: Pixels, grid: Floats, region: Box) -> Pixels:
    """In grey under the colors of the map, and darker outside what the model saw."""
    left, top, right, bottom = region
    heat = cv2.resize(grid, (right - left, bottom - top), interpolation=cv2.INTER_LINEAR)
    colors = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1]
    picture = np.repeat(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)[..., None] * 0.45, 3, axis=2)
    cover, inside = 0.8 * np.sqrt(heat)[..., None], picture[top:bottom, left:right]
    inside[:] = (1 - cover) * inside * 1.9 + cover * colors
    return picture.astype(np.uint8)


def _save(path: Path, pixels: Pixels) -> None:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=90)
    write_atomic(path, buffer.getvalue())
