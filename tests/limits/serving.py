"""Short ways to crawl a site on loopback."""

import tempfile

from crawling.dealer_site import Site

import vmmr_data


def site_with(pages):
    site = Site()
    site.pages |= pages
    return site


def crawl(url, **options):
    """The summary, or else the error's words."""
    with tempfile.TemporaryDirectory() as workspace:
        try:
            return vmmr_data.crawl(workspace, url, vmmr_data.CrawlOptions(**options))
        except vmmr_data.VmmrError as error:
            return str(error)


def inspect(url, **options):
    """The model on the page, or else the error's words."""
    try:
        return vmmr_data.inspect(url, options=vmmr_data.CrawlOptions(**options)).model
    except vmmr_data.VmmrError as error:
        return str(error)
