"""Files that appear whole or not at all, under names that are safe on every system."""

import hashlib
import json
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from vmmr_data.core.errors import NewerFormat, VmmrError

UNFINISHED = ("part", "new", "old")  # being written, about to take its name, being deleted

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


def files_under(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each with its relative path. No folder is held in memory, and a link counts as a file."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from files_under(entry.path, f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def stamp_of(about: os.stat_result) -> str:
    """The change time also shows an edit that kept the size and the modification time."""
    return f"{about.st_size}:{about.st_mtime_ns}:{about.st_ctime_ns}"


def file_sha256(path: Path | str) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomic(path: Path, data: bytes) -> None:
    """Write `path` in one step. The rerun of a killed write reuses its temporary file."""
    with atomic_file(path) as partial:
        partial.write_bytes(data)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield the name of a file that replaces `path` when the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _beside(path, "part")
    try:
        yield partial
        partial.replace(path)
    except BaseException as error:
        _name_place(error, path)
        partial.unlink(missing_ok=True)
        raise


@contextmanager
def atomic_folder(path: Path, keep_as: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that replaces `path` when the block ends well.

    What stood at `path` is moved to `keep_as`, or else deleted. A folder is written and deleted
    only under a hidden name, so one under its own name is whole.
    """
    partial, whole, retired = (_beside(path, ending) for ending in UNFINISHED)
    remove_leftovers(path)
    partial.mkdir(parents=True)
    try:
        yield partial
    except BaseException as error:
        _name_place(error, path)
        shutil.rmtree(partial, ignore_errors=True)
        raise
    partial.rename(whole)
    if path.exists():
        if keep_as and keep_as.exists():
            keep_as.rename(retired)
        path.rename(keep_as or retired)
    remove_leftovers(path)


def finish_replacing(path: Path) -> None:
    """The last step of `atomic_folder`, which whoever finds the place empty may take for it."""
    if not path.exists():
        with suppress(FileNotFoundError, NotADirectoryError):
            _beside(path, "new").rename(path)


def leftovers(path: Path) -> list[Path]:
    """What `atomic_folder` leaves beside a folder when it is killed."""
    return [own for ending in UNFINISHED if (own := _beside(path, ending)).exists()]


def remove_leftovers(path: Path) -> None:
    """Only for a caller that holds the lock of the folder's stage."""
    finish_replacing(path)
    for folder in leftovers(path):
        shutil.rmtree(folder, ignore_errors=True)


def meant_for(leftover: Path) -> Path | None:
    """The file or folder that an unfinished one belongs to; None for any other name."""
    name, _, ending = leftover.name.removeprefix(".").rpartition(".")
    is_leftover = leftover.name.startswith(".") and name.strip(".") and ending in UNFINISHED
    return leftover.with_name(name) if is_leftover else None


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}.{ending}")


def _name_place(error: BaseException, path: Path) -> None:
    """The error of a full disk names no file."""
    if isinstance(error, OSError) and error.errno and error.filename is None:
        error.filename, error.strerror = str(path), os.strerror(error.errno)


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
        raise NewerFormat(
            f"{path} has format version {version} and this vmmr-data reads up to {newest}; "
            "upgrade vmmr-data"
        )
