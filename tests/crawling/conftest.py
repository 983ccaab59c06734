import socket

import pytest
from crawling.dealer_site import Site

from vmmr_data.spiders import stage
from vmmr_data.spiders.options import CrawlOptions


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """A stub resolver: `*.test` is this machine, and no other name exists. Lists what was asked."""
    real, asked = socket.getaddrinfo, []

    def resolve(host, *rest, **options):
        asked.append(host)
        if host in ("127.0.0.1", "localhost") or host.endswith(".test"):
            return real("127.0.0.1", *rest, **options)
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    for name in ("http_proxy", "https_proxy", "no_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return asked


@pytest.fixture
def site():
    server = Site()
    yield server
    server.stop()


@pytest.fixture
def other_site():
    server = Site()
    yield server
    server.stop()


@pytest.fixture
def crawl(workspace):
    return lambda urls, **options: stage.crawl(workspace, urls, CrawlOptions(**options))


@pytest.fixture
def query(workspace):
    def rows(sql):
        with workspace.catalog() as catalog:
            return [row[0] if len(row) == 1 else tuple(row) for row in catalog.execute(sql)]

    return rows
