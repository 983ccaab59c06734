import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from samples import drawn_car, encoded, reasons

import vmmr_data

SPOILERS = {
    "too_small": lambda photo: ImageOps.contain(photo, (90, 90)),
    "odd_shape": lambda photo: photo.resize((1200, 200)),
    "blurred": lambda photo: photo.filter(ImageFilter.GaussianBlur(photo.width / 110)),
    "blurred by shaking": lambda photo: Image.fromarray(cv2.blur(np.asarray(photo), (35, 1))),
    "too_dark": lambda photo: ImageEnhance.Brightness(photo).enhance(0.15),
    "too_bright": lambda photo: photo.point(lambda value: 180 + value * 0.3),
    "too_bright by glare": lambda photo: photo.point(lambda value: 60 + value * 12),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_spoilt_photos_are_rejected_with_a_score(lot, exteriors, fault):
    for number, file in enumerate(exteriors[::2]):
        lot.add(f"car{number}", SPOILERS[fault](Image.open(file).convert("RGB")))
    photos = lot.clean()
    assert set(reasons(photos).values()) == {fault.split()[0]}
    assert all(photo["score"] is not None for photo in photos.values())


def test_blank_and_tiny_pictures_do_not_stop_a_run(lot):
    sizes = {"dot": (1, 1), "line": (5000, 1), "post": (2, 3000), "blank": (640, 480)}
    for name, size in sizes.items():
        lot.add(name, Image.new("RGB", size, "grey"))
    assert reasons(lot.clean()) == {**dict.fromkeys(sizes, "too_small"), "blank": "blank"}


def test_black_and_white_cars_are_kept_on_any_ground(lot, dealer_rows):
    cars = [r for r in dealer_rows if r["view"] == "exterior" and r["color"] in ("negro", "blanco")]
    assert len(cars) > 50
    for number, row in enumerate(cars):
        photo = Image.open(row["file"])
        if number % 4 == 0:
            photo = ImageOps.expand(photo, 120, "black" if row["color"] == "negro" else "white")
        lot.add(f"car{number}", photo)
    assert not set(reasons(lot.clean()).values()) & {"too_dark", "too_bright", "blank", "blurred"}


def test_bad_files_are_corrupt_and_the_rest_goes_on(lot, exteriors):
    whole = exteriors[0].read_bytes()
    bad = {"cut": whole[:-900], "empty": b"", "page": b"<html>404</html>"}
    for name, data in {**bad, "whole": whole}.items():
        lot.add(name, data)
    assert reasons(lot.clean()) == {**dict.fromkeys(bad, "corrupt"), "whole": None}


def test_every_format_is_read_under_any_name_and_litter_is_not(workspace, real_data, tmp_path):
    folder = tmp_path / "Škoda 車"
    folder.mkdir()
    files = sorted((real_data / "formats").iterdir())
    for number, file in enumerate(files):
        suffix = (".JPG", ".png", file.suffix.upper())[number % 3]
        (folder / f"{file.stem} {number}{suffix}").write_bytes(file.read_bytes())
    for litter in (".DS_Store", "._car.jpg", "Thumbs.db"):
        (folder / litter).write_bytes(encoded(drawn_car(1)))
    vmmr_data.import_photos(workspace, folder)
    summary = vmmr_data.clean(workspace)
    assert summary.photos == len(files)
    assert "corrupt" not in summary.rejected
