"""Reads a page as one vehicle's advert, and weighs the signs that it is one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading.albums import Album, read_album
from vmmr_data.spiders.reading.claims import Claim
from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.facts import choose_facts
from vmmr_data.spiders.reading.gallery import choose_photos
from vmmr_data.spiders.reading.pages import DetailPage
from vmmr_data.spiders.reading.pairs import labelled_claims, marked_claims
from vmmr_data.spiders.reading.places import identifiers, identity
from vmmr_data.spiders.reading.records import State
from vmmr_data.spiders.reading.schema import Schema
from vmmr_data.spiders.reading.shown import shown_album
from vmmr_data.spiders.reading.titles import read_vehicle, vehicle_headings
from vmmr_data.spiders.reading.words import PRICE_OR_MILEAGE, YEAR, label


@dataclass(frozen=True)
class Sources:
    """All that is read once from a page, whichever kind it turns out to be."""

    document: Document
    subject: Node | None
    cards: set[str]
    """The identities of the adverts that it links to."""
    schema: Schema
    state: State
    names: Names


def read_advert(sources: Sources, given: list[Claim]) -> tuple[DetailPage, int]:
    """The page as an advert, and how many signs say that it is one. `given` outranks the page."""
    document, schema, state, names = sources.document, sources.schema, sources.state, sources.names
    headings = (
        [sources.subject] if sources.subject else [n for n, _ in vehicle_headings(document, names)]
    )
    titles = [Claim("title", document.text(node), node.tag) for node in headings[:1]]
    metadata = list(_metadata(document))
    stated = (c.value for c in [*titles, *metadata] if c.field == "title")
    heading = next((text for text in stated if read_vehicle(names, text)), "")
    items = schema.own_items(sources.cards, heading, names)
    record = state.own_record(read_vehicle(names, heading))
    described = [claim for item in items for claim in schema.claims(item)]
    labelled = list(labelled_claims(document))
    claims = [
        *given,
        *(titles if sources.subject else []),
        *described,
        *labelled,
        *(state.claims(record) if record else []),
        *titles,
        *metadata,
        *marked_claims(document),
        *_plain_titles(document),
        *(Claim("seller", name, "") for name in (*schema.sellers, *state.sellers())),
    ]
    page = choose_facts(claims, names)

    own, loose = state.albums(record)
    own = [
        read_album(
            document, schema.follow(item.data.get("image")), "image", f"{item.origin}: image"
        )
        for item in items
    ] + own
    shared = read_album(document, document.meta("og:image"), "image", "og:image")
    covers = [photo for album in (*own, shared) for photo in album.photos]
    shown = shown_album(document, covers, page.model, next(iter(headings), None))
    photos, origin = choose_photos(shown, own, shared, loose)
    page = replace(
        page, photos=photos, origins=page.origins | ({"photos": origin} if photos else {})
    )

    specifications = len({claim.field for claim in labelled if _is_specification(claim, names)})
    is_described = bool({claim.field for claim in described} - {"title", "make", "model"}) or any(
        item.data.get("image") or item.data.get("offers") for item in items
    )
    if not (page.model or (page.make and page.year) or specifications > 1 or is_described):
        return page, 0
    return page, (
        3 * is_described
        + any(item.address and identity(item.address) in document.identities for item in items)
        + 2 * _has_photos(own[len(items) :])
        + min(specifications, 3)
        + bool(heading or page.model)
        + bool(page.year)
        + bool(page.vin)
        + (bool(photos) and origin != shared.origin)
        + (len(photos) > 2)
        + bool(identifiers(document.url))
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


def _has_photos(albums: list[Album]) -> bool:
    return any(album.photos for album in albums)


def _metadata(document: Document) -> Iterator[Claim]:
    """From OpenGraph, with its product: and vehicle: extensions, and the title element."""
    for node in document.by_tag["meta"]:
        name = node.attrs.get("property") or node.attrs.get("name", "")
        prefix, _, last = name.rpartition(":")
        field = {"title": "title", "site_name": "seller"}.get(last) or label(last)
        if field and prefix in ("og", "product", "vehicle", "car", "auto", "twitter"):
            yield Claim(field, " ".join(node.attrs.get("content", "")[:300].split()), name)
    yield Claim("title", document.title, "title")


def _plain_titles(document: Document) -> Iterator[Claim]:
    """Hand-written pages may head an advert with any large or bold text."""
    for tag in ("h1", "h2", "caption", "big", "font", "b", "strong"):
        nodes = [
            node for node in document.by_tag[tag][:20] if document.is_main(node) and not node.link
        ]
        for node in nodes[:3]:
            if len(text := document.text(node)) < 100:
                yield Claim("title", text, tag)


def _states_price(document: Document) -> bool:
    return any(
        len(text) < 200
        and document.is_main(owner)
        and not owner.link
        and PRICE_OR_MILEAGE.search(text)
        for text, owner in zip(document.texts, document.owners, strict=True)
    )
