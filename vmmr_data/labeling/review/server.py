"""The routes. All work runs on threads, each on a connection of its own to the catalog."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.executor import usable_cores
from vmmr_data.core.names import Names
from vmmr_data.core.workspace import Workspace
from vmmr_data.labeling.review import browsing
from vmmr_data.labeling.review.cards import Card, Change
from vmmr_data.labeling.review.guard import add_headers, guard
from vmmr_data.labeling.review.journal import Journal, Step
from vmmr_data.labeling.review.pictures import SIZES, picture
from vmmr_data.labeling.review.queues import QUEUES

_PAGE = Path(__file__).with_name("page")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LARGEST_REQUEST = 16 * 2**20

Row = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Server:
    def __init__(self, workspace: Workspace, token: str) -> None:
        self.journal = Journal()
        self._workspace, self._token = workspace, token
        self._files = {file.name: file for file in _PAGE.iterdir() if file.suffix in _TYPES}
        # Apart, so that neither a slow photo nor a stage's lock holds up the rest.
        self._readers = ThreadPoolExecutor(4)
        self._decoders = ThreadPoolExecutor(min(usable_cores(), 6))
        self._writer = ThreadPoolExecutor(1)

    def app(self) -> web.Application:
        middlewares = [guard(self._token), _explain_errors]
        app = web.Application(middlewares=middlewares, client_max_size=_LARGEST_REQUEST)
        app.on_response_prepare.append(add_headers)
        queue, size = f"{{queue:{'|'.join(QUEUES)}}}", f"{{size:{'|'.join(SIZES)}}}"
        app.add_routes(
            [
                web.get("/", self._page),
                web.get("/{token}/page/{file}", self._file),
                web.get("/{token}/workspace", self._about),
                web.get("/{token}/choices", self._choices),
                web.get(f"/{{token}}/{queue}/count", self._count),
                web.get(f"/{{token}}/{queue}/keys", self._keys),
                web.post(f"/{{token}}/{queue}/cards", self._cards),
                web.get("/{token}/photos/keys", self._rows),
                web.post("/{token}/photos/cards", self._row_cards),
                web.get("/{token}/photos/{id}/facts", self._facts),
                web.get(f"/{{token}}/photos/{{id}}/{size}", self._picture),
                web.post("/{token}/save", self._save),
                web.post("/{token}/undo", self._undo),
            ]
        )
        return app

    def close(self) -> None:
        """Finishes the saves that were asked for."""
        self._readers.shutdown(cancel_futures=True)
        self._decoders.shutdown(cancel_futures=True)
        self._writer.shutdown()

    def _current(self) -> Workspace:
        """With `vmmr.toml` as it is now: saving under older aliases would bring them back."""
        if (fresh := Workspace(self._workspace)).settings != self._workspace.settings:
            self._workspace = fresh
        return self._workspace

    async def _read(self, work: Callable[[Catalog, Names], object]) -> web.Response:
        def run() -> bytes:
            workspace = self._current()
            with workspace.catalog() as catalog:
                return msgspec.json.encode(work(catalog, workspace.names))

        return _json(await asyncio.wrap_future(self._readers.submit(run)))

    async def _write(self, work: Callable[[Workspace], Step]) -> web.Response:
        saving = asyncio.wrap_future(self._writer.submit(lambda: work(self._current())))
        step = await asyncio.shield(saving)  # even if the tab closes meanwhile
        return _json(msgspec.json.encode({"step": step.number, "said": step.said}))

    async def _page(self, _: web.Request) -> web.Response:
        html = (_PAGE / "index.html").read_text(encoding="utf-8")
        link = '<link rel="modulepreload" href="/{{token}}/page/{}">'
        modules = "\n".join(link.format(name) for name in self._files if name.endswith(".js"))
        html = html.replace("{modules}", modules).replace("{token}", self._token)
        return web.Response(text=html, content_type="text/html")

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info["file"])):
            raise web.HTTPNotFound
        body, kind = file.read_bytes(), _TYPES[file.suffix]
        return web.Response(body=body, content_type=kind, charset="utf-8")

    async def _about(self, _: web.Request) -> web.Response:
        name = self._workspace.root.name.encode(errors="replace").decode()
        return await self._read(lambda c, _: {"name": name, "statuses": browsing.statuses(c)})

    async def _choices(self, _: web.Request) -> web.Response:
        return await self._read(browsing.choices)

    async def _count(self, request: web.Request) -> web.Response:
        kind = QUEUES[request.match_info["queue"]]
        return await self._read(lambda catalog, names: len(kind(catalog, names).keys()))

    async def _keys(self, request: web.Request) -> web.Response:
        kind = QUEUES[request.match_info["queue"]]
        return await self._read(lambda catalog, names: kind(catalog, names).keys())

    async def _cards(self, request: web.Request) -> web.Response:
        kind = QUEUES[request.match_info["queue"]]
        sent: list[Any] = await _body(request, list)
        keys = [msgspec.convert(key, kind.key_type) for key in sent]

        def cards(catalog: Catalog, names: Names) -> list[Card]:
            return list(map(kind(catalog, names).card, keys))

        return await self._read(cards)

    async def _rows(self, request: web.Request) -> web.Response:
        return await self._read(lambda c, _: msgspec.Raw(browsing.matching_rows(c, request.query)))

    async def _row_cards(self, request: web.Request) -> web.Response:
        rows = await _body(request, list[Row])
        return await self._read(lambda c, _: [browsing.row_card(c, row) for row in rows])

    async def _facts(self, request: web.Request) -> web.Response:
        return await self._read(lambda c, _: browsing.facts(c, request.match_info["id"]))

    async def _picture(self, request: web.Request) -> web.Response:
        photo, size = request.match_info["id"], SIZES[request.match_info["size"]]
        decoding = self._decoders.submit(picture, self._workspace, photo, size)
        if not (jpeg := await asyncio.wrap_future(decoding)):
            raise web.HTTPNotFound
        headers = {"Cache-Control": "private, max-age=3600"}
        return web.Response(body=jpeg, content_type="image/jpeg", headers=headers)

    async def _save(self, request: web.Request) -> web.Response:
        changes = await _body(request, list[Change])
        return await self._write(lambda workspace: self.journal.save(workspace, changes))

    async def _undo(self, _: web.Request) -> web.Response:
        return await self._write(self.journal.undo)


@web.middleware
async def _explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (VmmrError, msgspec.DecodeError, UnicodeError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except (sqlite3.OperationalError, OSError) as error:
        raise web.HTTPServiceUnavailable(text=str(error)) from None


async def _body(request: web.Request, kind: Any) -> Any:
    return msgspec.json.decode(await request.read(), type=kind)


def _json(body: bytes) -> web.Response:
    return web.Response(body=body, content_type="application/json")
