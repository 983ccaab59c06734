import json
import random

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import drawn_car

import vmmr_data
from vmmr_data.augment.filter_ranges import COLOR_SAFE, DEGRADATIONS, FILTERS, draw_step
from vmmr_data.augment.filters import apply_steps, box_after

BOX = (40, 120, 600, 440)


def step(name, seed=1):
    return [draw_step(name, random.Random(seed))]


@pytest.mark.parametrize("name", FILTERS)
def test_each_filter_changes_the_picture_and_repeats_itself(name):
    pixels = np.array(drawn_car(1))
    untouched = pixels.copy()
    result = apply_steps(step(name), pixels, BOX)
    assert (result.shape, result.dtype) == (pixels.shape, pixels.dtype)
    assert np.abs(result - pixels.astype(int)).mean() > 0.3
    assert np.array_equal(result, apply_steps(step(name), pixels, BOX))
    assert np.array_equal(pixels, untouched)


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (40, 2)])
def test_each_filter_takes_any_shape(name, shape):
    pixels = np.full((*shape, 3), 99, np.uint8)
    assert apply_steps(step(name), pixels, (0, 0, 1, 1)).shape == pixels.shape


@pytest.mark.parametrize("name", COLOR_SAFE)
@pytest.mark.parametrize("paint", [(20, 20, 20), (128, 128, 128), (240, 240, 240), (170, 30, 30)])
def test_color_safe_filters_keep_the_paint(name, paint):
    pixels = np.full((480, 640, 3), (60, 140, 60), np.uint8)
    pixels[120:440, 40:600] = paint
    for seed in range(5):
        body = apply_steps(step(name, seed), pixels, BOX)[200:360, 160:480]
        assert np.median(body, axis=(0, 1)) == pytest.approx(paint, abs=9)


@pytest.mark.parametrize("box", [BOX, (0, 0, 640, 480), (400, 10, 640, 200)])
@pytest.mark.parametrize("seed", range(5))
def test_affine_keeps_the_whole_car_and_its_box_follows(box, seed):
    pixels = np.zeros((480, 640, 3), np.uint8)
    left, top, right, bottom = box
    corners = [(x, y) for x in (left + 6, right - 7) for y in (top + 6, bottom - 7)]
    for corner in corners:
        cv2.circle(pixels, corner, 3, (255, 255, 255), cv2.FILLED)
    marks = (apply_steps(step("affine", seed), pixels, box)[..., 0] > 99).astype(np.uint8)
    assert cv2.connectedComponents(marks)[0] == 1 + len(corners)
    x, y, width, height = cv2.boundingRect(marks)
    moved = box_after(step("affine", seed), box, (640, 480))
    assert moved == pytest.approx((x, y, x + width, y + height), abs=6)


def test_background_changes_only_what_is_outside_the_box():
    pixels = np.array(drawn_car(1))
    change = np.abs(apply_steps(step("background"), pixels, BOX) - pixels.astype(int))
    assert change[120:440, 40:600].max() == 0
    assert change[:100].mean() > 20


def test_the_manifest_holds_all_that_it_takes_to_make_a_copy_again(stocked, balance):
    manifest = balance(target=230, size=480, make="Kia")
    originals = {photo["id"]: photo["source"] for photo in stocked.photos().values()}
    copies = manifest.dropna(subset="augmentation").groupby("augmentation").head(1)
    assert {"foggy", "lowres", "invert+affine"} <= set(copies["augmentation"])
    for copy in copies.itertuples():
        steps = list(json.loads(copy.parameters).items())
        again = apply_steps(steps, np.asarray(Image.open(originals[copy.photo_id])), None)
        written = np.asarray(Image.open(balance.summary.path / copy.path), int)
        assert np.abs(written - again).mean() < 4, copy.augmentation


def test_degrade_gives_every_class_the_same_share(stocked, balance):
    train = balance(target=20, degrade=0.25).query("split == 'train'")
    train["degraded"] = train["augmentation"].str.split("+").str[0].isin(DEGRADATIONS.keys())
    by_class = train.groupby("class")
    assert by_class.size().tolist() == [20, 20, 20]
    assert by_class["degraded"].sum().tolist() == [5, 5, 5]
    assert by_class["photo_id"].nunique().tolist() == [4, 14, 20]


def test_a_class_that_is_mostly_copies_gets_a_warning(stocked, cli):
    said = cli("balance", "cars", "--no-crop", "--target", 28, "--size", 64).stderr
    assert said.splitlines()[-1].endswith("in need of more cars: kia_rio")


def test_the_preview_draws_every_filter_and_makes_no_dataset(stocked, cli):
    shown = json.loads(cli("balance", "--preview", "--no-crop", "--json").stdout)
    assert shown["filters"] == list(FILTERS)
    assert np.asarray(Image.open(shown["path"])).std() > 30
    assert not stocked.workspace.datasets.exists()


def test_thinning_keeps_each_cars_different_viewpoints(lot, dealer_rows, balance):
    """Each car has two real shots, and three near repeats of the first."""
    shots = {}
    for row in dealer_rows:
        if row["view"] == "exterior" and row["path"].startswith("lot-b"):
            shots.setdefault(row["listing"], []).append(Image.open(row["file"]))
    for car, (first, *_, last) in enumerate([own for own in shots.values() if own[3:]][:10]):
        said = {"listing": f"car{car}", "make": "Kia"}
        lot.add(f"other{car}", last, **said)
        for turn in (0, 3, 6, 9):
            lot.add(f"same{car}-{turn}", first.rotate(turn, Image.Resampling.BICUBIC), **said)
    lot.bring_in_drawings()
    vmmr_data.clean(lot.workspace, vmmr_data.CleanOptions(min_match=1))
    train = balance(by="make", target=14, degrade=0.0).query("split == 'train'")
    assert train["listing"].value_counts().tolist() == [2] * 7
    assert train["source"].str.contains("other").sum() == 7
