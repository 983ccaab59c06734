"""Who may talk to the server, and what a browser may do with its answers."""

import hmac
import re

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

# Any port, so that a tunnel may choose its own: a rebound DNS name is told by the name alone.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(token: str) -> Middleware:
    """The token travels in each address. A cookie would also go to every other local port."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "").lower()
        if not _LOOPBACK.fullmatch(host):
            raise web.HTTPForbidden(text="This page is served to 127.0.0.1 and localhost only.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="This page does not answer other sites.")
        offered = request.match_info.get("token") or request.query.get("token", "")
        if not (offered.isascii() and hmac.compare_digest(offered, token)):
            raise web.HTTPForbidden(text="Open the address that `vmmr-data review` printed.")
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
