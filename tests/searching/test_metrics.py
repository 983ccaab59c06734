"""Each expected value is worked out by hand from the paper's worded definitions."""

import pytest

from vmmr_data import VmmrError
from vmmr_data.searching.scoring.annotations import read_annotations
from vmmr_data.searching.scoring.metrics import Trial, video_metrics

BIG, SMALL, ELSEWHERE = (0, 0, 40, 20), (0, 0, 20, 10), (60, 30, 90, 45)
SIZE = (100, 50)


def test_the_five_metrics_over_two_videos():
    # Present in 3-10. Found in 5, 6, 7 and 10; a wrong box in 1, and two of them in 6.
    first = Trial(
        20,
        SIZE,
        [{**dict.fromkeys(range(3, 10), BIG), 10: SMALL}],
        {1: [ELSEWHERE], 5: [BIG], 6: [BIG, ELSEWHERE, ELSEWHERE], 7: [BIG], 10: [SMALL]},
    )
    second = Trial(30, SIZE, [{1: BIG, 2: BIG}], {1: [BIG], 2: [BIG]})
    metrics = video_metrics([first, second])
    assert metrics.flr == pytest.approx(2 / 50)
    assert metrics.mlr == pytest.approx(4 / 10)  # pooled over frames
    assert metrics.acalr == pytest.approx((4 / 8 + 1) / 2)  # averaged over videos
    assert metrics.atfd == pytest.approx((2 / 8 + 0) / 2)
    assert metrics.amrr == pytest.approx((200 / 5000 + 800 / 5000) / 2)
    assert (metrics.frames, metrics.targets, metrics.exact_match_with_query) == (50, 2, None)


def test_a_target_never_found_and_a_video_without_one():
    metrics = video_metrics([Trial(4, SIZE, [{2: BIG}], {}), Trial(6, SIZE, [], {3: [BIG]})])
    assert (metrics.flr, metrics.mlr, metrics.atfd, metrics.acalr) == (0.1, 1, 1, 0)
    assert metrics.amrr is None
    assert video_metrics([]).flr is None


def test_a_loose_box_is_both_a_miss_and_a_wrong_box():
    trial = Trial(2, SIZE, [{1: BIG, 2: BIG}], {1: [(0, 0, 20, 20)], 2: [(0, 0, 19, 20)]})
    assert (video_metrics([trial]).mlr, video_metrics([trial]).flr) == (0.5, 0.5)
    assert video_metrics([trial], min_overlap=0.4).mlr == 0


def test_a_box_mostly_in_an_ignored_region_does_not_count():
    region = [(0, 0, 70, 50)]
    trial = Trial(4, SIZE, [], {1: [SMALL], 2: [ELSEWHERE]}, {1: region, 2: region})
    assert video_metrics([trial]).flr == 0.25


def test_exact_match_is_scaled_by_the_share_of_queries_read_rightly():
    cases = [(True, [True, True]), (True, [False]), (False, [True]), (True, [False])]
    metrics = video_metrics(Trial(1, SIZE, [], {}, {}, *case) for case in cases)
    assert (metrics.query_accuracy, metrics.exact_match_ratio) == (0.75, 0.6)
    assert metrics.exact_match_with_query == pytest.approx(0.45)


@pytest.mark.parametrize(
    "text",
    [
        "1,7,10.5,20,30,40,1,-1,-1,-1\n2,7,11,20,30,40,0,-1,-1,-1\n",
        "\ufeffsep=,\r\nGate camera\r\n1 7 10.5 20 30 40 1\r\n\r\n2 7.0 11 20 30 40 0\r\n",
        "Gate camera\n\nFrame;Track ID;x;y;w;h;Ignore\n1;007;10,5;20;30;40;\n2;7;11;20;30;40;yes\n",
        "frame,id,xmin,ymin,xmax,ymax,ignore\n0,7,10.5,20,40.5,60,0\n1,7,11,20,41,60,TRUE\n",
    ],
)
def test_annotations_read_the_same_in_every_form(tmp_path, text):
    (tmp_path / "gt.txt").write_bytes(text.encode())
    assert [each[1:5] for each in read_annotations(tmp_path / "gt.txt")] == [
        (1, "7", (10.5, 20, 40.5, 60), False),
        (2, "7", (11, 20, 41, 60), True),
    ]


@pytest.mark.parametrize("cells", ["1.005;7,5", "1,005;7.5", "1 005;7,5", "1005.000;7.500"])
def test_the_files_decimal_mark_tells_thousands_from_decimals(tmp_path, cells):
    (tmp_path / "gt.csv").write_text(f"frame;x;y;w;h\n1;{cells};10;10\n")
    assert read_annotations(tmp_path / "gt.csv")[0].box == (1005, 7.5, 1015, 17.5)


def test_labels_go_through_the_names_module(tmp_path):
    file = tmp_path / "gt.csv"
    file.write_text("frame,x,y,w,h,brand,model,year,colour\n1,5,5,9,9,VW,Golf Plus,2014.0,Gray\n")
    assert read_annotations(file)[0][5:] == ("Volkswagen", "Golf", 2014, "grey")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1,5,5,9,9\n2,1,5,5,nan,9\n", "line 2: `width` is 'nan'"),
        ("1,1,5,5,9,9\n2,1,5\n", "line 2: `top` has no value"),
        ("1.5,1,5,5,9,9\n", "not a frame's number"),
        ("frame,x1,y1,x2,y2\n1,50,5,9,9\n", "line 2: the box is empty"),
        ("frame,x,y,w,h\n1,0.1,0.2,0.3,0.3\n", "give them in pixels"),
        ('frame,x,y,w,h\n1,"1,050",5,9,9\n', "thousands or a decimal"),
        ("frame,x,y,w,h,color\n1,5,5,9,9,fast\n", "'fast' is not a color"),
        ("when,where\n1,2\n", "no header row"),
    ],
)
def test_bad_annotations_get_one_clear_line(tmp_path, text, message):
    (tmp_path / "gt.csv").write_text(text)
    with pytest.raises(VmmrError, match=message):
        read_annotations(tmp_path / "gt.csv")
