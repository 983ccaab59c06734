"""Makes a page's addresses absolute and tells which of them lead to the same place."""

import re
from functools import lru_cache
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from vmmr_data.core.addresses import LONGEST_ADDRESS, is_web_address, site_of, without_tracking
from vmmr_data.spiders.reading.words import YEAR, topics

_UNSAFE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_ID_PARAMETER = re.compile(
    r"(?:(?:ad|car|auto|item|listing|offer|post|product|stock|veh|vehicle|[acv])[_-]?)?"
    r"(?:id|no|nr|num|number)|ad|car|auto|item|listing|stock|vehicle|vin|ref|v",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"(?<![a-z])([a-z]{1,11})[/_=-]?(\d{1,5})(?:/|\.\w{3,4})?$")
_TOKEN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z0-9]+")
_DIGIT = re.compile(r"\d")
_ROUTE = re.compile(r"/?#!?/(?=.)")


def absolute(base: str, written: str | None) -> str | None:
    """The http(s) address that a browser would ask for, or None where there is none."""
    written = (written or "").strip()
    if len(written) > LONGEST_ADDRESS or is_in_page(written) or "{{" in written:
        return None
    try:
        address, _, fragment = urljoin(base, written).replace(" ", "%20").partition("#")
    except ValueError:
        return None
    address += "" if is_in_page(f"#{fragment}") else f"#{fragment}"
    return address if is_web_address(address) and not _UNSAFE.search(address) else None


def is_in_page(written: str) -> bool:
    """Whether a link only scrolls or runs a script. "#/car/17" is a script's own route."""
    return not written or (written.startswith(("#", "javascript:")) and not _ROUTE.match(written))


def split(address: str) -> SplitResult:
    """The parts of an address, with a script's route as the rest of its path."""
    return urlsplit(_ROUTE.sub(r"/", address, count=1) if "#" in address else address)


def parameters(address: str) -> list[tuple[str, str]]:
    """The query's names and values as they are written."""
    return [part.partition("=")[::2] for part in split(address).query.split("&") if part]


def page_number(address: str) -> int | None:
    """The N of ?page=N, /page/N/ or stock-pageN.html."""
    for name, value in parameters(address):
        if value.isdecimal() and len(value) < 6 and is_page_parameter(name):
            return int(value)
    found = _PAGE_NUMBER.search(split(address).path[-40:].lower())
    return int(found[2]) if found and found[1] != "p" and "page" in topics(found[1]) else None


def is_same_list(here: str, address: str) -> bool:
    """Whether an address differs from a list's own only by a number, a query or a suffix."""
    folder, _, name = here.partition("?")[0].rstrip("/").rpartition("/")
    stem = name if folder.endswith("/") else name.partition(".")[0].rstrip("0123456789")
    return address.startswith(f"{folder}/{stem}") or page_number(address) is not None


def is_page_parameter(name: str) -> bool:
    return "page" in topics(name.lower().replace("_", "")) and not _DIGIT.search(name)


def identifiers(address: str) -> list[str]:
    """The parts of an address that may number an advert: 17 in /car/17 or in ?id=17."""
    if named := _id_parameters(address):
        return [value.lower() for _, value in named]
    path = split(address).path.lower()
    if page_number(address.partition("?")[0]) is not None:
        return []
    found, folder = [], ""
    for segment in path.split("/"):
        tokens = _TOKEN.findall(segment.rpartition(".")[0] or segment)
        found += [token for token in tokens if _is_number(token, len(tokens), folder)]
        folder = segment
    return found


@lru_cache(maxsize=1024)
def identity(address: str) -> str:
    """Equal for two addresses of one page, whatever else their queries carry."""
    parts = split(without_tracking(address))
    place = site_of(address).partition("://")[2].removeprefix("www.") + parts.path.rstrip("/")
    if named := _id_parameters(address):
        return f"{place}?{named}"
    last = parts.path.rstrip("/").rpartition("/")[2]
    return place if not parts.query or len(_DIGIT.findall(last)) >= 5 else f"{place}?{parts.query}"


def slug(address: str) -> str:
    """The words of an address's path."""
    return re.sub(r"[/_+-]", " ", unquote(split(address).path))


def shape(address: str) -> tuple[object, ...]:
    """Equal for addresses that one template made."""
    parts = split(address)
    if named := _id_parameters(address):
        return parts.netloc, parts.path, named[0][0]
    segments = parts.path.strip("/").split("/")
    folder = segments[0] if len(segments) > 1 and not _DIGIT.search(segments[0]) else ""
    return parts.netloc, len(segments), folder


def _id_parameters(address: str) -> list[tuple[str, str]]:
    if "?" not in address:
        return []
    is_root = split(address).path in ("", "/")  # where WordPress serves post N as ?p=N
    return [
        (name, value)
        for name, value in parameters(address)
        if _DIGIT.search(value) and (_ID_PARAMETER.fullmatch(name) or (name == "p" and is_root))
    ]


def _is_number(token: str, tokens_in_segment: int, folder: str) -> bool:
    digits = len(_DIGIT.findall(token))
    if YEAR.fullmatch(token):
        return tokens_in_segment == 1 and "advert" in topics(folder)  # /car/2017
    if digits >= 4:
        return not (token.endswith("000") and digits < 7 and tokens_in_segment > 1)  # under-5000
    # A short number in a long slug is an engine size, and one such as "i4" a model.
    is_alone = digits > 0 and tokens_in_segment <= 2
    return is_alone and (token.isdecimal() or "advert" in topics(f"{folder[-40:]} {token}"))
