"""`search` on the three real clips: speed, the video metrics, and the paper's loop beside it.

    python benchmarks/search_real.py WORKSPACE [--name stanford] [--only clips|loop]

WORKSPACE holds a model of that name. The annotations in search_annotations/ are model-labelled.
"""

import argparse
import logging
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from harness import DATA, HERE, VMMR_DATA, measure, print_table, read_csv, write_csv
from search_paper_loop import paper_loop

import vmmr_data
from vmmr_data.searching.detection.finder import load_finder
from vmmr_data.searching.options import SearchOptions
from vmmr_data.searching.scoring.metrics import video_metrics
from vmmr_data.training.recognizer import Recognizer

ANNOTATIONS = HERE / "search_annotations"
COLORS = ("white", "black", "red")
# How many of each clip's frames the paper's loop goes through.
CLIPS = {"intel-car-detection": 150, "ua_detrac": 100, "udacity-test_video": 38}
USUAL = SearchOptions()


def color_trials(workspace, name, file, annotations):
    return [
        vmmr_data.search(workspace, name, f"{color} car", file, annotations=annotations).trials[0]
        for color in COLORS
    ]


def whole_clips(workspace, name):
    start = cut("udacity-test_video", 2, workspace.cache)  # so that the networks are compiled
    measure([*VMMR_DATA, "search", name, "red car", start, "-w", workspace.root])
    rows = []
    for clip in CLIPS:
        file = DATA / "video" / f"{clip}.mp4"
        first, later = (
            measure([*VMMR_DATA, "search", name, text, file, "-w", workspace.root])
            for text in ("white car", "a black BMW")
        )
        m = video_metrics(color_trials(workspace, name, file, ANNOTATIONS))
        length = vmmr_data.search(workspace, name, "red car", file).videos[0].seconds
        shares = m.flr, m.mlr, m.atfd, m.acalr, m.amrr, m.exact_match_with_query
        costs = f"{length:.1f}", *first.cells(), f"{later.seconds:.2f}"
        rows.append([clip, *costs, m.targets, *(f"{share:.1%}" for share in shares)])
    heading = ["clip", "length, s", "first search, s", "CPU s", "MB", "later search, s", "targets"]
    print_table([*heading, "FLR", "MLR", "ATFD", "ACALR", "AMRR", "exact match"], rows)


def cut(clip, last, folder):
    """The clip's first frames, and their annotations."""
    file = folder / f"{clip}.mp4"
    with av.open(DATA / "video" / file.name) as whole, av.open(file, "w") as part:
        source = whole.streams.video[0]
        stream = part.add_stream("h264", source.average_rate, {"crf": "12", "preset": "veryfast"})
        for at, frame in zip(range(last), whole.decode(source), strict=False):
            if not at:
                stream.codec_context.width, stream.codec_context.height = frame.width, frame.height
            part.mux(stream.encode(frame))
        part.mux(stream.encode())
    rows = [row for row in read_csv(ANNOTATIONS / f"{clip}.csv") if int(row["frame"]) <= last]
    write_csv(file.with_suffix(".csv"), rows)
    return file


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def pytorch_costs(recognizer):
    """CPU seconds a frame and a crop in plain float32 PyTorch, as the paper would run them."""
    import torch

    from vmmr_data.curation.cropping.detector import load_detector

    torch.set_num_threads(1)
    detector, network = load_detector(USUAL.detector, "cpu"), recognizer.module().float()
    frame = np.zeros((360, 640, 3), np.uint8)
    crops = torch.zeros(4, recognizer.size, recognizer.size, 3, dtype=torch.uint8)
    with torch.inference_mode():
        detect = min(timed(detector.vehicles, frame, USUAL.detect_size)[1] for _ in range(4))
        return detect, min(timed(network, crops)[1] for _ in range(2)) / len(crops)


def beside_the_loop(workspace, name):
    """In CPU time, with all models loaded before the clock starts."""
    finder, recognizer = load_finder(USUAL.detector, "auto"), Recognizer(workspace.model(name))
    recognizer.read([np.zeros((recognizer.size, recognizer.size, 3), np.uint8)])

    def detect(pixels):
        found = finder.find(pixels, USUAL.detect_size)
        return found.boxes[found.scores >= 0.7].tolist()

    vmmr_data.search(workspace, name, "red car", cut("udacity-test_video", 2, workspace.cache))
    rows, (per_frame, per_crop) = [], pytorch_costs(recognizer)
    for clip, last in CLIPS.items():
        file = cut(clip, last, workspace.root)
        _, ours = timed(vmmr_data.search, workspace, name, "red car", file)
        trials = color_trials(workspace, name, file, workspace.root)
        (found, crops), theirs = timed(paper_loop, file, detect, recognizer, USUAL.min_size)
        looped = [replace(t, found=found[color]) for t, color in zip(trials, COLORS, strict=True)]
        plain = last * per_frame + crops * per_crop
        scores = video_metrics(trials), video_metrics(looped)
        rows.append(
            [clip, last, f"{ours:.1f}"]
            + [f"{seconds:.1f} ({seconds / ours:.1f}×)" for seconds in (plain, theirs)]
            + [f"{getattr(m, metric):.1%}" for metric in ("acalr", "flr") for m in scores]
        )
    heading = ["clip", "frames", "search, CPU s", "the loop in PyTorch", "the loop in int8"]
    print_table([*heading, "ACALR", "the loop's", "FLR", "the loop's"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=vmmr_data.Workspace)
    parser.add_argument("--name", default="stanford")
    parser.add_argument("--only", choices=("clips", "loop"))
    given = parser.parse_args()
    logging.getLogger("vmmr_data").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        own = vmmr_data.Workspace(Path(scratch))
        own.models.symlink_to(given.workspace.models)
        own.cache.mkdir()
        if given.only != "loop":
            whole_clips(own, given.name)
        if given.only != "clips":
            beside_the_loop(own, given.name)


if __name__ == "__main__":
    main()
