"""Finds the photos under a folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from vmmr_data.core.files import is_litter
from vmmr_data.core.images import PHOTO_SUFFIXES, file_suffix

MADE_BY_STAGES = ("cache", "datasets", "exports", "models")
_HEADER_BYTES = 2**18
# Camera raw files are TIFFs inside, but hold only a thumbnail that a decoder can read.
_NOT_SNIFFED = (".bin", ".tiff")


@dataclass
class Found:
    photos: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)


def find_photos(root: Path, workspace: Path) -> Found:
    """In a fixed order. Links are followed, but no folder is entered twice."""
    found = Found()
    own = workspace.resolve()
    seen = {own / name for name in ("raw", *MADE_BY_STAGES)}
    folders, links = [root], list[Path]()
    # Links come last, so that a folder goes by its own name rather than a shortcut's.
    while folders or links:
        folder = (folders or links).pop()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        try:
            children = _children(folder)
        except OSError as error:
            found.unreadable.append(f"{folder}: {error.strerror}")
            continue
        for child in children:
            path = folder / child.name
            if child.is_symlink() and path.is_dir():
                links.append(path)
            elif child.is_dir(follow_symlinks=False):
                folders.append(path)
            elif _is_photo(path):
                found.photos.append(path)
            elif real != own:
                found.others.append(path)
    found.photos.sort(key=str)
    return found


def _children(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listed:
        children = {child.name: child for child in listed if not is_litter(child.name)}
    if "catalog.sqlite" in children and "vmmr.toml" in children:  # a workspace
        for name in MADE_BY_STAGES:
            children.pop(name, None)
    return [children[name] for name in sorted(children)]


def _is_photo(path: Path) -> bool:
    """By its suffix, so that a damaged photo comes in too; else by its first bytes."""
    if path.suffix.lower() in PHOTO_SUFFIXES:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file_suffix(file.read(_HEADER_BYTES)) not in _NOT_SNIFFED
    except OSError:
        return False
