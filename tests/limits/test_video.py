import socket
from unittest.mock import patch

import pytest
from limits.table import stated
from PIL import Image

from vmmr_data.searching.video import reading
from vmmr_data.searching.video.sources import VideoError, find_sources


def opened(video):
    return reading.Video(*find_sources([video]))


def test_frame(tmp_path):
    height = stated("a video's frame") // 8000
    for name, rows in (("inside.mjpeg", height), ("past.mjpeg", height + 1)):
        Image.new("L", (8000, rows)).save(tmp_path / name, "JPEG")
    assert opened(tmp_path / "inside.mjpeg").size == (8000, height)
    with pytest.raises(VideoError, match="more than 64 megapixels"):
        opened(tmp_path / "past.mjpeg")


def test_silence():
    assert stated("silence of a stream") == reading._PATIENCE
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        patch.object(reading, "_PATIENCE", 0.3),
        pytest.raises(VideoError, match="no answer"),
    ):
        opened(f"tcp://127.0.0.1:{silent.getsockname()[1]}")
