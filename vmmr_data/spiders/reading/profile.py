"""Loads a profile: a TOML file of selectors for a site that the generic reader gets wrong."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jmespath
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from lxml import etree
from parsel import css2xpath

from vmmr_data.core.errors import UsageError

DETAIL_FIELDS = (
    "title", "make", "model", "year", "registration", "color", "body", "vin", "listing_id",
    "photos",
)  # fmt: skip
LIST_FIELDS = ("listings", "next_page")

_SHIPPED = Path(__file__).with_name("profiles")


@dataclass(frozen=True)
class Rule:
    """Selects elements or strings by `xpath`, and then, if given, within their JSON by `json`."""

    xpath: str
    json: str | None = None


@dataclass(frozen=True)
class Profile:
    name: str
    hosts: tuple[str, ...] = ()
    """The hosts, with their subdomains, that it is for; none means any."""
    rules: dict[str, Rule] = field(default_factory=dict)
    page_parameter: str | None = None

    def covers(self, url: str) -> bool:
        host = f".{urlsplit(url).hostname}"
        return not self.hosts or any(host.endswith(f".{own}") for own in self.hosts)


def load_profile(path: Path) -> Profile:
    """Raises UsageError, naming the setting, for whatever is wrong with the file."""
    try:
        # A no-break space, as copied from a web page, would become part of a class's name.
        text = path.read_text(encoding="utf-8-sig").replace("\xa0", " ")
        return _parse(path.stem, tomllib.loads(text))
    except OSError as error:
        raise UsageError(f"cannot read the profile {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"the profile {path} is not UTF-8 text; save it as UTF-8") from error
    except RecursionError:
        raise UsageError(f"the profile {path} is nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"profile {path}: {error}") from error


def shipped_profile(url: str) -> Profile | None:
    return next((profile for profile in _shipped() if profile.covers(url)), None)


@cache
def _shipped() -> list[Profile]:
    return [load_profile(path) for path in sorted(_SHIPPED.glob("*.toml"))]


def _parse(name: str, table: dict[str, Any]) -> Profile:
    table = _settings(table, "", ("hosts", "detail", "list"))
    detail = _settings(table.get("detail", {}), "detail.", DETAIL_FIELDS)
    listing = _settings(table.get("list", {}), "list.", (*LIST_FIELDS, "page_parameter"))
    parameter = listing.pop("page_parameter", None)
    if parameter is not None and not (isinstance(parameter, str) and parameter.strip()):
        raise ValueError('list.page_parameter must be a name in quotes, such as "page"')
    if not (detail or listing or parameter):
        raise ValueError("it has no selectors; put them under [detail] or [list]")
    rules = {key: _rule(value, f"detail.{key}") for key, value in detail.items()}
    rules |= {key: _rule(value, f"list.{key}") for key, value in listing.items()}
    return Profile(name, _hosts(table.get("hosts", [])), rules, parameter and parameter.strip())


def _settings(table: Any, prefix: str, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{prefix[:-1]} must be a table of {', '.join(known)}")
    settings = {key.strip().lower(): value for key, value in table.items()}
    for key in settings:
        if key not in known:
            close = get_close_matches(key, known, n=1)
            advice = f"did you mean {close[0]}?" if close else f"use {', '.join(known)}"
            raise ValueError(f"{prefix}{key} is not a setting; {advice}")
    return settings


def _hosts(written: Any) -> tuple[str, ...]:
    listed = written if isinstance(written, list) else [written]
    hosts = [
        isinstance(host, str) and urlsplit("//" + host.strip().rpartition("//")[2]).hostname
        for host in listed
    ]
    if not all(hosts):
        raise ValueError('hosts must be a list of names, such as ["example.com"]')
    return tuple(str(host).removeprefix("www.") for host in hosts)


def _rule(written: Any, where: str) -> Rule:
    parts = {"css": written} if isinstance(written, str) else written
    if not isinstance(parts, dict):
        raise ValueError(
            f"{where} must be a CSS selector in quotes, or a table of css, xpath, json"
        )
    parts = _settings(parts, f"{where}.", ("css", "xpath", "json"))
    if ("css" in parts) == ("xpath" in parts) or not all(
        isinstance(p, str) for p in parts.values()
    ):
        raise ValueError(f"{where} needs either css or xpath, in quotes")
    try:
        xpath = parts.get("xpath") or css2xpath(parts.get("css", ""))
        etree.Element("html").xpath(xpath)
        if "json" in parts:
            jmespath.compile(parts["json"])
    except (SelectorError, etree.XPathError, JMESPathError) as error:
        reason = str(error).splitlines()[0].rstrip(":")
        raise ValueError(f"{where} is not a valid selector: {reason}") from error
    return Rule(xpath, parts.get("json"))
