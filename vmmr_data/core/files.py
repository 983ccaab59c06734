"""Files that appear whole or not at all, under names that are safe on every system."""

import hashlib
import json
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from vmmr_data.core.errors import VmmrError

WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]")
_LONGEST_SLUG = 48
_LITTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"}


def digest(*parts: object) -> str:
    """Sixteen hex digits that depend on `parts` alone, in every process and version."""
    text = "\0".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


@lru_cache(maxsize=65536)
def slug(text: str | None) -> str:
    """A lower-case ASCII folder name: `Škoda` gives `skoda`, and nothing gives `unknown`."""
    if not text:
        return "unknown"
    letters = [
        c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isascii() or c.isalnum()
    ]
    plain = re.sub(r"[^a-z0-9]+", "-", "".join(letters)).strip("-")
    loses_letters = not all(c.isascii() for c in letters) or len(plain) > _LONGEST_SLUG
    if loses_letters or not plain or WINDOWS_DEVICES.fullmatch(plain):
        return f"{plain[:_LONGEST_SLUG]}-{digest(text.casefold())[:8]}".lstrip("-")
    return plain


def is_litter(name: str) -> bool:
    """Whether a file or folder is one that a system leaves beside people's photos."""
    return name.startswith(".") or name.lower() in _LITTER


def has_size(path: str, size: int) -> bool:
    """Whether a stored file is still there and whole, as far as shows without reading it."""
    try:
        return os.stat(path).st_size == size  # noqa: PTH116 (a Path would take ten times as long)
    except OSError:
        return False


def write_atomic(path: Path, data: bytes) -> None:
    """Write `path` in one step. The rerun of a killed write reuses its temporary file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


@contextmanager
def atomic_folder(path: Path, keep_as: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that replaces `path` when the block ends well.

    What stood at `path` is moved to `keep_as`, or else deleted.
    """
    partial = path.with_name(f".{path.name}.part")
    retired = keep_as or path.with_name(f".{path.name}.old")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise
    if path.exists():
        shutil.rmtree(retired, ignore_errors=True)
        path.rename(retired)
    partial.rename(path)
    if not keep_as:
        shutil.rmtree(retired, ignore_errors=True)


def write_json(path: Path, content: object) -> None:
    write_atomic(path, json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


def read_versioned_json(path: Path, newest: int) -> dict[str, Any]:
    """A description whose `format` is no newer than this program."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = int(content["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise VmmrError(f"{path} is damaged: {error!r}") from error
    check_format(path, version, newest)
    return content


def check_format(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise VmmrError(
            f"{path} has format version {version} and this vmmr-data reads up to {newest}; "
            "upgrade vmmr-data"
        )
