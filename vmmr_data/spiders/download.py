"""The Scrapy download handler. Scrapy's own take no resolver for one crawl, as the guard needs."""

import os
from contextlib import suppress
from urllib.request import getproxies, proxy_bypass

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from vmmr_data.core.addresses import is_loopback
from vmmr_data.spiders.failures import FetchError, Gone, Transient
from vmmr_data.spiders.guard import Guard, is_numeric
from vmmr_data.spiders.hosts import hosts_of

_TIMEOUT = aiohttp.ClientTimeout(total=300, connect=20, sock_read=30)
_LONGEST_HEADER = 65536  # content security policies pass aiohttp's limit of 8 kB


class GuardedHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hosts = hosts_of(crawler)
        self._guard = Guard(self._hosts.named)
        self._proxies = {
            scheme: URL(proxy if "://" in proxy else f"http://{proxy}")
            for scheme, proxy in getproxies().items()
            if scheme in ("http", "https")
        }
        cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._direct, self._proxied = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=resolver),
                cookie_jar=cookies,
                timeout=_TIMEOUT,
                auto_decompress=False,  # Scrapy does it, under its size limit
                max_field_size=_LONGEST_HEADER,
                max_line_size=_LONGEST_HEADER,
            )
            for resolver in (self._guard, aiohttp.ThreadedResolver())
        )

    async def download_request(self, request: Request) -> Response:
        url = URL(request.url, encoded=True)  # signed addresses break if they are spelt anew
        try:
            return await self._download(request, url, await self._route(url))
        except (aiohttp.ClientError, OSError) as error:
            raise self._explain(request, error) from None

    async def _route(self, url: URL) -> URL | None:
        """The proxy to use, if any, after the checks that the connection itself will not make."""
        host = url.raw_host or ""
        proxy = self._proxies.get(url.scheme)
        if proxy and (is_loopback(host) or proxy_bypass(host)):
            proxy = None
        if is_numeric(host):
            self._guard.check(host, [host])
        elif proxy:
            with suppress(OSError):  # behind a proxy, outside names may not resolve here
                await self._guard.resolve(host)
        return proxy

    async def _download(self, request: Request, url: URL, proxy: URL | None) -> Response:
        limit = request.meta["download_maxsize"]
        too_large = f"larger than {limit // 2**20} MB"
        async with (self._proxied if proxy else self._direct).request(
            request.method,
            url,
            headers=request.headers.to_tuple_list(),
            data=request.body or None,
            proxy=proxy,
            allow_redirects=False,
        ) as answer:
            if (answer.content_length or 0) > limit:
                raise Gone(too_large)
            chunks, size = [], 0
            async for chunk in answer.content.iter_any():
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise Gone(too_large)
        self._hosts[request.url].heard_from(request)
        body, headers = b"".join(chunks), Headers(answer.raw_headers)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(request.url, status=answer.status, headers=headers, body=body)

    def _explain(self, request: Request, error: Exception) -> FetchError:
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            cause = getattr(error.certificate_error, "verify_message", "")
            return FetchError(f"its certificate is not valid ({cause})")
        if isinstance(error, aiohttp.ClientSSLError):
            return FetchError("no secure connection could be made; it may only serve http://")
        if isinstance(error, aiohttp.ClientResponseError) and "Got more than" in error.message:
            return FetchError(f"a header is longer than {_LONGEST_HEADER:,} bytes")
        # A host that has never answered is more likely mistyped than down.
        kind = Transient if self._hosts[request.url].has_answered else FetchError
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return kind("unknown host")
        if isinstance(error, aiohttp.ClientConnectorError):
            cause = os.strerror(error.errno).lower() if error.errno else "no connection"
            by_proxy = isinstance(error, aiohttp.ClientProxyConnectionError)
            return kind(f"{cause} (by the proxy)" if by_proxy else cause)
        if isinstance(error, TimeoutError):
            return kind("no answer in time")
        return Transient("the connection broke off")

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()
