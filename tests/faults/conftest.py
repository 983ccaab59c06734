import pytest
from crawling.dealer_site import Site
from faults.stages import PLACE, Story


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    site = Site()
    yield Story(tmp_path_factory.mktemp("story"), site)
    site.stop()


@pytest.fixture
def root(tmp_path):
    """Where the workspace has been moved to."""
    return tmp_path / PLACE
