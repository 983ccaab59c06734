"""The `predict` stage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vmmr_data.core.boxes import Box
from vmmr_data.core.executor import batched, map_photos
from vmmr_data.core.images import UnreadableImage
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.training.answers import UNKNOWN, Answerer
from vmmr_data.training.finding import Finder, Sight, named_photos
from vmmr_data.training.framing import Pixels
from vmmr_data.training.options import MIN_CONFIDENCE, TrainOptions
from vmmr_data.training.recognizer import Readings, Recognizer


@dataclass(frozen=True)
class Prediction:
    """A label is None where the model cannot tell it, or was not trained to."""

    path: str
    make: str | None = None
    model: str | None = None
    year: int | None = None
    generation: str | None = None
    color: str | None = None
    confidence: float = 0.0  # of the class labels that are given
    level: str = UNKNOWN  # the finest of them
    reason: str | None = None  # why it says no more
    estimated_year: float | None = None  # from year regression
    box: Box | None = None
    error: str | None = None


def predict(
    workspace: PathLike,
    name: str,
    paths: PathLike | Sequence[PathLike],
    options: TrainOptions | None = None,
    crop: bool = True,
    *,
    all_vehicles: bool = False,
    always_answer: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
) -> Iterator[Prediction]:
    """Name the vehicle in each photo, in order. A folder stands for all photos under it.

    Photos are cropped to their vehicle as the dataset's were, unless `crop` is off. The answer
    backs off from year to model to make to nothing, unless `always_answer` is set.
    """
    require(0 <= min_confidence <= 1, "min_confidence must be between 0 and 1")
    require(crop or not all_vehicles, "--all-vehicles crops to each, so it cannot take --no-crop")
    workspace = Workspace(workspace)
    options = options or workspace.options(TrainOptions)
    recognizer = Recognizer(workspace.model(name), options.device, options.workers)
    photos = named_photos(workspace, paths)
    finder = Finder(workspace, recognizer.model, crop and not all_vehicles, not always_answer)
    find = finder.every if all_vehicles else finder.main
    least = None if always_answer else min_confidence
    return _predictions(recognizer, photos, find, least, options.workers)


def _predictions(
    recognizer: Recognizer,
    photos: list[str],
    find: Callable[[Path], list[Sight]],
    least: float | None,
    workers: int | None,
) -> Iterator[Prediction]:
    def look(photo: str) -> list[tuple[Prediction, Pixels | None]]:
        try:
            sights = find(Path(photo).expanduser())
        except UnreadableImage as error:
            return [(Prediction(photo, error=str(error)), None)]
        return [
            (
                Prediction(photo, reason=why, box=box),
                recognizer.prepare(image) if image else None,
            )
            for image, box, why in sights
        ]

    answerer, size = Answerer(recognizer.model), recognizer.batch_size
    looks = map_photos(look, photos, "Predicting", len(photos), workers)
    for batch in batched((vehicle for photo in looks for vehicle in photo), size):
        images = [image for _, image in batch if image is not None]
        readings = recognizer.read(images).each() if images else iter(())
        for blank, image in batch:
            if image is None:
                yield blank
            else:
                yield _answered(blank, next(readings), answerer, recognizer.model.colors, least)


def _answered(
    blank: Prediction, own: Readings, answerer: Answerer, colors: list[str], least: float | None
) -> Prediction:
    if least is None:
        answer = answerer.best_class(own.probabilities)
    else:
        answer = answerer.careful(own.probabilities, float(own.familiarity), least)
    labels = dict(answer.labels)
    if own.colors is not None and own.colors.max() >= (least or 0):
        labels.setdefault("color", colors[own.colors.argmax()])
    if own.years is not None and answer.level not in (UNKNOWN, "make"):
        labels["estimated_year"] = round(float(own.years), 1)
    confidence = round(answer.confidence, 4)
    return replace(blank, **labels, confidence=confidence, level=answer.level, reason=answer.reason)
