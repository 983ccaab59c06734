"""Finds vehicles in embedded state: the page's own, or those of a list."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import quote

from vmmr_data.core.addresses import same_site
from vmmr_data.core.names import Names, Vehicle
from vmmr_data.spiders.reading.albums import Album, read_album
from vmmr_data.spiders.reading.claims import Claim, object_claims
from vmmr_data.spiders.reading.document import Document
from vmmr_data.spiders.reading.places import identifiers, shape, slug
from vmmr_data.spiders.reading.sizes import PHOTO_FILE
from vmmr_data.spiders.reading.state import Entry, plain_text
from vmmr_data.spiders.reading.titles import read_vehicle
from vmmr_data.spiders.reading.words import label, split_words, topics

_TITLE_KEYS = ("title", "heading", "headline", "subject", "name")
_LINK_WORDS = {"url", "href", "link", "permalink", "path", "uri"}
_ID_KEY = re.compile(r"(?=.{4,60}$)(?:\D*\d){3}[\w-]*")
_SLUG_KEYS = ("id", "uuid", "vin", "handle", "slug")
_LAST_PART = re.compile(r"(.*[/=])([\w-]+)(/|\.\w+|)")
_NOT_THE_BODY = {"interior", "upholstery", "seat", "trim", "wheels", "engine", "finance", "theme"}
_MOST_RECORDS = 2000
_MOST_OWN = 4


@dataclass(frozen=True, eq=False)
class Record:
    """An object that describes a vehicle."""

    entry: Entry
    vehicle: Vehicle
    title: str

    @cached_property
    def holders(self) -> list[Entry]:
        """The object and those that wrap it, since {"id", "images", "vehicle": {...}} is usual."""
        found = []
        for entry in self.entry.lineage(2):
            if not isinstance(entry.value, dict):
                break
            found.append(entry)
            if _ID_KEY.fullmatch(self.entry.key):
                break
        return found

    @property
    def array(self) -> Entry | None:
        """The array that it is a member of, or the object that holds vehicles by their ids."""
        outer = self.holders[-1].parent
        is_member = outer and (isinstance(outer.value, list) or _ID_KEY.fullmatch(self.entry.key))
        return outer if is_member else None


class State:
    def __init__(self, document: Document, entries: list[Entry], names: Names) -> None:
        self._document, self.entries, self._names = document, entries, names
        found = (_record(entry, names) for entry in entries if isinstance(entry.value, dict))
        self._records = list(islice(filter(None, found), _MOST_RECORDS))
        members = {(r.array, r.holders[-1]) for r in self._records if r.array}
        self._array_sizes = Counter(array for array, _ in members)
        self._lists = {array for array, size in self._array_sizes.items() if size > 1}

    def own_records(self, titled: Vehicle | None) -> list[Record]:
        """The one with the address's number, or else one that fits the title; then its repeats."""
        numbers = set(identifiers(self._document.url))
        ranked = []
        for record in self._records:
            is_numbered = _own_number(record, numbers) is not None
            is_listed = any(entry in self._lists for entry in record.entry.lineage(5))
            fits = not titled or not titled.make or titled.make == record.vehicle.make
            if fits and (is_numbered or not (is_listed or record.entry.is_foreign)):
                same_model = titled is not None and titled.model == record.vehicle.model
                ranked.append(((is_numbered, same_model, len(record.entry.value)), record))
        ranked.sort(key=lambda pair: pair[0], reverse=True)
        return [record for _, record in ranked if record.vehicle == ranked[0][1].vehicle][
            :_MOST_OWN
        ]

    def claims(self, record: Record) -> Iterator[Claim]:
        origin = record.entry.origin
        yield from object_claims(record.entry.value, origin)
        for entry in self._around(record):
            path = {word for e in entry.lineage(2) for word in split_words(e.key[:60])}
            if isinstance(entry.value, dict) and path.isdisjoint(_NOT_THE_BODY):
                claims = object_claims(entry.value, origin)
                yield from (c for c in claims if c.field not in ("title", "listing_id", "seller"))
        yield Claim("title", record.title, origin)
        if number := _own_number(record, set(identifiers(self._document.url))):
            yield Claim("listing_id", number, f"{origin}: id")

    def sellers(self) -> Iterator[str]:
        for entry in self.entries:
            if isinstance(entry.value, dict):
                is_seller = "seller" in topics(entry.key)
                for key, value in entry.value.items():
                    is_name = label(key) == "seller" or (
                        is_seller and key.endswith(("name", "Name"))
                    )
                    if is_name and isinstance(value, str):
                        yield value

    def albums(self, records: list[Record]) -> tuple[list[Album], list[Album]]:
        """The lists of photos that belong to `records`, and all the others."""
        near = {entry for record in records for entry in self._around(record)}
        own: list[Album] = []
        loose: list[Album] = []
        for entry in self.entries:
            if not isinstance(entry.value, list) or entry.is_foreign or entry in self._array_sizes:
                continue
            if entry.key and entry.parent and isinstance(entry.parent.value, list):
                continue  # the sizes of one photo
            key = " ".join(e.key[:40] for e in entry.lineage(1))
            if "photo" in topics(key) or _lists_files(entry.value):
                origin = f"{entry.origin}: {entry.key[:40]}"
                album = read_album(self._document, entry.value, key, origin)
                is_own = album.is_named and (entry in near or _is_in_markup(entry))
                (own if is_own else loose).append(album)
        return [a for a in own if a.photos], [a for a in loose if a.photos]

    def listings(self, linked: list[str]) -> dict[str, str]:
        """The title of each listed vehicle that has a page on this site, by that page's address.

        Where a record has only a slug or an id, the `linked` adverts show how to make an address.
        """
        listed = [r for r in self._records if r.array and not r.entry.is_foreign]
        forms = self._address_forms(listed, linked)
        found: dict[str, str] = {}
        for record in listed:
            address = next(self._links(record), None)
            if not address and record.array in forms:
                key, before, after = forms[record.array]
                name = plain_text(record.entry.value.get(key))
                address = name and self._document.address(
                    f"{before}{quote(name, errors='replace')}{after}"
                )
            if address and (record.vehicle.year or identifiers(address)):
                found.setdefault(address, record.title)
        # Beside numbered adverts, the rest are searches such as /ford/focus/2016.
        shapes = {shape(address) for address in found if identifiers(address)}
        return {a: title for a, title in found.items() if not shapes or shape(a) in shapes}

    def has_results(self) -> bool:
        """Whether it lists vehicles, other than as recommendations."""
        return any(array and not array.is_foreign for array in self._lists)

    def _address_forms(
        self, listed: list[Record], linked: list[str]
    ) -> dict[Entry | None, tuple[str, str, str]]:
        """For each array: the key whose value ends an address, and what stands around it."""
        ends = {found[2]: found for address in linked if (found := _LAST_PART.fullmatch(address))}
        return {
            record.array: (key, found[1], found[3])
            for record in listed
            for key in _SLUG_KEYS
            if (found := ends.get(plain_text(record.entry.value.get(key))))
            and not read_vehicle(self._names, slug(found[1]))  # /ford/focus/ is only that car's
        }

    def _links(self, record: Record) -> Iterator[str]:
        for holder in record.holders:
            for key, value in holder.value.items():
                if isinstance(value, str) and "/" in value and not PHOTO_FILE.search(value):
                    is_link = _LINK_WORDS.intersection(split_words(key[:60]))
                    if is_link and topics(key).isdisjoint(("photo", "seller", "utility")):
                        address = self._document.address(value)
                        if address and same_site(address, self._document.url):
                            yield address

    def _around(self, record: Record) -> Iterator[Entry]:
        """What lies just under the record or its wrapper, and is not in a list of vehicles."""
        holders = record.holders[:2]
        for entry in self.entries:
            if not entry.is_foreign or record.entry.is_foreign:
                for outer in entry.lineage(3):
                    if outer in holders:
                        yield entry
                    if outer in holders or outer in self._array_sizes:
                        break


