"""Applies a profile's selectors to a page."""

from dataclasses import dataclass, field
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from lxml import etree

from vmmr_data.core.addresses import without_tracking
from vmmr_data.core.errors import UsageError
from vmmr_data.spiders.reading import places
from vmmr_data.spiders.reading.claims import FROM_PROFILE, Claim
from vmmr_data.spiders.reading.document import Document
from vmmr_data.spiders.reading.literals import parse_script
from vmmr_data.spiders.reading.pagination import with_page
from vmmr_data.spiders.reading.profile import DETAIL_FIELDS, Profile
from vmmr_data.spiders.reading.state import plain_text

_ADDRESS_ATTRIBUTES = ("href", "data-href", "data-src", "src", "content")
_MOST_VALUES = 5


@dataclass(frozen=True)
class Selection:
    """What a profile's selectors find. The generic reader supplies the rest."""

    claims: list[Claim] = field(default_factory=list)
    photos: list[str] = field(default_factory=list)
    listings: list[str] = field(default_factory=list)
    next_page: str | None = None
    is_advert: bool = False


def apply_profile(profile: Profile, document: Document) -> Selection:
    if not profile.covers(document.url):
        return Selection()
    found = {name: _select(profile, name, document) for name in profile.rules}
    claims = [
        Claim(name, text, FROM_PROFILE)
        for name in DETAIL_FIELDS
        for value in found.get(name, [])[:_MOST_VALUES]
        if name != "photos" and (text := plain_text(_text(value)))
    ]
    photos, listings, following = (
        _addresses(found.get(name, []), document) for name in ("photos", "listings", "next_page")
    )
    if not following and profile.page_parameter:
        stated = dict(places.parameters(document.url)).get(profile.page_parameter, "")
        number = int(stated) if stated.isdecimal() and len(stated) < 9 else 1
        following = [with_page(document.url, number + 1, profile.page_parameter)]
    # A selector such as "h1" matches on any page, so only the gallery or the make tells an advert.
    telling = {claim.field for claim in claims} - {"title"}
    is_advert = bool(photos) if "photos" in profile.rules else len(telling) > 1 and not listings
    listings = list(dict.fromkeys(map(without_tracking, listings)))
    return Selection(claims, photos, listings, next(iter(following), None), is_advert)


def _select(profile: Profile, name: str, document: Document) -> list[Any]:
    rule = profile.rules[name]
    try:
        found = _as_list(document.root.xpath(rule.xpath))
    except etree.XPathError as error:
        raise UsageError(
            f"profile {profile.name}: {name} is not a valid selector: {error}"
        ) from error
    if rule.json is None:
        return found
    values = []
    for holder in found:
        try:
            values += _as_list(jmespath.search(rule.json, parse_script(_text(holder))))
        except (JMESPathError, RecursionError):  # the page's data has another shape
            continue
    return values


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(value: Any) -> Any:
    return value.get("content") or " ".join(value.itertext()) if etree.iselement(value) else value


def _addresses(values: list[Any], document: Document) -> list[str]:
    written = (
        next(filter(None, map(value.get, _ADDRESS_ATTRIBUTES)), None)
        if etree.iselement(value)
        else value
        for value in values
    )
    found = (document.address(text) for text in written if isinstance(text, str))
    return list(dict.fromkeys(filter(None, found)))
