"""`demo`: `build` against a dealer site served on loopback."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from vmmr_data.chain.building import BuildOptions, BuildSummary, build
from vmmr_data.chain.demo.site import Site
from vmmr_data.chain.demo.stock import adverts_from_table, draw_view_examples, drawn_adverts
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import counted, log
from vmmr_data.core.workspace import PathLike, Workspace
from vmmr_data.curation.cleaning.options import CleanOptions
from vmmr_data.curation.cleaning.refitting import fit_views
from vmmr_data.curation.cleaning.views import own_head_path
from vmmr_data.spiders.options import CrawlOptions

_DRAWN = "drawn pictures"


def demo(
    workspace: PathLike, photos: PathLike | None = None, options: BuildOptions | None = None
) -> BuildSummary:
    """Serve the photos that the table `photos` lists, or else drawn ones, and build from them."""
    workspace = Workspace(workspace)
    table = None if photos is None else Path(photos).expanduser().resolve()
    adverts = adverts_from_table(table) if table else []
    stock = str(table or _DRAWN)
    with workspace.catalog(create=True) as catalog, workspace.lock("demo"):
        last_stock, last_site = catalog.note("demo stock"), catalog.note("demo site")
        others = catalog.value("SELECT 1 FROM listings") and last_stock != stock
        if others or catalog.value("SELECT COUNT(*) > 1 FROM sources"):
            raise VmmrError(f"{workspace.root} holds other photos; give the demo its own with -w")
        catalog.set_note("demo stock", stock)
        if table is None:
            log.info("These pictures are drawn: they show that the chain works, not how well.\n")
            adverts = drawn_adverts(workspace.cache / "demo" / "site")
            _teach_views(workspace)
        # The same port each time, or a second run would take the site for another one.
        port = urlsplit(last_site).port if last_site else None
        try:
            site = Site(adverts, port or 0)
        except OSError as error:
            raise VmmrError(f"cannot serve the demo site on port {port}: {error}") from error
        with site:
            catalog.set_note("demo site", site.url)
            log.info("Serving %s at %s", counted(len(adverts), "car"), site.url)
            options = options or BuildOptions(name="demo")
            crawling = options.crawl or workspace.options(CrawlOptions)
            return build(workspace, site.url, replace(options, crawl=replace(crawling, delay=0)))


def _teach_views(workspace: Workspace) -> None:
    """The shipped filter rejects drawings, so it is shown examples as any user could."""
    if not own_head_path(workspace, workspace.options(CleanOptions).backbone).exists():
        examples = workspace.cache / "demo" / "examples"
        draw_view_examples(examples)
        fitted = fit_views(workspace, examples)
        log.info("Fitted the view filter to %d drawn examples.", sum(fitted.examples.values()))
