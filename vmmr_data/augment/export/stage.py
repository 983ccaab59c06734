"""The `export` stage: a dataset in another format, as a folder that stands on its own."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from vmmr_data.augment.export import tracking
from vmmr_data.augment.export.card import card
from vmmr_data.augment.export.contents import Contents, read_contents
from vmmr_data.augment.export.formats import FORMATS
from vmmr_data.core.datasets import open_dataset
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.files import atomic_folder, digest, leftovers
from vmmr_data.core.progress import counted, disk_size, tally
from vmmr_data.core.settings import require
from vmmr_data.core.workspace import PathLike, Workspace

_SHORT_NAMES = {"hf": "huggingface"}
_DESKTOP_FILES = (".ds_store", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class ExportSummary:
    path: Path
    format: str
    classes: int
    images: dict[str, int]  # by split
    bytes: int  # of the images
    without_box: int  # images that COCO leaves out
    replaced: bool

    def __str__(self) -> str:
        lines = [
            f"{'Replaced' if self.replaced else 'Wrote'} {self.path} ({disk_size(self.bytes)})",
            f"{counted(self.classes, 'class')}; images: {tally(self.images)}.",
        ]
        if self.without_box:
            lines.append(f"Left out {counted(self.without_box, 'image')} with no box.")
        return "\n".join([*lines, "Its README.md is the dataset card, and shows how to read it."])


def export(
    workspace: PathLike, name: str, format: str, out: PathLike | None = None
) -> ExportSummary:
    """Write `datasets/<name>` to `out`, by default `exports/<name>-<format>`.

    `out` must be new, empty, or an earlier export to which nothing was added.
    """
    workspace = Workspace(workspace)
    format = _SHORT_NAMES.get(format.lower(), format.lower())
    require(format in FORMATS, f"unknown format '{format}'; use one of {', '.join(FORMATS)}")
    source = workspace.dataset(name)
    if not source.is_dir():
        open_dataset(source)  # says how to make one, before the lock makes a workspace
    default = tracking.exports_folder(workspace) / f"{name}-{format}"
    folder = Path(os.path.realpath(default if out is None else Path(out).expanduser()))
    with workspace.lock("export"):
        _check_place(workspace, folder)
        contents = read_contents(name, open_dataset(source), needs_boxes=format == "coco")
        _check_room(folder, contents.sizes.total())
        replaced = tracking.is_export(folder)
        _write(workspace, contents, format, folder)
    return ExportSummary(
        path=folder,
        format=format,
        classes=len(contents.labels),
        images=contents.images,
        bytes=contents.sizes.total(),
        without_box=contents.without_box,
        replaced=replaced,
    )


def _write(workspace: Workspace, contents: Contents, format: str, folder: Path) -> None:
    """The receipt comes first, so that `forget` knows of a killed run's files."""
    identity = digest(contents.name, contents.dataset.checksum, format)
    photos = contents.table["photo_id"].unique().to_pylist()
    earlier = [receipt for receipt in tracking.receipts(workspace) if receipt.folder == folder]
    replaced = list(tracking.marked(folder, "id")) if tracking.is_export(folder) else []
    receipt = tracking.write_receipt(workspace, folder, identity, photos)
    try:
        with atomic_folder(folder) as new:
            FORMATS[format].write(contents, new)
            (new / "classes.txt").write_bytes("".join(f"{c}\n" for c in contents.labels).encode())
            (new / "README.md").write_bytes(card(contents, format).encode())
            tracking.mark(new, identity, photos)
            _check_replaceable(folder)  # again: a long export leaves time to add a file
    except BaseException:
        if receipt not in earlier and not leftovers(folder):
            receipt.file.unlink()
        raise
    for old in earlier:
        if old != receipt and old.identity in replaced:
            old.file.unlink()


def _check_place(workspace: Workspace, folder: Path) -> None:
    exports = tracking.exports_folder(workspace).resolve()
    own = ((workspace.root / name).resolve() for name in tracking.WORKING_FOLDERS)
    require(
        not exports.is_relative_to(folder) and not any(map(folder.is_relative_to, own)),
        f"{folder} is needed by the workspace; export to a folder of its own",
    )
    require(
        not Path.cwd().is_relative_to(folder) and not folder.is_mount(),
        f"{folder} is in use and cannot be replaced; export to a new folder inside it",
    )
    _check_replaceable(folder)
    is_known = any(receipt.folder == folder for receipt in tracking.receipts(workspace))
    if not is_known and (in_the_way := leftovers(folder)):
        raise VmmrError(f"{in_the_way[0]} is in the way; move it or use another --out")


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise VmmrError(f"{folder} is a file; --out takes a folder")
    if not tracking.is_export(folder):
        if any(folder.iterdir()):
            raise VmmrError(f"{folder} is not empty and is not an export; use another --out")
        return
    own = set(tracking.marked(folder, "files"))
    for file in tracking.files_in(folder):
        if file not in own and PurePosixPath(file).name.lower() not in _DESKTOP_FILES:
            raise VmmrError(
                f"{file} was added to the export {folder}; move it or use another --out"
            )


def _check_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(next(parent for parent in folder.parents if parent.exists())).free
    if needed > free:
        raise VmmrError(
            f"the export needs {disk_size(needed)} and {disk_size(free)} are free at {folder}; "
            "use --out on another disk"
        )
