"""The crawl stage: from addresses to listings in the catalog and photos under `raw/`."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

from vmmr_data.core.addresses import host_of, page_key, site_of, start_address
from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.errors import UsageError, VmmrError
from vmmr_data.core.intake import Intake
from vmmr_data.core.progress import log, progress
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.spiders.adverts import Adverts
from vmmr_data.spiders.options import CrawlOptions
from vmmr_data.spiders.photos import PhotoQueue
from vmmr_data.spiders.runtime import run_spider
from vmmr_data.spiders.spider import DealerSpider
from vmmr_data.spiders.summary import CrawlSummary
from vmmr_data.spiders.walk import Walk

_Feed = Callable[[DealerSpider, Intake, PhotoQueue], Awaitable[None]]


def crawl(
    workspace: PathLike, urls: str | Sequence[str], options: CrawlOptions | None = None
) -> CrawlSummary:
    """Collect the listings that `urls` lead to, and their photos. Only what is new is fetched.

    Raises VmmrError where an address yields nothing or a site cuts the crawl short; what was
    stored until then stays, and the next run goes on from there.
    """
    workspace = Workspace(workspace)
    options = options or workspace.options(CrawlOptions)
    starts = list(dict.fromkeys(map(start_address, [urls] if isinstance(urls, str) else urls)))
    if not starts:
        raise UsageError("name at least one address to crawl")
    summary = CrawlSummary()
    problems: list[str] = []

    async def feed(spider: DealerSpider, intake: Intake, photos: PhotoQueue) -> None:
        adverts = Adverts(intake, photos, options, summary)
        for start, source in sources.items():
            if adverts.ledger.is_forgotten(source):
                log.warning("skipping %s, which was removed with `forget`", source)
                continue
            intake.add_source(source, "site")
            if adverts.room > 0 and (problem := await Walk(spider, adverts, source, start).run()):
                problems.append(problem)
        for source in dict.fromkeys(sources.values()):
            await photos.add_backlog(source)

    with workspace.stage("crawl", options, create=True) as catalog:
        sources = _sources(catalog, starts)
        for source in dict.fromkeys(sources.values()):
            Intake(workspace, catalog).queue_lost(source)
        try:
            closed = _run(workspace, options, map(host_of, starts), summary, feed)
        finally:
            _drop_fruitless(catalog, sources.values())
        if problems := closed or problems or _why_nothing(catalog, sources.values(), summary):
            kept = f". Stored {summary.gains}; run it again to go on" if summary.photos else ""
            raise VmmrError("; ".join(problems) + kept)
    return summary


def fetch_photos(
    workspace: PathLike, source: str, options: CrawlOptions | None = None
) -> CrawlSummary:
    """Download the pending photos of one source. The user gave them, so each is a start host.

    Photos that fail are counted in the summary, and stay listed for the next run.
    """
    workspace = Workspace(workspace)
    options = options or workspace.options(CrawlOptions)
    summary = CrawlSummary()
    with workspace.stage("crawl", options) as catalog:
        pending = catalog.execute(
            """SELECT url FROM downloads JOIN listings ON listing = id
               WHERE source = ? AND (NOT final OR ?)""",
            (source, options.refresh),
        )
        if hosts := {host_of(url) for (url,) in pending}:
            _run(workspace, options, hosts, summary, lambda _, __, queue: queue.add_backlog(source))
    return summary


def _run(
    workspace: Workspace,
    options: CrawlOptions,
    start_hosts: Iterable[str],
    summary: CrawlSummary,
    feed: _Feed,
) -> list[str]:
    """Fetch the photos that `feed` queues. Returns a line for each host that had to be left."""

    async def job(spider: DealerSpider) -> list[str]:
        with workspace.catalog() as catalog:  # a connection serves one thread
            intake = Intake(workspace, catalog)
            photos = PhotoQueue(spider, intake, summary, bar)
            await photos.work_during(feed(spider, intake, photos))
        hosts = spider.hosts.items()
        return [
            f"stopped asking {site}: {host.closed_by}" for site, host in hosts if host.closed_by
        ]

    with progress("Crawling", None) as bar:
        return run_spider(job, options, workspace.names, start_hosts)


def _sources(catalog: Catalog, starts: list[str]) -> dict[str, str]:
    """Each start's site, as it was first spelt: with or without `www.`, it is one source."""
    known = catalog.column("SELECT address FROM sources WHERE kind = 'site'")
    spelt = {page_key(site): site for site in known}
    return {start: spelt.setdefault(page_key(site_of(start)), site_of(start)) for start in starts}


def _drop_fruitless(catalog: Catalog, sources: Iterable[str]) -> None:
    """A site that gave no car leaves no trace, so the next attempt starts afresh."""
    catalog.execute(
        f"""DELETE FROM sources WHERE address {AMONG}
            AND NOT EXISTS (SELECT 1 FROM listings WHERE source = address)
            AND NOT EXISTS (SELECT 1 FROM visits WHERE source = address AND found = 'car')""",
        [among(sources)],
    )


def _why_nothing(catalog: Catalog, sources: Iterable[str], summary: CrawlSummary) -> list[str]:
    """Cars were found. Says why the workspace still has no photo from these sites, if so."""
    of_sites, sites = f"listing IN (SELECT id FROM listings WHERE source {AMONG})", among(sources)
    if summary.photos or catalog.value(f"SELECT 1 FROM photos WHERE {of_sites}", sites):
        return []
    if summary.listings or summary.known_listings:
        failed = f"""SELECT url || ': ' || failure FROM downloads
                     WHERE failure IS NOT NULL AND {of_sites} LIMIT 1"""
        return [f"no photo could be fetched; {why}" for why in catalog.column(failed, sites)]
    if summary.left_out:
        return [f"a filter, the quota or `forget` left out all {summary.left_out:,} cars found"]
    if summary.without_photos:
        return ["the adverts show no photos; --render or --profile can help"]
    return []
