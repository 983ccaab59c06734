"""The whole of `search`, with real weights on real footage."""

import json
import shutil
import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest
from filming import camera, film, watch
from samples import read_rows

import vmmr_data
from vmmr_data import SearchOptions, VmmrError, Workspace
from vmmr_data.core.images import open_photo
from vmmr_data.searching.scoring.metrics import overlap

WHITE, BLACK = (1025, 405, 1225, 503), (808, 410, 943, 497)  # the dashcam's cars, mid-clip


@pytest.fixture(scope="module")
def dashcam(real_data):
    return real_data / "video" / "udacity-test_video.mp4"


@pytest.fixture(scope="module")
def glance(dashcam):
    """A few of its frames, at half the size."""
    return [cv2.resize(pixels, (640, 360)) for pixels in watch(dashcam)[2][16:20]]


@pytest.fixture(scope="module")
def indexed(dashcam, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("indexed") / "new")
    assert not vmmr_data.search(workspace, "none", "a red car", dashcam).matches
    return workspace


@pytest.mark.parametrize(("color", "box"), [("white", WHITE), ("black", BLACK)])
def test_each_color_finds_its_own_car_with_no_model(indexed, dashcam, color, box):
    results = vmmr_data.search(indexed, "none", f"{color} car", dashcam)
    [match] = results.matches
    assert (match.color, match.make, match.start, match.end) == (color, None, 0, 1.48)
    assert [each.frame for each in match.boxes] == list(range(1, 39))
    assert overlap(match.boxes[18].box, box) > 0.8
    assert open_photo(match.thumbnail).image.width > box[2] - box[0]
    assert results.videos[0].was_indexed


def test_a_later_query_loads_no_network_and_prints_the_json(indexed, dashcam, cli):
    arguments = "search", "none", "white car", dashcam, "-w", indexed.root, "--json"
    process = cli(*arguments, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert loaded & {"numpy", "torch", "onnxruntime", "av", "cv2", "scipy", "PIL"} == {"numpy"}
    [match] = json.loads(process.stdout)["matches"]
    assert match["boxes"][1].keys() == {"frame", "time", "box"}


def test_the_page_keeps_outside_text_as_text(indexed, dashcam, tmp_path):
    video = shutil.copy2(dashcam, tmp_path / "<img src=x>.mp4")
    page = vmmr_data.search(indexed, "none", "white car <script>", video).page.read_text()
    assert "<script>" not in page
    assert page.count("<img") == page.count('<img src="data:image/jpeg') == 1


def test_scores_against_annotations(indexed, dashcam, tmp_path):
    rows = [
        f"{frame},{id_},{','.join(map(str, box))},{color}"
        for frame in range(1, 39)
        for id_, box, color in ((1, WHITE, "white"), (2, BLACK, "black"))
    ]
    file = tmp_path / "udacity-test_video.csv"
    file.write_text("\n".join(["frame,id,x1,y1,x2,y2,color", *rows]))

    def score(**keywords):
        return vmmr_data.search(indexed, "none", "white car", dashcam, **keywords).metrics

    right, wrong = score(annotations=tmp_path), score(annotations=file, target_ids=[2])
    assert (right.targets, right.flr, right.mlr, right.exact_match_with_query) == (1, 0, 0, 1)
    assert (wrong.flr, wrong.mlr, wrong.exact_match_ratio, wrong.query_accuracy) == (1, 1, 1, 0)
    with pytest.raises(VmmrError, match="no vehicle with the id 3"):
        score(annotations=file, target_ids=[3])


def test_a_turned_uneven_video_is_found_and_annotated_upright(workspace, glance, tmp_path):
    stored, times = [np.ascontiguousarray(np.rot90(each)) for each in glance], [0, 0.04, 0.9, 1.5]
    video = film(tmp_path / "phone.mp4", stored, times, rotation=-90)
    results = vmmr_data.search(workspace, "none", "white car", video, SearchOptions(annotate=True))
    [match] = results.matches
    assert [each.time for each in match.boxes] == times
    assert overlap(match.boxes[0].box, [at / 2 for at in WHITE]) > 0.7
    _, drawn_times, pictures = watch(results.videos[0].annotated)
    left, _, right, bottom = match.boxes[2].box
    red, green, _ = pictures[2][bottom, left:right].mean(axis=0)
    assert drawn_times == pytest.approx(times)
    assert green > red + 80


def test_a_bad_file_in_a_folder_fails_alone(indexed, dashcam, cli, tmp_path):
    shutil.copy2(dashcam, tmp_path / "b.mp4")
    (tmp_path / "a.mp4").write_bytes(dashcam.read_bytes()[:20])
    process = cli("search", "none", "black car", tmp_path, "-w", indexed.root, status=1)
    assert "1 match among 2 vehicles in 1 video." in process.stdout
    assert process.stderr.startswith(f"error: cannot open {tmp_path / 'a.mp4'}")
    assert len(process.stderr.splitlines()) == 1


def test_a_file_that_goes_during_the_search_fails_alone(indexed, dashcam, glance, tmp_path):
    def videos():
        yield (oldest := film(tmp_path / "oldest.mp4", glance[:1]))
        oldest.unlink()
        yield dashcam

    results = vmmr_data.search(indexed, "none", "black car", videos())
    assert "oldest.mp4: No such file" in results.videos[0].error
    assert results.total == 1


def test_a_damaged_or_unfinished_index_is_made_again(workspace, glance, tmp_path):
    video = film(tmp_path / "a.mp4", glance[:2])
    first = vmmr_data.search(workspace, "none", "white car", video)
    [index] = workspace.cache.glob("search/*.sqlite")
    shutil.copy(index, index.with_suffix(".part"))
    index.write_bytes(b"junk" * 1000)
    assert vmmr_data.search(workspace, "none", "white car", video).matches == first.matches != []


def test_a_stream_too_fast_for_the_machine_drops_frames(workspace, glance):
    with camera(glance, rate=2000, seconds=0.2) as address:
        results = vmmr_data.search(workspace, "none", "black car", address)
    assert results.videos[0].frames == 400
    assert results.videos[0].dropped_frames > 0
    assert {match.color for match in results.matches} == {"black"}


def test_ctrl_c_ends_a_watch_with_its_results(workspace, glance):
    road = [np.zeros_like(glance[0])] * 40
    with camera(glance * 5 + road) as address:
        command = [sys.executable, "-m", "vmmr_data", "search", "none", "white car", address]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, "--json", "-w", workspace.root], **pipes) as process:
            assert any(line.startswith("Found: ") for line in process.stderr)
            process.send_signal(signal.SIGINT)
            results = json.loads(process.stdout.read())
    assert (process.returncode, results["matches"][0]["color"]) == (130, "white")


