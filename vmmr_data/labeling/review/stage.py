"""`review`: a local page for the decisions that need a person."""

import asyncio
import os
import secrets
import socket
import sys
import threading
import time
import webbrowser
from typing import Self

from aiohttp import web

from vmmr_data.core.errors import VmmrError
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.labeling.review.server import Server

_HOST = "127.0.0.1"


class Review:
    """A page that is served from a background thread until `close`, or the end of a `with`."""

    def __init__(self, workspace: Workspace, listener: socket.socket) -> None:
        self.port: int = listener.getsockname()[1]
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://{_HOST}:{self.port}/?token={self.token}"
        self._server = Server(workspace, self.token)
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, args=[listener], daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Review({self.url!r})"

    @property
    def saved(self) -> int:
        """How many decisions were saved and not undone. A screenful counts as one."""
        return self._server.journal.saved

    def wait(self) -> None:
        """Serve until Ctrl-C, or until another thread calls `close`."""
        while not self._closing.is_set():
            time.sleep(0.2)

    def close(self) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run(self, listener: socket.socket) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        # A thumbnail that was scrolled past is cancelled. No log, since addresses hold the token.
        runner = web.AppRunner(
            self._server.app(), handler_cancellation=True, shutdown_timeout=1, access_log=None
        )
        try:
            await runner.setup()
            await web.SockSite(runner, listener).start()
            await self._closing.wait()
        finally:
            self._closing.set()
            await runner.cleanup()
            self._server.close()


def review(workspace: PathLike, *, port: int = 0, open_browser: bool = True) -> Review:
    """Serve the review page on loopback, and return as soon as it listens. Port 0 is any free one.

    It takes no lock, so stages can run beside it.
    """
    require(0 <= port <= 65535, "port must be between 0 and 65535")
    workspace = Workspace(workspace)
    with workspace.catalog() as catalog:
        if not catalog.value("SELECT 1 FROM photos"):
            raise workspace.empty_error()
        workspace.follow_labels(catalog)
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise VmmrError(f"cannot listen on port {port}: {cause}; choose another --port") from None
    page = Review(workspace, listener)
    if open_browser and _has_display():
        threading.Thread(target=webbrowser.open, args=[page.url], daemon=True).start()
    return page


def _has_display() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    hints = {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, hints))
