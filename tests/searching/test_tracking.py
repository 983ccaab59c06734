"""The tracker, given true boxes of drawn blocks. This proves its logic, not its accuracy."""

import cv2
import numpy as np
import pytest

from vmmr_data.curation.cropping.detections import distinct
from vmmr_data.searching.detection.finder import Detections
from vmmr_data.searching.scoring.metrics import overlap
from vmmr_data.searching.tracking.steps import Glimpse, Step
from vmmr_data.searching.tracking.tracker import Tracker

SIZE = (480, 200)
PAINT = cv2.resize(np.random.default_rng(0).integers(0, 255, (6, 10, 3), np.uint8), (80, 48))


def block(start, speed, top=60):
    return lambda frame: (start + speed * frame, top, start + speed * frame + 80, top + 48)


def track(*arguments, **keywords):
    return [each.rows() for each in tracked(*arguments, **keywords)]


def tracked(blocks, frames, reported=lambda _, box: box, vehicle_score=0.99, longest=300):
    """The detector looks at every fourth frame, and `reported` may spoil or hide a box."""
    tracker, glimpses, ended = Tracker(SIZE, 6, 40, longest), [], []
    for frame in range(1, frames + 1):
        pixels = np.full((*SIZE[::-1], 3), 90, np.uint8)
        for left, top, right, bottom in (each(frame) for each in blocks):
            shown = pixels[top:bottom, left:right]
            shown[:] = PAINT[:, : shown.shape[1]]
        glimpses.append(Glimpse(frame, frame / 24, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)))
        if frame % 4 == 1:
            boxes = [box for each in blocks if (box := reported(frame, each(frame)))]
            scores = (np.full(len(boxes), score) for score in (0.99, vehicle_score))
            found = Detections(np.array(boxes, np.float32).reshape(-1, 4), *scores)
            ended += tracker.advance(Step(glimpses, pixels), found)
            glimpses = []
    return ended + tracker.finish()


def follows(rows, truth):
    return min(overlap(box, truth(frame)) for frame, _, *box in rows) > 0.9


def test_twins_that_cross_keep_their_own_tracks():
    blocks = [block(10, 8), block(390, -8, top=70)]
    tracks = track(blocks, 45)
    assert [len(rows) for rows in tracks] == [45, 45]
    assert all(map(follows, tracks, blocks))


def test_a_vehicle_that_clears_its_own_length_between_looks_is_one_track():
    [rows] = track([fast := block(-12, 22)], 17)
    assert follows(rows, fast)


def test_a_hidden_stretch_is_bridged_and_a_stray_box_is_straightened():
    def reported(frame, box):
        return None if frame in (21, 25) else (*box[:2], box[2] + 50 * (frame == 37), box[3])

    [rows] = track([slow := block(10, 5)], 53, reported)
    assert [row[0] for row in rows] == list(range(1, 54))
    assert follows(rows, slow)


def spoilt(missed, widened):
    return lambda at, box: (
        None if at in missed else (*box[:2], box[2] + 50 * (at == widened), box[3])
    )


@pytest.mark.parametrize(
    ("missed", "widened", "frames"),
    [((29, 41), None, 45), ((29, 41), 33, 25), ((5, 13, 21, 29, 37), 25, 1)],
)
def test_flickering_ends_are_left_out_only_where_boxes_stray(missed, widened, frames):
    [rows] = track([slow := block(10, 5)], 45, spoilt(missed, widened))
    assert len(rows) == frames
    assert follows(rows, slow)


def test_a_vehicle_is_followed_out_of_the_frame():
    def cut(frame):
        left, top, right, bottom = leaving(frame)
        return left, top, min(right, SIZE[0]), bottom

    leaving = block(300, 4)
    [rows] = track([leaving], 41, lambda frame, _: cut(frame) if frame < 41 else None)
    assert rows[-1][0] == 39  # two frames after its last detection
    assert follows(rows, cut)


def test_a_box_that_takes_in_a_second_vehicle_is_not_recognized():
    [own] = tracked([block(10, 5)], 45, spoilt((), 21))
    assert own.views[0].time == 21 / 24
    assert [view.time for view in own.own_views()] == [view.time for view in own.views[1:]]


@pytest.mark.parametrize(("speed", "tracks"), [(0, 0), (6, 1)])
def test_a_lookalike_counts_only_if_it_travels(speed, tracks):
    assert len(track([block(10, speed)], 21, vehicle_score=0.1)) == tracks


def test_a_parked_vehicle_is_reported_in_parts_that_leave_no_frame_out():
    tracks = track([block(100, 0)], 61, longest=0.99)
    assert len(tracks) == 3
    assert [row[0] for rows in tracks for row in rows] == list(range(1, 62))


def test_boxes_of_one_vehicle_merge_but_a_car_in_front_of_a_bus_stays():
    bus, again, its_front, car = (0, 0, 100, 40), (2, 0, 100, 42), (0, 0, 60, 40), (9, 20, 39, 40)
    boxes = np.array([again, bus, its_front, car], np.float32)
    assert distinct(boxes, np.array([0.8, 0.9, 0.7, 0.6]), 0.5) == [1, 3]
