"""V-Localize's loop: detect on every frame, and recognize every crop on every fifth."""

from collections import defaultdict
from contextlib import closing

import numpy as np
from PIL import Image

from vmmr_data.core.boxes import within
from vmmr_data.curation.cropping.detections import overlaps
from vmmr_data.labeling.color_reader import load_color_reader
from vmmr_data.searching.video.reading import Video
from vmmr_data.searching.video.sources import find_sources


def paper_loop(file, detect, recognizer, min_size):
    """The boxes of each color by frame, and how many crops were recognized.

    Between recognitions a box inherits its color by overlap. `detect` gives pixel boxes.
    """
    reader, found = load_color_reader(), defaultdict(lambda: defaultdict(list))
    last, colors, count = np.zeros((0, 4)), [], 0
    with closing(Video(*find_sources([file]))) as video:
        for frame in video.frames():
            pixels = video.pixels(frame)
            boxes = [within(box, video.size) for box in detect(pixels)]
            boxes = [box for box in boxes if max(box[2] - box[0], box[3] - box[1]) >= min_size]
            now = np.array(boxes, float).reshape(-1, 4)
            if frame.number % 5 == 1 and boxes:
                crops = [pixels[top:bottom, left:right] for left, top, right, bottom in boxes]
                count += len(crops)
                recognizer.read([recognizer.prepare(Image.fromarray(crop)) for crop in crops])
                colors = [reader.colors[at] for at in reader.probabilities(crops).argmax(axis=1)]
            else:
                shared = overlaps(now, last)
                colors = [colors[r.argmax()] if r.max(initial=0) > 0.3 else None for r in shared]
            last = now
            for box, color in zip(boxes, colors, strict=True):
                found[color][frame.number].append(box)
    return found, count
