import json

import numpy as np
import pandas
import pytest
from PIL import Image, ImageOps
from samples import drawn_car, encoded

import vmmr_data
from vmmr_data import BalanceOptions, CropOptions


def overlap(a, b):
    shared = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    return shared / (sum(np.prod(np.subtract(box[2:], box[:2])) for box in (a, b)) - shared)


def boxes(lot, **options):
    vmmr_data.crop(lot.workspace, CropOptions(**options))
    return {name: photo["box"] for name, photo in lot.photos().items()}


def test_the_head_agrees_with_the_detector(lot, exteriors):
    for number, file in enumerate(exteriors):
        lot.add(f"car{number}", file)
    lot.bring_in()
    quick, thorough = boxes(lot, min_confidence=0), boxes(lot, min_confidence=1)
    assert quick != thorough
    assert all(overlap(quick[name], thorough[name]) > 0.8 for name in quick)


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_the_main_vehicle_wins_over_a_neighbour(lot, real_data, is_mirrored):
    main, neighbour = (Image.open(f) for f in sorted(real_data.glob("stanford/test/*"))[:2])
    scene = Image.new("RGB", (900, 600), (120, 120, 120))
    scene.paste(neighbour.resize((260, 170)), (10, 120))
    scene.paste(main.resize((560, 340)), (300, 200))
    lot.add("scene", ImageOps.mirror(scene) if is_mirrored else scene)
    lot.bring_in(as_is=True)
    left = 80 if is_mirrored else 330  # the car itself, without its photo's border
    assert overlap(boxes(lot)["scene"], (left, 245, left + 490, 495)) > 0.8


def test_a_box_is_in_the_upright_photos_pixels(lot, exteriors):
    photo, exif = Image.open(exteriors[0]), Image.Exif()
    exif[0x0112] = 6
    lot.add("plain", photo)
    lot.add("turned", encoded(photo.transpose(Image.Transpose.ROTATE_90), exif=exif))
    lot.bring_in(as_is=True)
    assert overlap(*boxes(lot).values()) > 0.95


def test_stated_boxes_stand_and_no_photo_is_boxed_twice(lot, exteriors, cli):
    lot.add("stated", exteriors[0], box="10 20 300 200")
    lot.add("open", exteriors[1])
    lot.add("broken", b"no photo")
    lot.bring_in()
    assert json.loads(cli("crop", "--json").stdout) == {"photos": 2, "located": {"box head": 1}}
    assert "Nothing new" in cli("crop").stdout
    assert lot.photos()["stated"]["box"] == [10, 20, 300, 200]


def test_a_photo_with_no_vehicle_stays_whole(lot):
    lot.add("wall", Image.linear_gradient("L").convert("RGB"))
    lot.bring_in(as_is=True)
    assert boxes(lot) == {"wall": [0, 0, 256, 256]}


@pytest.mark.parametrize(
    ("as_is", "crop", "region", "box"),
    [
        (False, None, [60, 180, 540, 420], [20, 10, 220, 110]),
        (False, False, [0, 0, 640, 480], [25, 50, 125, 100]),
        (True, None, [0, 0, 640, 480], [25, 50, 125, 100]),
        (True, True, [60, 180, 540, 420], [20, 10, 220, 110]),
    ],
)
def test_datasets_show_the_whole_box_with_a_margin(lot, as_is, crop, region, box):
    for car in range(5):
        photo = drawn_car(car)
        photo.paste("magenta", (100, 200, 500, 240))
        photo.paste("magenta", (100, 390, 500, 400))
        lot.add(f"car{car}", photo, make="Kia", box="100 200 500 400")
    lot.bring_in_drawings(as_is)
    options = BalanceOptions(by="make", crop=crop, size=120, target=0)
    folder = vmmr_data.balance(lot.workspace, "cars", options).path
    row = pandas.read_parquet(folder / "manifest.parquet").iloc[0]
    assert (list(row["region"]), list(row["box"])) == (region, box)
    image = Image.open(folder / row["path"])
    assert image.size == (row["width"], row["height"])
    red, green, blue = np.asarray(image, int).transpose(2, 0, 1)
    painted = Image.fromarray(red + blue - 2 * green > 250).getbbox()
    assert painted == pytest.approx(box, abs=2)
