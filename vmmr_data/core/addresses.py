"""Web addresses: what people type, and when two of them name the same page."""

import ipaddress
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

from vmmr_data.core.errors import UsageError

LONGEST_ADDRESS = 4096

_TRACKING = re.compile(
    r"(utm|pk|mtm|mc|hsa|gad)_\w+|_ga|_gl|\w*clid|[gw]braid|srsltid|igshid|cmpid|campaign"
    r"|tracking\w*|referr?er|(php|j)?sess(ion)?_?id|search_?id|position"
)
# Also used for a car's own number, so they go only where the value holds no digit.
_TRACKING_WHERE_WORDS = re.compile(r"(ref|source|src|from|via|origin)=\D*")
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d*)?")
_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_BARE_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+|\[[\da-fA-F:]+\])(:\d+)?([/?#]|$)")


def start_address(typed: str) -> str:
    """The address that a person meant. Without a scheme it is https, or http on loopback."""
    url = typed.strip()
    if _BARE_HOST.match(url):
        url = ("http://" if is_loopback(host_of(f"//{url}")) else "https://") + url
    if len(url) > LONGEST_ADDRESS:
        raise UsageError(f"the address is longer than {LONGEST_ADDRESS:,} characters")
    if not is_web_address(url):
        if host_of(url) and "@" in urlsplit(url).netloc:
            raise UsageError("the address holds a user name; the crawler does not log in")
        raise UsageError(f"'{typed}' is not a web address such as https://dealer.example/stock")
    return without_tracking(url)


def is_web_address(url: str) -> bool:
    """Whether this is http or https, with a host and no credentials."""
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and not _UNSENDABLE.search(url)
            and len(url) <= LONGEST_ADDRESS
            and _is_host(parts.netloc)
        )
    except ValueError:
        return False


@lru_cache(maxsize=1024)
def _is_host(netloc: str) -> bool:
    """Raises ValueError for some, such as `cdn.2016`, as Scrapy would on making the request."""
    from w3lib.url import safe_url_string

    parts = urlsplit(f"//{netloc}")
    (parts.hostname or "").encode("idna")
    is_plain = _HOST_AND_PORT.fullmatch(netloc) and parts.port != 0
    return bool(is_plain and safe_url_string(f"http://{netloc}"))


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").encode("idna").decode().rstrip(".")
    except ValueError:
        return ""


def site_of(url: str) -> str:
    """`https://dealer.example`: the source under which a crawl's listings are recorded."""
    parts = urlsplit(url)
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def without_tracking(url: str) -> str:
    """Drop what says how a visitor came, and a fragment unless it is a script's route."""
    parts = urlsplit(url)
    kept = [
        pair
        for pair in parts.query.split("&")
        if not _TRACKING.fullmatch(pair.partition("=")[0].lower())
        and not _TRACKING_WHERE_WORDS.fullmatch(pair.lower())
    ]
    return parts._replace(
        path=_SESSION_IN_PATH.sub("", parts.path) or "/",
        query="&".join(kept),
        fragment=parts.fragment if parts.fragment.startswith(("/", "!")) else "",
    ).geturl()


def without_query(url: str) -> str:
    return urlsplit(url)._replace(query="").geturl()


@lru_cache(maxsize=1024)
def page_key(url: str) -> str:
    """Equal for addresses that differ in scheme, `www.`, last slash, escapes or tracking."""
    from w3lib.url import canonicalize_url

    parts = urlsplit(canonicalize_url(without_tracking(url), keep_fragments=True))
    host = site_of(parts.geturl()).partition("://")[2].removeprefix("www.")
    return f"{host}{parts.path.rstrip('/')}?{parts.query}#{parts.fragment}".rstrip("?#")


def same_site(url: str, other: str) -> bool:
    """Whether both lie under one registered domain."""
    one, two = host_of(url), host_of(other)
    if one == two:
        return True
    domain = _split_domain()(one).top_domain_under_public_suffix
    return f".{two}".endswith(f".{domain or one.removeprefix('www.')}")


@cache
def _split_domain() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    # The bundled suffix list: by default the library downloads a fresh one.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
