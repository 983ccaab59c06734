"""Generates clips in which Stanford photos cross a street scene, with their true boxes."""

from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
import pyarrow.parquet
from harness import DATA, write_csv
from scipy.io import loadmat

from vmmr_data.core.images import open_photo
from vmmr_data.core.names import Names
from vmmr_data.searching.video.reading import Video
from vmmr_data.searching.video.sources import find_sources

RATE, FRAMES, CARS = 25, 175, 5
MARGIN = 16  # pixels of the original photo
LEAST_VISIBLE = 0.5  # a car that shows less of itself is annotated as `ignore`


class Car(NamedTuple):
    photo: np.ndarray
    aspect: float
    own: np.ndarray  # the car's box within the photo, as shares
    labels: dict
    enters: float  # frames
    takes: float
    leftwards: bool
    widths: tuple[float, float]  # at the start and at the end of its way

    def box(self, frame, size):
        way = (frame - self.enters) / self.takes
        if not 0 <= way <= 1:
            return None
        first, last = self.widths
        width = first * (last / first) ** way
        centre = -first / 2 + way * (size[0] + first / 2 + last / 2)
        centre = size[0] - centre if self.leftwards else centre
        bottom = size[1] * (0.3 + 0.65 * width / 360)  # nearer is larger and lower
        corners = centre - width / 2, bottom - width / self.aspect, centre + width / 2, bottom
        return tuple(map(round, corners))


def make_clips(dataset, split, count, folder):
    """Writes `clip-N.mp4` and `clip-N.csv`. No photo is used twice, and each split has its seed."""
    photos = pyarrow.parquet.read_table(dataset / "manifest.parquet").to_pylist()
    photos = sorted((p for p in photos if p["split"] == split), key=lambda p: p["photo_id"])
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        clip = folder / f"clip-{number}.mp4"
        if not clip.with_suffix(".csv").exists():
            random = np.random.default_rng([number, *split.encode()])
            chosen = photos[number * CARS : (number + 1) * CARS]
            cars = [_car(photo, at, random) for at, photo in enumerate(chosen)]
            write_csv(clip.with_suffix(".csv"), _film(cars, clip, random))
        yield clip


def _car(photo, position, random):
    source = Path(photo["source"])
    vehicle = Names().resolve(make=photo["make"], model=photo["model"])
    return Car(
        np.asarray(open_photo(source).image),
        *_shapes(source.parent.name)[source.stem],
        {"make": vehicle.make, "model": vehicle.model, "year": photo["year"]},
        enters=position * 20 + random.uniform(-10, 10),
        takes=random.uniform(70, 110),
        leftwards=random.random() < 0.5,
        widths=tuple(random.permutation([random.uniform(70, 140), random.uniform(200, 340)])),
    )


@cache
def _shapes(part):
    """The photos were cut with a margin and squashed to squares, which the devkit lets us undo."""
    file = DATA / "stanford" / "devkit" / f"cars_{part}_annos.mat"
    shapes = {}
    for row in loadmat(file, squeeze_me=True)["annotations"].tolist():
        box = np.array(row[:4], float)
        start = (box[:2] - MARGIN).clip(0)
        size = box[2:] + MARGIN - start
        shapes[Path(row[-1]).stem] = size[0] / size[1], (box - np.tile(start, 2)) / np.tile(size, 2)
    return shapes


@cache
def _street():
    """The junction clip's median, which leaves out all but the far and waiting traffic."""
    with closing(Video(*find_sources([DATA / "video" / "ua_detrac.mp4"]))) as video:
        frames = [video.pixels(frame) for frame in video.frames() if frame.number % 12 == 0]
    return np.median(frames, axis=0).astype(np.uint8)


def _film(cars, clip, random):
    street, rows = _street(), []
    size = street.shape[1::-1]
    poles = [(int(random.uniform(0.2, 0.8) * size[0]), width) for width in (14, 36)]
    with av.open(clip, "w") as container:
        stream = container.add_stream("h264", rate=RATE, options={"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = size
        for frame in range(1, FRAMES + 1):
            pixels, owners = street.copy(), np.full(street.shape[:2], -1, np.int8)
            boxes = {at: box for at, car in enumerate(cars) if (box := car.box(frame, size))}
            for at in sorted(boxes, key=lambda at: boxes[at][3]):
                _paste(pixels, owners, at, cars[at].photo, boxes[at])
            for left, width in poles:
                pixels[:, left : left + width], owners[:, left : left + width] = (70, 72, 75), -1
            for at, box in boxes.items():
                own = np.tile(box[:2], 2) + cars[at].own * np.tile(np.subtract(box[2:], box[:2]), 2)
                left, top, right, bottom = map(round, own)
                shown = owners[max(top, 0) : bottom, max(left, 0) : max(right, 0)] == at
                visible = shown.sum() / ((right - left) * (bottom - top))
                rows.append(
                    {"frame": frame, "id": at + 1, "ignore": int(visible < LEAST_VISIBLE)}
                    | {"left": left, "top": top, "right": right, "bottom": bottom}
                    | cars[at].labels
                )
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return rows


def _paste(pixels, owners, owner, photo, box):
    left, top, right, bottom = box
    scaled = cv2.resize(photo, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
    shown = scaled[max(-top, 0) : len(pixels) - top, max(-left, 0) : pixels.shape[1] - left]
    place = np.s_[max(top, 0) : bottom, max(left, 0) : max(right, 0)]
    pixels[place], owners[place] = shown, owner
