"""Small videos for the tests, as files and as a live stream on loopback."""

import threading
import time
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2

from vmmr_data.searching.video.reading import Video
from vmmr_data.searching.video.sources import find_sources


def film(path, pictures, times=None, rotation=0, rate=10, **container):
    """`times` in seconds. A player turns the pictures by `rotation`, counter-clockwise."""
    with av.open(path, "w", **container) as file:
        stream = file.add_stream("h264", rate=rate, options={"preset": "veryfast", "g": "5"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for at, pixels in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts = round(times[at] * 1000) if times else at
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def watch(path):
    """The video once it is read to its end, its frames' times, and their pixels."""
    with closing(Video(*find_sources([path]))) as video:
        seen = [(frame.time, video.pixels(frame)) for frame in video.frames()]
    return video, *map(list, zip(*seen, strict=True))


@contextmanager
def camera(pictures, rate=25, seconds=60):
    """The address of a Motion JPEG stream that shows `pictures` over and over, at their pace."""
    jpegs = [cv2.imencode(".jpg", pixels[..., ::-1])[1].tobytes() for pixels in pictures]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/live"):
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            start = time.monotonic()
            with suppress(OSError):
                for at in range(round(rate * seconds)):
                    time.sleep(max(start + at / rate - time.monotonic(), 0))
                    jpeg = jpegs[at % len(jpegs)]
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(f"{head}\r\n\r\n".encode() + jpeg + b"\r\n")
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/live"
        finally:
            server.shutdown()
