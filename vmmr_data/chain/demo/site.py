"""A dealer site as such sites are made: paged lists, adverts with schema.org data, robots.txt."""

import json
import mimetypes
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, urlsplit

from vmmr_data.core.executor import batched
from vmmr_data.core.files import digest, slug

_CARS_PER_PAGE = 12
_ROBOTS = b"User-agent: *\nDisallow: /account/\n"


@dataclass
class Advert:
    name: str
    title: str
    make: str | None = None
    model: str | None = None
    year: str | None = None
    color: str | None = None
    photos: list[Path] = field(default_factory=list)

    @property
    def address(self) -> str:
        return f"/cars/{slug(self.title)}-{digest(self.name)[:8]}"

    @property
    def gallery(self) -> dict[str, Path]:
        return {
            f"/photos/{digest(self.name)[:8]}/{slug(file.stem)}-{digest(file)[:6]}"
            f".{slug(file.suffix)}": file
            for file in self.photos
        }


class Site(ThreadingHTTPServer):
    """Serves inside a `with` block. `requests` records every path that was asked for."""

    request_queue_size = 128

    def __init__(self, adverts: Sequence[Advert], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.requests: list[str] = []
        self.stock(adverts)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def stock(self, adverts: Sequence[Advert]) -> None:
        self.pages = list(batched(adverts, _CARS_PER_PAGE))
        self.adverts = {advert.address: advert for advert in adverts}
        self.photos = {path: file for advert in adverts for path, file in advert.gallery.items()}

    def answer(self, target: str) -> tuple[str, bytes] | None:
        path, query = urlsplit(target)[2:4]
        if path == "/robots.txt":
            return "text/plain", _ROBOTS
        if path in self.photos and self.photos[path].is_file():
            return mimetypes.guess_type(path)[0] or "image/jpeg", self.photos[path].read_bytes()
        if path in self.adverts:
            return _page(self.adverts[path].title, _advert(self.adverts[path]))
        number = parse_qs(query).get("page", ["1"])[0]
        if path == "/" and number.isdecimal() and 0 < int(number) <= len(self.pages):
            return _page("Used cars", self._list(int(number)))
        return None

    def _list(self, number: int) -> str:
        cards = "".join(
            f'<li><a href="{advert.address}"><img src="{next(iter(advert.gallery))}" width="200">'
            f"{escape(advert.title)}</a></li>"
            for advert in self.pages[number - 1]
        )
        more = f'<a rel="next" href="/?page={number + 1}">Next</a>' * (number < len(self.pages))
        return f"<ul>{cards}</ul>{more}"


def _advert(advert: Advert) -> str:
    facts = {
        "@context": "https://schema.org",
        "@type": "Car",
        "name": advert.title,
        "brand": advert.make and {"@type": "Brand", "name": advert.make},
        "model": advert.model,
        "vehicleModelDate": advert.year,
        "color": advert.color,
        "image": list(advert.gallery),
    }
    data = json.dumps({key: value for key, value in facts.items() if value}).replace("<", "\\u003c")
    images = "".join(f'<img src="{path}" width="400">' for path in advert.gallery)
    return f'<script type="application/ld+json">{data}</script><div class="gallery">{images}</div>'


def _page(title: str, content: str) -> tuple[str, bytes]:
    page = (
        f"<!doctype html><title>{escape(title)}</title>"
        '<nav><a href="/">Stock</a> <a href="/account/">Sign in</a></nav>'
        f"<main><h1>{escape(title)}</h1>{content}</main>"
    )
    return "text/html; charset=utf-8", page.encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Site

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        if (answer := self.server.answer(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", answer[0])
        self.send_header("Content-Length", str(len(answer[1])))
        self.end_headers()
        self.wfile.write(answer[1])

    def log_message(self, *_: object) -> None:
        """Requests are not worth a line each."""
