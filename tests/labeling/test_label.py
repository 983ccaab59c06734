import json
import shutil

import cv2
import pytest
from PIL import Image

import vmmr_data
from vmmr_data.labeling import groups
from vmmr_data.labeling.options import LabelOptions
from vmmr_data.labeling.stage import label


@pytest.fixture
def cars(real_data):
    """Real photos of one color that are sure to be kept."""
    numbers = {"red": [33, 49, 89], "white": [7, 25, 31], "blue": [11]}
    return lambda color: [real_data / f"stanford/test/{n:05}.webp" for n in numbers[color]]


def questions(workspace):
    with workspace.catalog() as catalog:
        rows = catalog.execute(
            "SELECT scope, value, reason FROM decisions WHERE field = 'unsure_color' ORDER BY 3"
        )
        return [tuple(row) for row in rows]


def first_frame(video):
    return cv2.VideoCapture(str(video)).read()[1][..., ::-1]


def colors(lot):
    return {name: (p["color"], p["color_source"]) for name, p in lot.photos().items()}


def test_colors_come_from_the_model_where_nobody_gave_one(lot, cars):
    red, white = cars("red"), cars("white")
    for name, photo in {"a": red[0], "b": red[1], "stray": white[0]}.items():
        lot.add(name, photo, listing="unstated")
    lot.add("stated", white[1], color="Weiß")
    lot.add("misstated", red[2], color="green")
    lot.add("broken", b"no photo", listing="unstated")
    lot.bring_in()
    summary = label(lot.workspace)
    assert colors(lot) == {
        **dict.fromkeys(("a", "b", "stray"), ("red", "model")),
        "stated": ("white", "source"),
        "misstated": ("green", "source"),
        "broken": (None, None),
    }
    decision = lot.photos(decisions=True)["a"]["decisions"]["color"]
    assert (decision["reason"], decision["score"] > 0.6) == ("pass 1", True)
    assert questions(lot.workspace) == [("listing", "red", "contradicts_source")]
    assert (summary.sources, summary.contradicted) == ({"model": 3, "source": 2}, 1)
    assert (summary.passes[0].photos, summary.passes[0].accuracy) == (3, 0.5)

    vmmr_data.correct(lot.workspace, lot.photos()["misstated"]["listing"], color="green")
    vmmr_data.correct(lot.workspace, lot.photos()["stray"]["id"], color="white")
    assert label(lot.workspace).read == 0
    assert questions(lot.workspace) == []
    assert [colors(lot)[name] for name in ("a", "stray")] == [("red", "model"), ("white", "person")]


def test_what_is_unsure_gets_no_color_and_is_queued(lot, cars):
    lot.add("one", cars("red")[0])
    lot.bring_in()
    label(lot.workspace)
    summary = label(lot.workspace, LabelOptions(min_confidence=1))
    assert (summary.unsure, colors(lot)) == (1, {"one": (None, None)})
    assert questions(lot.workspace) == [("listing", "red", "unsure")]


def test_the_vehicle_is_judged_and_not_the_background(lot, cars):
    scene = Image.new("RGB", (640, 480), (200, 25, 25))
    scene.paste(Image.open(cars("white")[0]).resize((300, 200)), (200, 200))
    lot.add("scene", scene)
    lot.bring_in(as_is=True)
    label(lot.workspace)
    assert colors(lot) == {"scene": ("white", "model")}


def test_the_detector_is_asked_only_where_a_whole_listing_shows_no_vehicle(lot, real_data):
    street = Image.fromarray(first_frame(real_data / "video/udacity-test_video.mp4"))
    lot.add("lone", street)
    lot.add("far", street.transpose(Image.Transpose.FLIP_LEFT_RIGHT), listing="one")
    lot.add("near", real_data / "dealers/lot-a/14 Toyota Corolla/10.jpg", listing="one")
    lot.bring_in(as_is=True)
    assert label(lot.workspace).read == 3
    photos = lot.photos(decisions=True)
    placed = {name: p["decisions"].get("box", {}).get("reason") for name, p in photos.items()}
    assert placed == {"lone": "detector", "far": None, "near": "box head"}
    assert label(lot.workspace, LabelOptions(min_confidence=0.7)).read == 0
    vmmr_data.crop(lot.workspace, vmmr_data.CropOptions(min_confidence=0))
    # `crop` may decode a photo larger, which moves the edges by under 2% of its width.
    assert lot.photos()["near"]["box"] == pytest.approx(photos["near"]["box"], abs=24)


def test_a_rerun_reads_only_what_is_new_and_finishes_a_killed_one(lot, cars, monkeypatch):
    lot.add("old", cars("red")[0])
    lot.bring_in()
    assert [label(lot.workspace).read for _ in range(2)] == [1, 0]
    lot.add("new", cars("blue")[0])
    lot.bring_in()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(groups, "decide", lambda *_: 1 / 0)
        label(lot.workspace)
    assert label(lot.workspace).read == 0
    before = colors(lot)
    assert before == {"old": ("red", "model"), "new": ("blue", "model")}
    shutil.rmtree(lot.workspace.cache)
    (lot.workspace.root / lot.photos()["old"]["path"]).unlink()
    assert label(lot.workspace, LabelOptions(workers=1)).read == 1
    assert colors(lot) == {**before, "old": (None, None)}


def test_a_workspace_with_nothing_kept_says_so(lot):
    lot.add("broken", b"no photo")
    lot.bring_in()
    assert "No kept photos" in str(label(lot.workspace, LabelOptions(suspects=True)))


def test_balance_by_color_labels_first_and_its_dataset_can_seed(lot, cars, tmp_path):
    for color in ("red", "white"):
        for number, photo in enumerate(cars(color)):
            lot.add(f"{color}{number}", photo)
    lot.bring_in()
    options = vmmr_data.BalanceOptions(by="color", min_photos=0, target=0)
    folder = vmmr_data.balance(lot.workspace, "paint", options).path
    assert {path.relative_to(folder).as_posix() for path in folder.glob("*/*/")} == {
        f"{split}/{color}" for split in ("train", "val", "test") for color in ("red", "white")
    }
    (folder / "manifest.parquet").unlink()
    vmmr_data.import_photos(tmp_path / "other", folder)
    summary = label(tmp_path / "other")
    assert (summary.seeds, summary.passes[0].accuracy) == (6, 1)


def test_the_command_prints_json_and_refuses_bad_values(lot, cars, cli):
    lot.add("one", cars("blue")[0])
    lot.bring_in()
    summary = json.loads(cli("label", "--json", "--no-second-pass").stdout)
    assert (summary["colors"], len(summary["passes"])) == ({"blue": 1}, 1)
    assert "between 0 and 1" in cli("label", "--min-confidence", 60, status=2).stderr