def _record(entry: Entry, names: Names) -> Record | None:
    stated = {claim.field: claim.value for claim in reversed(list(object_claims(entry.value, "")))}
    titles = (entry.value.get(key) for key in _TITLE_KEYS)
    title = next((t[:200] for t in titles if isinstance(t, str)), stated.get("title", ""))
    make, model = stated.get("make"), stated.get("model")
    year = stated.get("year") or stated.get("registration")
    if make and model and not make.isdecimal() and (year or names.known_make(make)):
        vehicle = names.resolve(make=make, model=model, year=year)
        is_fuller = title and names.read_title(title).make == vehicle.make
        return Record(
            entry, vehicle, title if is_fuller else f"{vehicle.year or ''} {make} {model}".strip()
        )
    is_advert = title and any(
        label(key) in ("mileage", "year", "vin") or key == "price" or "photo" in topics(key)
        for key, value in entry.value.items()
        if value and (not isinstance(value, str) or "photo" not in topics(key))
    )
    named = read_vehicle(names, title) if is_advert else None
    return Record(entry, named, title) if named else None


def _own_number(record: Record, numbers: set[str]) -> str | None:
    for holder in record.holders[:2] if numbers else ():
        for key, value in islice(holder.value.items(), 300):
            is_id = key.lower() in ("id", "uuid", "guid") or label(key) in ("listing_id", "vin")
            if is_id and (text := plain_text(value)) and text.lower() in numbers:
                return text
    return None


def _is_in_markup(entry: Entry) -> bool:
    """Whether it is the whole value of an attribute, as in <div data-images="[...]">."""
    return entry.depth == 1 and entry.origin.startswith("attribute")


def _lists_files(members: list[object]) -> bool:
    first = members[0] if members else None
    values = first.values() if isinstance(first, dict) else members
    return any(isinstance(value, str) and PHOTO_FILE.search(value) for value in values)
