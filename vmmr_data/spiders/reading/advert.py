"""Reads a page as one vehicle's advert, and weighs the signs that it is one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading.albums import read_album
from vmmr_data.spiders.reading.claims import Claim
from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.facts import choose_facts
from vmmr_data.spiders.reading.gallery import choose_photos
from vmmr_data.spiders.reading.pages import DetailPage
from vmmr_data.spiders.reading.pairs import labelled_claims, marked_claims
from vmmr_data.spiders.reading.places import identifiers, identity, slug
from vmmr_data.spiders.reading.records import State
from vmmr_data.spiders.reading.schema import Schema
from vmmr_data.spiders.reading.shown import shown_album
from vmmr_data.spiders.reading.titles import is_known, read_vehicle
from vmmr_data.spiders.reading.unlabelled import (
    bold_titles,
    split_title,
    summary_claims,
    text_title,
)
from vmmr_data.spiders.reading.words import PRICE_OR_MILEAGE, YEAR, label, topics

_DATES = {"year", "production", "registration"}


@dataclass(frozen=True)
class Sources:
    """All that is read once from a page, whichever kind it turns out to be."""

    document: Document
    subject: Node | None
    """The heading of the vehicle that the page is surely about."""
    headings: list[Node]
    """The subject, or else the headings outside the cards that name a vehicle."""
    cards: set[str]
    """The identities of the adverts that it links to."""
    schema: Schema
    state: State
    names: Names


def read_advert(sources: Sources, given: list[Claim]) -> tuple[DetailPage, int]:
    """The page as an advert, and how many signs say that it is one. `given` outranks the page."""
    document, schema, state, names = sources.document, sources.schema, sources.state, sources.names
    headings = [Claim("title", document.text(node), node.tag) for node in sources.headings[:1]]
    if not any(names.read_title(claim.value).make for claim in headings):
        headings = [*split_title(document, names), *headings]
    is_numbered = bool(identifiers(document.url))
    metadata = list(_metadata(document))
    titles = (claim.value for claim in [*headings, *metadata] if claim.field == "title")
    titled = next(filter(None, (read_vehicle(names, title) for title in titles)), None)
    items = schema.own_items(sources.cards, titled, names)
    records = state.own_records(titled)
    described = [claim for item in items for claim in schema.claims(item)]
    labelled = list(labelled_claims(document))
    hinted = [*metadata, *marked_claims(document)]
    if is_known(names, titled):
        hinted = [claim for claim in hinted if claim.field not in ("make", "model")]
    claims = [
        *(headings if sources.subject else []),
        *described,
        *labelled,
        *(claim for record in records for claim in state.claims(record)),
        *headings,
        *hinted,
        *summary_claims(document, names),
        *bold_titles(document),
        *(text_title(document, names) if labelled or is_numbered else []),
        *(Claim("seller", name, "") for name in (*schema.sellers, *state.sellers())),
    ]
    settled = {claim.field for claim in given} - {"title"}
    settled |= _DATES if settled & _DATES else set()
    page = choose_facts(given + [claim for claim in claims if claim.field not in settled], names)

    stated = [
        read_album(
            document, schema.follow(item.data.get("image")), "image", f"{item.origin}: image"
        )
        for item in items
    ]
    embedded, loose = state.albums(records)
    posted = [a for a in document.meta("og:image") if "generic" not in topics(a.rpartition("/")[2])]
    shared = read_album(document, posted, "image", "og:image")
    covers = [photo for album in (*stated, *embedded, shared) for photo in album.photos]
    shown = shown_album(document, covers, page.model, next(iter(sources.headings), None))
    photos, origin = choose_photos(shown, stated + embedded, shared, loose)
    if photos:
        page = replace(page, photos=photos, origins=page.origins | {"photos": origin})

    specifications = len({claim.field for claim in labelled if _is_specification(claim, names)})
    is_described = any(claim.field not in ("title", "make", "model") for claim in described) or any(
        item.data.get("image") or item.data.get("offers") for item in items
    )
    # "Ford servicing" reads as a make and an unknown model too.
    is_filed = is_numbered or (sources.subject and "advert" in topics(slug(document.url)))
    is_named = (
        is_known(names, names.resolve(make=page.make, model=page.model))
        or (page.year and (page.make or page.model))
        or (page.model and (is_filed or specifications))
    )
    if not (is_named or specifications > 1 or is_described):
        return page, 0
    return page, (
        3 * is_described
        + any(item.address and identity(item.address) in document.identities for item in items)
        + 2 * bool(records and embedded)
        + min(specifications, 3)
        + bool(page.model)
        + bool(page.year)
        + bool(page.vin)
        + (bool(photos) and origin != shared.origin)
        + (len(photos) > 2)
        + is_numbered
        + _states_price(document)
    )


def _is_specification(claim: Claim, names: Names) -> bool:
    """A search form has the same labels, but not one plain value beside each."""
    if claim.field in ("year", "registration"):
        return len(YEAR.findall(claim.value[:60])) == 1
    if claim.field in ("mileage", "vin"):
        return any(map(str.isdigit, claim.value[:20]))
    checks = {"make": names.known_make, "color": names.color}
    if claim.field in checks:
        return bool(checks[claim.field](claim.value))
    return claim.field in ("model", "fuel", "gearbox") and len(claim.value) < 30


def _metadata(document: Document) -> Iterator[Claim]:
    """From OpenGraph, with its product: and vehicle: extensions, and the title element."""
    for node in document.by_tag["meta"]:
        name = node.attrs.get("property") or node.attrs.get("name", "")
        prefix, _, last = name.rpartition(":")
        field = {"title": "title", "site_name": "seller"}.get(last) or label(last)
        if field and prefix in ("og", "product", "vehicle", "car", "auto", "twitter"):
            yield Claim(field, " ".join(node.attrs.get("content", "")[:300].split()), name)
    yield Claim("title", document.title, "title")


def _states_price(document: Document) -> bool:
    return any(
        len(text) < 200
        and document.is_main(owner)
        and not owner.link
        and PRICE_OR_MILEAGE.search(text)
        for text, owner in zip(document.texts, document.owners, strict=True)
    )
