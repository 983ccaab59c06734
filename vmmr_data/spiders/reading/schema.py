"""Reads schema.org vehicles out of JSON-LD and microdata."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

from vmmr_data.core.names import Names, Vehicle
from vmmr_data.spiders.reading.claims import Claim, object_claims
from vmmr_data.spiders.reading.document import Document, Node
from vmmr_data.spiders.reading.literals import parse_script
from vmmr_data.spiders.reading.places import identity
from vmmr_data.spiders.reading.state import Entry, entries, plain_text
from vmmr_data.spiders.reading.titles import read_vehicle

_VEHICLES = {"car", "vehicle", "motorcycle", "busorcoach", "motorizedvehicle"}
_PRODUCTS = {"product", "individualproduct"}
_SELLERS = {"autodealer", "organization", "localbusiness", "person", "automotivebusiness", "store"}
_ELSEWHERE = {"itemListElement", "isRelatedTo", "isSimilarTo", "hasOfferCatalog", "itemReviewed"}
_MOST_OWN = 8


@dataclass(frozen=True)
class Item:
    """A vehicle, a product that names one, or an entry of an ItemList."""

    data: dict[str, Any]
    origin: str
    address: str | None
    is_listed: bool
    """Whether it is one of a list, and so not what the page is about."""

    @property
    def name(self) -> str | None:
        return plain_text(self.data.get("name"))


class Schema:
    def __init__(self, document: Document, names: Names) -> None:
        self._document = document
        found = [e for e in _entries(document) if isinstance(e.value, dict)]
        self._by_id = {
            e.value["@id"]: e.value
            for e in found
            if isinstance(e.value.get("@id"), str) and len(e.value) > 1
        }
        self.sellers = [
            name
            for e in found
            if (_types(e.value) & _SELLERS or e.key in ("seller", "offeredBy"))
            and (name := plain_text(e.value.get("name")))
        ]
        self.items = [self._item(e) for e in found if self._is_advert(e, names)]

    def own_items(self, cards: Container[str], titled: Vehicle | None, names: Names) -> list[Item]:
        """The items about this page's vehicle. `cards` are the identities of those it links to."""
        identities = self._document.identities
        here = [i for i in self.items if i.address and identity(i.address) in identities]
        free = [
            item
            for item in self.items
            if not item.is_listed and not (item.address and identity(item.address) in cards)
        ]
        if here:
            free = here + [item for item in free if not item.address]
        vehicles = [names.read_title(item.name or "") for item in free]
        addresses = {identity(item.address) for item in free if item.address}
        models, years = {v.model for v in vehicles} - {None}, {v.year for v in vehicles} - {None}
        if max(len(addresses), len(models), len(years)) > 1:
            alike = [item for item, v in zip(free, vehicles, strict=True) if v == titled]
            free = here or (alike if len(alike) == 1 else [])
        return sorted(free, key=lambda item: not _types(item.data) & _VEHICLES)[:_MOST_OWN]

    def claims(self, item: Item) -> Iterator[Claim]:
        data = {key: self.follow(value) for key, value in item.data.items()}
        if item.name:
            yield Claim("title", item.name, f"{item.origin}: name")
        yield from object_claims(data, item.origin)
        for key in ("productID", "identifier"):
            if text := plain_text(data.get(key)):
                yield Claim("listing_id", text, f"{item.origin}: {key}")

    def follow(self, value: Any) -> Any:
        """What {"@id": ...} refers to, also for each member of an array."""
        return [self._follow(v) for v in value] if isinstance(value, list) else self._follow(value)

    def _follow(self, value: Any) -> Any:
        is_link = isinstance(value, dict) and len(value) == 1 and isinstance(value.get("@id"), str)
        return self._by_id.get(value["@id"], value) if is_link else value

    def _is_advert(self, entry: Entry, names: Names) -> bool:
        types = _types(entry.value)
        if "listitem" in types:
            holder = entry.parent and entry.parent.parent
            in_list = (
                holder and isinstance(holder.value, dict) and "itemlist" in _types(holder.value)
            )
            if not in_list or _types(entry.value.get("item")) & _VEHICLES:
                return False
            name = plain_text(entry.value.get("name") or entry.value.get("item"))
            return name is None or name.startswith(("http", "/")) or bool(read_vehicle(names, name))
        if types & _PRODUCTS and not types & _VEHICLES:
            brand = plain_text(self.follow(entry.value.get("brand"))) or ""
            name = plain_text(entry.value.get("name")) or ""
            return bool(names.known_make(brand) or read_vehicle(names, name))
        return bool(types & _VEHICLES)

    def _item(self, entry: Entry) -> Item:
        data = entry.value
        offer = self.follow(data.get("offers"))
        offer = offer[0] if isinstance(offer, list) and offer else offer
        wrapper = (
            entry.parent.value if entry.parent and entry.key in ("item", "itemOffered") else {}
        )
        holders = [h for h in (data, offer, wrapper, data.get("item")) if isinstance(h, dict)]
        written = [h.get("url") for h in holders] + [data.get("item"), data.get("mainEntityOfPage")]
        written += [h["@id"] for h in holders if str(h.get("@id")).startswith(("http", "/"))]
        addresses = (self._document.address(w) for w in written if isinstance(w, str))
        is_listed = any(e.key in _ELSEWHERE for e in entry.lineage(6))
        is_listed |= "aggregateoffer" in _types(offer)
        return Item(data, entry.origin, next(filter(None, addresses), None), is_listed)


def _types(data: Any) -> set[str]:
    written = data.get("@type") if isinstance(data, dict) else None
    listed = written[:8] if isinstance(written, list) else [written]
    return {
        t[-40:].replace(":", "/").rpartition("/")[2].lower() for t in listed if isinstance(t, str)
    }


def _entries(document: Document) -> Iterator[Entry]:
    for script in document.by_tag["script"]:
        if "ld+json" in script.attrs.get("type", "").lower():
            yield from entries(parse_script(script.source), "JSON-LD")
    yield from entries(_microdata(document), "microdata")


def _microdata(document: Document) -> list[dict[str, Any]]:
    """The items of the main region, in the form that JSON-LD would give them."""
    items: list[dict[str, Any]] = []
    scopes: list[tuple[Node, dict[str, Any]]] = []
    for node in document.nodes:
        is_scope = "itemscope" in node.attrs or "itemtype" in node.attrs
        if not (is_scope or "itemprop" in node.attrs) or not document.is_main(node):
            continue
        while scopes and not scopes[-1][0].holds(node):
            scopes.pop()
        value: Any = {"@type": node.attrs.get("itemtype", "").split()} if is_scope else None
        properties = node.attrs.get("itemprop", "").split()[:4] if scopes else []
        for name in properties:
            stated = value or _property_value(document, node, name)
            if name in ("image", "itemListElement", "additionalProperty"):
                scopes[-1][1].setdefault(name, []).append(stated)
            else:
                scopes[-1][1].setdefault(name, stated)
        if is_scope:
            items += [] if properties else [value]
            scopes.append((node, value))
    return items


def _property_value(document: Document, node: Node, name: str) -> str:
    linking = ("href", "data-src", "src") if name in ("image", "url", "contentUrl", "item") else ()
    stated = (node.attrs.get(key) for key in ("content", "datetime", *linking))
    return next(filter(None, stated), None) or document.text(node)
