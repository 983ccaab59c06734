import os
import threading
from fractions import Fraction

import av
import numpy as np
import pytest
from filming import camera, film, watch
from PIL import Image, ImageOps

from vmmr_data import VmmrError
from vmmr_data.searching.video.annotating import annotate
from vmmr_data.searching.video.live import newest_runs
from vmmr_data.searching.video.reading import Frame
from vmmr_data.searching.video.sources import find_sources, fingerprint


def noise(count):
    return list(np.random.default_rng(0).integers(0, 255, (count, 48, 64, 3), np.uint8))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotated_video_is_read_upright(tmp_path, turns):
    upright = np.zeros((48, 64, 3), np.uint8)
    upright[:16, :16] = 255
    stored = np.ascontiguousarray(np.rot90(upright, -turns))
    video, _, [pixels] = watch(film(tmp_path / "a.mp4", [stored], rotation=90 * turns))
    assert video.size == (64, 48)
    assert np.abs(pixels.astype(int) - upright).mean() < 2


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_variable_frame_rate_keeps_its_times(tmp_path, suffix):
    times = [0, 0.04, 0.08, 0.5, 0.52, 3, 3.1, 3.2]
    video, read, _ = watch(film(tmp_path / f"a{suffix}", noise(8), times))
    assert (read, video.notes) == (pytest.approx(times), [])


@pytest.mark.parametrize("suffix", [".avi", ".flv", ".h264"])
def test_containers_with_poor_times_still_count_evenly(tmp_path, suffix):
    _, read, _ = watch(film(tmp_path / f"a{suffix}", noise(12)))
    assert read == pytest.approx([at / 10 for at in range(12)])


def test_times_start_at_zero_and_run_on_where_recordings_were_joined(tmp_path):
    part = film(tmp_path / "a.ts", noise(20), [500 + at / 10 for at in range(20)]).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    assert watch(tmp_path / "joined.ts")[1] == pytest.approx([at / 10 for at in range(40)])


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_cut_off_video_is_read_up_to_the_cut_and_says_so(tmp_path, name, options):
    file = film(tmp_path / name, noise(40), container_options=options)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    video, times, _ = watch(file)
    assert 15 < len(times) < 25
    assert times[:15] == pytest.approx([at / 10 for at in range(15)])
    assert video.notes == [f"it is cut off at {video.seconds:.1f} s of 4.0 s"]


def test_what_is_no_video_is_refused(tmp_path):
    whole = film(tmp_path / "whole.mp4", noise(10)).read_bytes()
    for name, data in {"a.mp4": whole[:5000], "b.mp4": b"", "c.txt": b"a report\n" * 500}.items():
        (tmp_path / name).write_bytes(data)
        with pytest.raises(VmmrError, match=f"{name}.*(not a video|holds no video)"):
            watch(tmp_path / name)


def test_folders_are_searched_once_each_and_without_our_own_output(tmp_path):
    (tmp_path / "day").mkdir()
    for name in ("day/b.MOV", "a: 12%d.mp4", "a.annotated.mp4", "._a.mp4", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "day/up").symlink_to(tmp_path)
    found = find_sources([tmp_path, tmp_path / "day/b.MOV"])
    assert [source.file.name for source in found] == ["a: 12%d.mp4", "b.MOV"]
    with pytest.raises(VmmrError, match="no video file or folder"):
        find_sources([tmp_path / "gone.mp4"])


def test_a_file_is_known_again_when_moved_but_not_when_written_over(tmp_path):
    file = film(tmp_path / "a.mp4", noise(2))
    before = fingerprint(file)
    file = file.rename(tmp_path / "b.mp4")
    assert fingerprint(file) == before
    os.utime(file, (0, 0))
    assert fingerprint(file) != before


def test_a_password_stays_out_of_names_and_errors():
    with camera(noise(1)) as address, pytest.raises(VmmrError) as refusal:
        watch(address.replace("//", "//me:s3cret@").replace("live", "gone?token=s3cret"))
    assert "404" in str(refusal.value)
    assert "s3cret" not in str(refusal.value)


def test_a_stream_without_times_goes_by_the_clock():
    with camera(noise(1), rate=2, seconds=1.5) as address:
        video, times, _ = watch(address)
    assert (video.is_live, len(times)) == (True, 3)
    assert times != pytest.approx([0, 0.04, 0.08])  # the 25 frames a second that FFmpeg assumes


def test_a_slow_reader_of_a_live_stream_gets_the_newest_frames():
    is_busy, is_sent = threading.Event(), threading.Event()

    def frames():
        yield Frame(1, 0, None)
        is_busy.wait()
        yield from (Frame(number, number / 25, None) for number in range(2, 1001))
        is_sent.set()

    runs = newest_runs(frames(), 0.2)
    assert [frame.number for frame in next(runs)] == [1]
    is_busy.set()
    is_sent.wait()
    assert [[frame.number for frame in run] for run in runs] == [list(range(986, 1001))]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_mirrored_picture_is_not_read_upside_down(tmp_path, orientation):
    stored = Image.new("RGB", (64, 48))
    stored.paste("white", (0, 0, 32, 16))
    (exif := stored.getexif())[0x0112] = orientation
    stored.save(file := tmp_path / "a.jpg", exif=exif)
    video, _, [pixels] = watch(file)
    with Image.open(file) as opened:
        assert np.abs(pixels.astype(int) - ImageOps.exif_transpose(opened)).mean() < 2
    assert "single picture" in video.notes[0]


def test_a_songs_cover_is_no_video(tmp_path):
    with av.open(tmp_path / "a.flac", "w") as file:
        sound, cover = file.add_stream("flac", rate=8000), file.add_stream("png")
        cover.disposition = av.stream.Disposition.attached_pic
        cover.codec_context.width, cover.codec_context.height = 64, 48
        cover.codec_context.pix_fmt = "rgb24"
        file.mux(cover.encode(av.VideoFrame.from_ndarray(*noise(1))) + cover.encode())
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 16000), np.int16))
        silence.sample_rate = 8000
        file.mux(sound.encode(silence) + sound.encode())
    with pytest.raises(VmmrError, match="holds no video"):
        watch(tmp_path / "a.flac")


def test_an_annotated_video_keeps_wide_pixels_wide(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as file:
        stream = file.add_stream("h264", rate=10)
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        file.mux(stream.encode(av.VideoFrame.from_ndarray(*noise(1))) + stream.encode())
    annotate(*find_sources([tmp_path / "a.mp4"]), 1, [], tmp_path / "b.mp4")
    assert watch(tmp_path / "b.mp4")[0].pixel_aspect == 2
