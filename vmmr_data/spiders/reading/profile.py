"""Selectors for a site that the generic reader gets wrong."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Profile:
    name: str
    hosts: tuple[str, ...] = ()
    selectors: dict[str, str] = field(default_factory=dict)


def load_profile(path: Path) -> Profile:
    table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    return Profile(path.stem, tuple(table.get("hosts", ())))
