"""The video metrics on generated clips: each car in a clip is searched for by make and model.

    python benchmarks/search_generated.py WORKSPACE [--name stanford] [--clips 24] [--split test]

WORKSPACE holds Stanford Cars, imported --as-is, as a dataset and a model of that name.
"""

import argparse
import logging
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import print_table
from search_clips import make_clips

import vmmr_data
from vmmr_data.searching.options import SearchOptions
from vmmr_data.searching.scoring.annotations import read_annotations
from vmmr_data.searching.scoring.metrics import Trial, overlap, video_metrics


def trials(workspace, name, clip, options):
    """A trial for each family in the clip, whose targets go by the annotations alone."""
    families = defaultdict(list)
    for each in read_annotations(clip.with_suffix(".csv")):
        families[each.make, each.model].append(each)
    for (make, model), annotations in families.items():
        ids = {each.id for each in annotations}
        try:
            results = vmmr_data.search(
                workspace,
                name,
                f"{make} {model}",
                clip,
                options,
                annotations=clip.with_suffix(".csv"),
                target_ids=ids,
            )
            yield results.trials[0]
        except vmmr_data.VmmrError as error:  # a description that is refused finds nothing
            print(f"{make} {model}: {error}")
            own = [{a.frame: a.box for a in annotations if a.id == i and not a.ignore} for i in ids]
            yield Trial(max(a.frame for a in annotations), (1, 1), own, {}, read_rightly=False)


def on_another_vehicle(trial):
    """The false frames with a box that is nowhere near a target, rather than loose around one."""
    return sum(
        any(all(overlap(box, own) < 0.1 for own in near) for box in boxes)
        for frame, boxes in trial.found.items()
        for near in [[t[frame] for t in trial.targets if frame in t] + trial.ignored.get(frame, [])]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=vmmr_data.Workspace)
    parser.add_argument("--name", default="stanford")
    parser.add_argument("--clips", type=int, default=24)
    parser.add_argument("--split", default="test", help="tune on val only")
    parser.add_argument("--keep", type=Path, help="a folder for the clips and their indexes")
    given = parser.parse_args()
    logging.getLogger("vmmr_data").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        own = vmmr_data.Workspace(given.keep or scratch)
        if not own.models.exists():
            own.root.mkdir(exist_ok=True)
            own.models.symlink_to(given.workspace.models)
        dataset = given.workspace.dataset(given.name)
        clips = list(make_clips(dataset, given.split, given.clips, own.root / given.split))
        rows = []
        for least in (SearchOptions().min_confidence, 0.7, 0.9):
            options = SearchOptions(min_confidence=least)
            every = [trial for clip in clips for trial in trials(own, given.name, clip, options)]
            m = video_metrics(every)
            elsewhere = sum(map(on_another_vehicle, every)) / m.frames
            shares = m.flr, elsewhere, m.mlr, m.atfd, m.acalr, m.amrr, m.exact_match_with_query
            rows.append([least, m.targets, *(f"{share:.2%}" for share in shares)])
    heading = ["min confidence", "cars", "FLR", "on another vehicle", "MLR", "ATFD", "ACALR"]
    print_table([*heading, "AMRR", "exact match with the query"], rows)


if __name__ == "__main__":
    main()
