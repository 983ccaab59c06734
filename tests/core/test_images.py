import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms
from samples import drawn_car, encoded

from vmmr_data.core import images
from vmmr_data.core.images import ImageTooLarge, UnreadableImage, decode, open_photo


def difference(a, b):
    """The mean difference, of 255, between two pictures of one scene."""
    a, b = (np.asarray(image.resize((32, 32), Image.Resampling.BOX), float) for image in (a, b))
    return np.abs(a - b).mean()


def png_header(width, height):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"")


@pytest.mark.parametrize("at_least", [None, 110])
def test_every_format_gives_rgb(real_data, at_least):
    for file in (real_data / "formats").iterdir():
        image, width, height = open_photo(file, at_least)
        assert image.mode == "RGB", file
        assert image.width / image.height == pytest.approx(width / height, rel=0.02), file
        assert np.asarray(image).std() > 10, file


@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_orientations_give_one_scene(real_data, orientation):
    upright = open_photo(real_data / "formats" / "exif-Landscape_1.jpg")
    turned = open_photo(real_data / "formats" / f"exif-Landscape_{orientation}.jpg", 110)
    assert turned[1:] == upright[1:]
    assert difference(turned.image, upright.image) < 3


def test_a_phones_heic_is_turned_once(real_data):
    photo = open_photo(real_data / "formats" / "pillow_heif-arrow.heic")
    assert photo.height > photo.width


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("CMYK", "JPEG"),
        ("RGB", "WEBP"),
        ("RGB", "AVIF"),
        ("P", "GIF"),
        ("RGBA", "PNG"),
        ("RGB", "TIFF"),
    ],
)
def test_colors_survive(mode, kind):
    car = drawn_car(1)
    settings = {"compression": "jpeg"} if kind == "TIFF" else {}
    assert difference(decode(encoded(car.convert(mode), kind, **settings)).image, car) < 3


def test_sixteen_bits_are_scaled_not_clipped():
    grey = Image.fromarray(np.full((8, 8), 128 * 256, np.uint16))
    assert decode(encoded(grey, "PNG")).image.getpixel((0, 0)) == (128, 128, 128)


def test_transparency_shows_white():
    assert decode(encoded(Image.new("RGBA", (8, 8)), "PNG")).image.getpixel((0, 0)) == (255,) * 3


def test_an_embedded_profile_is_applied():
    """This profile is sRGB with the red and the blue ink exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    red = Image.new("RGB", (8, 8), (255, 0, 0))
    for embedded, expected in ((swapped, (0, 0, 255)), (profile, (255, 0, 0)), (b"x", (255, 0, 0))):
        photo = decode(encoded(red, "PNG", icc_profile=embedded)).image
        assert photo.getpixel((0, 0)) == pytest.approx(expected, abs=2)


def test_a_reduced_progressive_jpeg_stays_close_to_the_full_one(exteriors):
    photo = Image.open(exteriors[0]).resize((1200, 800))
    plain, progressive = (encoded(photo, progressive=flag) for flag in (False, True))
    a, b = (np.asarray(decode(data, 110).image, float) for data in (plain, progressive))
    assert 0 < np.abs(a - b).mean() < 1.5


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.8, 0.99])
def test_a_truncated_jpeg_is_corrupt(progressive, share):
    data = encoded(drawn_car(1), progressive=progressive)
    with pytest.raises(UnreadableImage):
        decode(data[: int(len(data) * share)], 110)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"<!doctype html><h1>Not found</h1>", "not an image"), (b"%!PS", "not an")],
)
def test_other_files_are_corrupt(data, cause):
    with pytest.raises(UnreadableImage, match=cause):
        decode(data)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("size", [(20_000, 13_001), (60_000, 60_000)])
def test_too_many_pixels_are_refused_from_the_header(size):
    with pytest.raises(ImageTooLarge, match="260 megapixels"):
        decode(png_header(*size))


def test_a_200_megapixel_photo_is_read():
    assert decode(encoded(Image.new("L", (16_320, 12_240))), 110)[1:] == (16_320, 12_240)


def test_too_many_bytes_are_refused_unread(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(images.MAX_BYTES + 1)
    with pytest.raises(ImageTooLarge, match="256 MB"):
        open_photo(tmp_path / "huge.jpg")