def test_a_trained_model_reads_an_index_that_was_made_without_it(
    workspace, real_data, glance, tmp_path
):
    stanford, table = real_data / "stanford", ["path,make,model,split"]
    rows = read_rows(stanford / "labels.csv")
    photos = {
        name: [stanford / row["path"] for row in rows if (row["make"], row["model"]) == name]
        for name in (("Jeep", "Wrangler SUV"), ("Ferrari", "California Convertible"))
    }
    for (make, model), files in photos.items():
        splits = ["train"] * 3 + ["val", "test"]
        table += [f"{f},{make},{model},{split}" for f, split in zip(files, splits, strict=False)]
    (tmp_path / "labels.csv").write_text("\n".join(table))
    street = np.full((4, 360, 640, 3), 110, np.uint8)
    for at, pixels in enumerate(street):
        for left, files in zip((30, 340), photos.values(), strict=True):
            photo = np.asarray(open_photo(files[-1]).image.resize((240, 150)))
            pixels[150:300, left + 8 * at : left + 8 * at + 240] = photo
    video = film(tmp_path / "street.mp4", list(street))
    vmmr_data.search(workspace, "cars", "red car", video)

    vmmr_data.import_photos(workspace, tmp_path / "labels.csv", vmmr_data.ImportOptions(as_is=True))
    vmmr_data.balance(workspace, "cars", vmmr_data.BalanceOptions(target=0))
    vmmr_data.train(workspace, "cars")
    results = vmmr_data.search(workspace, "cars", "a Wrangler", video)
    [match] = results.matches
    assert (match.make, match.model, results.videos[0].was_indexed) == ("Jeep", "Wrangler", True)
    assert match.boxes[0].box[2] < 320
    with pytest.raises(VmmrError, match="knows no Toyota Prius"):
        vmmr_data.search(workspace, "cars", "Prius", video)
