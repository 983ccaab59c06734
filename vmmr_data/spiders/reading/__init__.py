"""Reads a dealer's page with no rules for its site: text in, a dataclass out."""

from vmmr_data.spiders.reading.pages import DetailPage, ListPage
from vmmr_data.spiders.reading.profile import Profile, load_profile
from vmmr_data.spiders.reading.reader import read_page

__all__ = ["DetailPage", "ListPage", "Profile", "load_profile", "read_page"]
