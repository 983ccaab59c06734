"""Chooses each fact among what the parts of a page claim."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from vmmr_data.core.names import Names
from vmmr_data.spiders.reading.claims import FROM_PROFILE, Claim
from vmmr_data.spiders.reading.pages import DetailPage, YearKind
from vmmr_data.spiders.reading.titles import (
    clean_title,
    has_contact,
    own_words,
    read_vehicle,
    without_sellers,
)
from vmmr_data.spiders.reading.words import YEAR

_VIN = re.compile(r"\b(?=\d*[A-Z])(?=[A-Z]*\d)[A-HJ-NPR-Z0-9]{17}\b")
_STOCK_NUMBER = re.compile(r"(?=\D*\d)\w[\w./-]{0,47}")
_SHORT_DATE = re.compile(r"(?:\d{1,2}[./]){1,2}\d\d|'?\d\d")
_UNREADABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffc<>{}$#]")
_LONGEST_VALUE = 60
_MOST_CLAIMS = 40
_MOST_SELLERS = 30


def choose_facts(claims: Iterable[Claim], names: Names) -> DetailPage:
    """`claims` come in order of trust. The title fills what no field states."""
    by_field: dict[str, list[Claim]] = {}
    for claim in dict.fromkeys(claims):
        if len(kept := by_field.setdefault(claim.field, [])) < _MOST_CLAIMS:
            kept.append(claim)
    sellers = seller_names((claim.value for claim in by_field.get("seller", [])), names)

    def first(fields: str, fits: Callable[[str], object]) -> Claim | None:
        stated = (claim for field in fields.split() for claim in by_field.get(field, []))
        return next((c for c in stated if _is_plain(c.value, sellers) and fits(c.value)), None)

    def is_stated(value: str) -> bool:  # and not "-", "n/a" or "other"
        return names.resolve(model=value).model is not None and len(value.split()) <= 6

    title = _title(by_field.get("title", []), names, sellers)
    titled = read_vehicle(names, title.value) if title else None
    make = first("make", names.known_make)
    is_selected = any(claim.origin == FROM_PROFILE for claim in by_field.get("make", []))
    if not make and (is_selected or not (titled and titled.make)):
        make = first("make", lambda value: is_stated(value) and not value.isdecimal())
    maker = make.value if make else titled.make if titled else None
    model = first("model", lambda value: is_stated(value) and _is_model(value, maker, names))
    if title and not (make and model):
        vehicle = names.resolve(title=title.value, make=make and make.value)
        spelt_make, spelt_model = own_words(title.value, vehicle, names)
        make = make or (title._replace(value=spelt_make) if spelt_make else None)
        model = model or (title._replace(value=spelt_model) if spelt_model else None)
    make, model = _as_titled(make, title), _as_titled(model, title)
    year, year_kind = _year(by_field, title, maker, names, sellers)
    chosen = {
        "title": title,
        "make": make,
        "model": model,
        "color": first("color paint", names.color)
        or first("color", lambda value: is_stated(value) and not any(map(str.isdigit, value))),
        "body": first("body", lambda value: is_stated(value) and sum(map(str.isalpha, value)) > 2),
        "vin": _matching(by_field.get("vin", []), lambda value: _VIN.search(value.upper())),
        "listing_id": _matching(by_field.get("listing_id", []), _STOCK_NUMBER.fullmatch),
    }
    values = {field: claim and claim.value for field, claim in chosen.items()}
    origins = {field: claim.origin for field, claim in (chosen | {"year": year}).items() if claim}
    return DetailPage(
        **values,
        year=int(year.value) if year else None,
        year_kind=year_kind,
        photos=[],
        origins=origins,
    )


def seller_names(stated: Iterable[str], names: Names) -> list[str]:
    """Longest first, less a make, as on a maker's own site, and a vehicle in a contact form."""
    distinct = list(dict.fromkeys(n.strip() for n in stated if 3 < len(n) < 80))[:_MOST_SELLERS]
    people = [n for n in distinct if n and not names.known_make(n) and not names.read_title(n).year]
    return sorted(people, key=len, reverse=True)


def _as_titled(claim: Claim | None, title: Claim | None) -> Claim | None:
    """Data meant for advertisers is in lower case, where the title has the name's own spelling."""
    if not (claim and title and claim.value.islower()):
        return claim
    found = re.search(re.escape(claim.value), title.value, re.IGNORECASE)
    return claim._replace(value=found[0]) if found else claim


def _is_plain(value: str, sellers: Sequence[str]) -> bool:
    if len(value) > _LONGEST_VALUE or _UNREADABLE.search(value) or has_contact(value):
        return False
    return without_sellers(value, sellers) == value


def _is_model(value: str, make: str | None, names: Names) -> bool:
    """A model of 2016 is a year and one of 75941 a database's number, but 2008 may be one."""
    if not value.isdecimal() or len(value) < 4:
        return names.resolve(make=make, model=value).model is not None
    return len(value) == 4 and names.read_title(f"{make} {value}").model == value


def _title(claims: list[Claim], names: Names, sellers: Sequence[str]) -> Claim | None:
    cleaned = []
    for claim in claims:
        if text := clean_title(_UNREADABLE.sub(_keep_signs, claim.value), names, sellers):
            cleaned.append(claim._replace(value=text))
            if read_vehicle(names, text):
                return cleaned[-1]
    # A title that names no vehicle may be the dealer's own name, unless it has a year.
    return next((claim for claim in cleaned if YEAR.search(claim.value)), None)


def _keep_signs(found: re.Match[str]) -> str:
    return found[0] if found[0] in "<>{}$#" else " "


def _year(
    by_field: dict[str, list[Claim]],
    title: Claim | None,
    make: str | None,
    names: Names,
    sellers: Sequence[str],
) -> tuple[Claim | None, YearKind | None]:
    stated, made, registered, bare = (
        next(filter(None, (_as_year(claim, names) for claim in by_field.get(field, []))), None)
        for field in ("year", "production", "registration", "bare_year")
    )
    # Marketplaces fill schema.org's productionDate with the first registration.
    if made and not (registered and registered.value == made.value):
        stated = stated or made
    if stated or registered:
        return (stated, "model") if stated else (registered, "registration")
    model = title and names.resolve(title=title.value, make=make).model
    for claim in by_field.get("title", []):
        vehicle = names.resolve(title=without_sellers(claim.value, sellers), make=make)
        if vehicle.year and vehicle.model == model:
            return claim._replace(value=str(vehicle.year)), "model"
    return (bare, "model") if bare else (None, None)


def _as_year(claim: Claim, names: Names) -> Claim | None:
    text = claim.value[:_LONGEST_VALUE]
    found = YEAR.search(text)
    is_short = not found and _SHORT_DATE.fullmatch(text)
    year = int(found[0]) if found else names.resolve(year=text[-2:]).year if is_short else None
    return claim._replace(value=str(year)) if year and year <= date.today().year + 2 else None


def _matching(claims: list[Claim], find: Callable[[str], re.Match[str] | None]) -> Claim | None:
    found = ((claim, find(claim.value[:_LONGEST_VALUE])) for claim in claims)
    return next((claim._replace(value=match[0]) for claim, match in found if match), None)
