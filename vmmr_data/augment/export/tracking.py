"""Which folders are exports, and of which photos: what replacing and `forget` rely on.

An export lists its own files and photos. The workspace keeps a receipt for each, so that an
export can still be named after it has left.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vmmr_data.core.files import digest, write_atomic
from vmmr_data.core.workspace import Workspace

MARK = ".vmmr-export"
WORKING_FOLDERS = ("raw", "cache", "datasets", "models", "explanations")


def exports_folder(workspace: Workspace) -> Path:
    return workspace.root / "exports"


def is_export(folder: Path) -> bool:
    return (folder / MARK / "files.txt").is_file()


def files_in(folder: Path) -> Iterator[str]:
    """In a fixed order. A link to a folder counts as a file."""
    for parent, folders, files in os.walk(folder):
        folders.sort()
        links = [name for name in folders if Path(parent, name).is_symlink()]
        prefix = Path(parent).relative_to(folder).as_posix() + "/"
        yield from (prefix.removeprefix("./") + name for name in sorted(files + links))


def mark(folder: Path, identity: str, photos: Iterable[str]) -> None:
    """The last step of an export. `identity` is the same for exports with the same bytes."""
    (folder / MARK).mkdir()
    for name, lines in (("id", [identity]), ("photos", photos), ("files", files_in(folder))):
        with (folder / MARK / f"{name}.txt").open("w", encoding="utf-8", newline="") as file:
            file.writelines(f"{line}\n" for line in lines)


def marked(folder: Path, name: str) -> Iterator[str]:
    """The `id`, `photos` or `files` of an export."""
    with (folder / MARK / f"{name}.txt").open(encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file)


class Receipt(NamedTuple):
    file: Path
    folder: Path
    identity: str

    def holds_any(self, photos: Collection[str]) -> bool:
        return any(photo in photos for photo in self.file.read_text("ascii").splitlines()[1:])


def write_receipt(workspace: Workspace, folder: Path, identity: str, photos: list[str]) -> Receipt:
    place = folder
    # Relative where it can be, since a workspace may be moved.
    for home in (workspace.root, exports_folder(workspace)):
        with suppress(ValueError):
            place = home.relative_to(workspace.root) / folder.relative_to(home.resolve())
    file = exports_folder(workspace) / ".receipts" / f"{digest(place, identity)}.txt"
    write_atomic(file, "\n".join([json.dumps([str(place), identity]), *photos]).encode())
    return Receipt(file, folder, identity)


def receipts(workspace: Workspace) -> Iterator[Receipt]:
    for path in sorted(exports_folder(workspace).glob(".receipts/*.txt")):
        with path.open(encoding="ascii") as file:
            place, identity = json.loads(file.readline())
        yield Receipt(path, (workspace.root / place).resolve(), identity)
