"""A real HTTP server on loopback, and a small dealer's site to put on it."""

import io
import json
import threading
import time
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from PIL import Image

CARS = [
    ("Skoda", "Octavia", 2016),
    ("Toyota", "Camry", 2018),
    ("Volkswagen", "Golf", 2014),
    ("Skoda", "Octavia", 2019),
    ("Skoda", "Fabia", 2012),
    ("Toyota", "Camry", 2020),
]


class Answer(NamedTuple):
    body: bytes | str = b""
    status: int = 200
    headers: dict | None = None


class Asked(NamedTuple):
    path: str
    at: float
    headers: dict


def redirect(to):
    return Answer(status=302, headers={"Location": to})


def photo(number):
    file = io.BytesIO()
    Image.new("RGB", (32, 24), (number % 256, 90, 160)).save(file, "JPEG", comment=str(number))
    return file.getvalue()


def advert(make, model, year, photos, title=None, **more):
    title = title or f"{year} {make} {model}"
    car = {
        "@context": "https://schema.org",
        "@type": "Car",
        "name": title,
        "brand": {"@type": "Brand", "name": make},
        "model": model,
        "vehicleModelDate": str(year),
        "image": photos,
        **more,
    }
    gallery = "".join(f'<img src="{escape(url)}">' for url in photos)
    return (
        f'<html><head><title>{escape(title)}</title><script type="application/ld+json">'
        f"{json.dumps(car)}</script></head><body><h1>{escape(title)}</h1>"
        f'<div class="gallery">{gallery}</div></body></html>'
    )


def stock_list(links, next_page=None):
    """`links` holds addresses, or maps each to the title on its card."""
    titles = links if isinstance(links, dict) else dict.fromkeys(links, "See this car")
    items = [
        {"@type": "ListItem", "position": position, "url": url}
        for position, url in enumerate(titles, 1)
    ]
    data = {"@context": "https://schema.org", "@type": "ItemList", "itemListElement": items}
    cards = "".join(
        f'<article class="card"><a href="{escape(url)}"><img src="/thumb.jpg">'
        f"<h2>{title}</h2></a><p>12,500 EUR</p></article>"
        for url, title in titles.items()
    )
    more = f'<a rel="next" href="{escape(next_page)}">Next</a>' if next_page else ""
    return (
        f'<html><head><script type="application/ld+json">{json.dumps(data)}</script></head>'
        f"<body><h1>Our stock</h1><main>{cards}</main>{more}</body></html>"
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.asked.append(Asked(self.path, time.monotonic(), dict(self.headers)))
        answer = site.pages.get(self.path, site.pages.get(self.path.partition("?")[0]))
        if isinstance(answer, list):  # each in turn, and the last from then on
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer = answer(self)
        if not isinstance(answer, Answer):
            answer = Answer("not found", 404) if answer is None else Answer(answer)
        is_text = isinstance(answer.body, str)
        body = answer.body.encode() if is_text else answer.body
        kind = "text/html; charset=utf-8" if is_text else "image/jpeg"
        headers = {"Content-Type": kind, "Content-Length": len(body), **(answer.headers or {})}
        self.send_response(answer.status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = headers["Content-Length"] != len(body)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to text, bytes, an Answer, a function giving one, or a list of these."""

    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = {}
        self.asked = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.stock = f"{self.url}/stock"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def paths(self, start="/"):
        return [asked.path for asked in self.asked if asked.path.startswith(start)]

    def add_car(self, number, photos=2, **more):
        paths = [f"/photos/{number}-{index}.jpg" for index in range(photos)]
        self.pages |= {path: photo(100 * number + index) for index, path in enumerate(paths)}
        self.pages[f"/car/{number}"] = advert(*CARS[number % len(CARS)], paths, **more)
        return f"/car/{number}"

    def list_cars(self, links, a_page=3):
        for start in range(0, len(links), a_page):
            page = start // a_page + 1
            following = f"/stock?page={page + 1}" if links[start + a_page :] else None
            path = "/stock" if page == 1 else f"/stock?page={page}"
            self.pages[path] = stock_list(links[start : start + a_page], following)

    def fill(self, cars=6, photos=2):
        self.list_cars([self.add_car(number, photos) for number in range(cars)])
        return self
