import struct

import pytest
from limits.table import stated
from PIL import Image
from samples import encoded

from vmmr_data.core.images import ImageTooLarge, decode, read_file


def test_file_size(tmp_path):
    most = stated("a photo's file")
    with (path := tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(most)
        assert len(read_file(path)) == most
        file.truncate(most + 1)
    with pytest.raises(ImageTooLarge, match="256 MB"):
        read_file(path)


def test_area():
    def jpeg(width, height):
        """The decoder fills in the pixels that the file lacks."""
        data = encoded(Image.new("L", (8, 8)))
        at = data.index(b"\xff\xc0") + 5
        return data[:at] + struct.pack(">HH", height, width) + data[at + 4 :]

    height = stated("a photo's area") // 20_000
    assert decode(jpeg(20_000, height), at_least=110)[1:] == (20_000, height)
    with pytest.raises(ImageTooLarge, match="260 megapixels"):
        decode(jpeg(20_000, height + 1))


def test_side():
    most = stated("a photo's side")
    assert decode(encoded(Image.new("L", (1, most)), "PNG")).height == most
    with pytest.raises(ImageTooLarge, match="a side is longer"):
        decode(encoded(Image.new("L", (1, most + 1)), "PNG"))


def test_scans():
    def jpeg(scans):
        data = encoded(Image.new("L", (64, 48)), progressive=True)
        last = data[data.rindex(b"\xff\xda") : -2]
        return data[:-2] + last * (scans - data.count(b"\xff\xda")) + data[-2:]

    most = stated("scans of a JPEG")
    assert decode(jpeg(most)).width == 64
    with pytest.raises(ImageTooLarge, match="scans"):
        decode(jpeg(most + 1))
