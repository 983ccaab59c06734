import pytest

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading import read_page


@pytest.fixture(scope="session")
def read():
    """Reads a body inside a small dealer's page, with its logo, menu, banner and footer."""
    names = Names()

    def read(body, path="/car/17", head="", title="Hillside Motors", profile=None, bare=False):
        html = f"""<!doctype html><html><head><title>{title}</title>{head}</head><body>
            <div class="top"><a href="/"><img src="/img/hillside.png"></a>
            <a href="/stock">Used cars</a> <a href="/about">About</a> <a href="/contact">Contact</a>
            </div>{body}<footer>© 2024 Hillside Motors <img src="/img/cards.jpg"></footer>"""
        url = path if "://" in path else f"https://dealer.example{path}"
        return read_page(body if bare else html, url, names, profile)

    return read
