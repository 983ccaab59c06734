"""The workspace: the folder that holds settings, catalog, photos, datasets and models."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vmmr_data.core.catalog import Catalog, now, refuse_newer
from vmmr_data.core.cluster.options import ClusterOptions, Engine
from vmmr_data.core.database import is_damage
from vmmr_data.core.errors import BusyError, UsageError, VmmrError
from vmmr_data.core.files import WINDOWS_DEVICES, finish_replacing, write_atomic
from vmmr_data.core.settings import (
    TEMPLATE,
    Options,
    OptionsT,
    make_options,
    read_settings,
    require,
)
from vmmr_data.core.tree import move_misplaced

if TYPE_CHECKING:
    from vmmr_data.core.names import Names

PathLike = str | os.PathLike[str]

# Files in raw/ are not moved while one of these reads them.
_READERS_OF_RAW = ("clean", "crop", "label", "balance")


class Workspace:
    """Names a folder. Nothing is read or made until a stage asks for it.

    `engine` and `address` say where per-photo work runs, and override `[cluster]` in the settings.
    """

    def __init__(
        self, root: PathLike, engine: Engine | None = None, address: str | None = None
    ) -> None:
        self.root = Path(root).expanduser().absolute()
        if isinstance(root, Workspace):
            engine, address = engine or root._engine, address or root._address
        self._engine: Engine | None = engine
        self._address: str | None = address
        self.catalog_file = self.root / "catalog.sqlite"
        self.cache = self.root / "cache"
        self.locks = self.root / ".locks"
        self.datasets = self.root / "datasets"
        self.models = self.root / "models"
        self.explanations = self.root / "explanations"
        self.report = self.root / "report.html"
        self.preview = self.root / "preview.jpg"

    def __fspath__(self) -> str:
        return str(self.root)

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def dataset(self, name: str) -> Path:
        return self._place(self.datasets, name)

    def model(self, name: str) -> Path:
        return self._place(self.models, name)

    def _place(self, parent: Path, name: str) -> Path:
        """Commands that need no catalog come by here, and must also spare a newer workspace."""
        folder = parent / checked_name(name)
        with suppress(sqlite3.DatabaseError):
            refuse_newer(self.catalog_file)
        finish_replacing(folder)
        return folder

    @cached_property
    def settings(self) -> dict[str, Any]:
        return read_settings(self.root / "vmmr.toml")

    def options(self, kind: type[OptionsT], **flags: Any) -> OptionsT:
        """A stage's options as `vmmr.toml` sets them, overridden by `flags` that are not None."""
        return make_options(kind, self.settings, flags)

    @cached_property
    def cluster(self) -> ClusterOptions:
        options = self.options(ClusterOptions, engine=self._engine, address=self._address)
        require(not self._address or options.engine == "ray", "an address needs --engine ray")
        return options

    def flags(self, options: Options) -> dict[str, Any]:
        """The reverse of `options`: where these depart from the settings."""
        settings = asdict(self.options(type(options)))
        return {name: value for name, value in asdict(options).items() if value != settings[name]}

    def last_options(self, kind: type[OptionsT]) -> OptionsT:
        """For a stage that another one needs: the flags of the user's last run of it still hold."""
        with self.catalog() as catalog:
            return self.options(kind, **json.loads(catalog.note(f"{kind.section} flags") or "{}"))

    def remember_flags(self, catalog: Catalog, options: Options) -> None:
        catalog.set_note(f"{options.section} flags", json.dumps(self.flags(options)))

    @cached_property
    def names(self) -> "Names":
        from vmmr_data.core.names import Names

        return Names(self.settings.get("aliases"))

    @contextmanager
    def catalog(self, create: bool = False) -> Iterator[Catalog]:
        if not self.catalog_file.exists():
            if not create:
                raise self.empty_error()
            if self.root.is_file():
                raise VmmrError(f"the workspace {self.root} is a file, not a folder")
            if not (self.root / "vmmr.toml").exists():
                write_atomic(self.root / "vmmr.toml", TEMPLATE.encode())
        try:
            with closing(Catalog(self.catalog_file)) as catalog:
                yield catalog
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            raise VmmrError(
                f"the catalog {self.catalog_file} is damaged ({error}); "
                "`vmmr-data status --check` says what to do"
            ) from error

    def empty_error(self) -> VmmrError:
        return VmmrError(
            f"{self.root} holds no photos; start with `vmmr-data crawl URL` or "
            "`vmmr-data import PATH`"
        )

    @contextmanager
    def lock(self, stage: str) -> Iterator[None]:
        """Hold the stage's lock, which the system frees however the process ends."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.locks / f"{stage}.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise BusyError(
                f"another `{stage}` is running on {self.root}; wait for it to finish"
            ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def stage(self, name: str, options: Options, create: bool = False) -> Iterator[Catalog]:
        """Run a stage: alone among runs of its kind, on current labels, and on record."""
        with self.catalog(create) as catalog:
            self.follow_labels(catalog)
            with self.lock(name):
                run = catalog.execute(
                    "INSERT INTO runs (stage, options, started_at) VALUES (?, ?, ?)",
                    (name, json.dumps(asdict(options), default=str), now()),
                ).lastrowid
                yield catalog
                catalog.execute("UPDATE runs SET finished_at = ? WHERE id = ?", (now(), run))
            self.follow_labels(catalog)

    def follow_labels(self, catalog: Catalog) -> None:
        """Apply changed aliases, and move relabelled photos unless a stage is reading them."""
        aliases = json.dumps(self.settings.get("aliases", {}), sort_keys=True, default=str)
        if aliases != (catalog.note("aliases") or "{}"):
            from vmmr_data.core.statements import reread_statements

            reread_statements(catalog, self.names)
            catalog.set_note("aliases", aliases)
        if catalog.value("SELECT 1 FROM photos WHERE misplaced"):
            with suppress(BusyError), ExitStack() as locks:
                for stage in _READERS_OF_RAW:
                    locks.enter_context(self.lock(stage))
                move_misplaced(self.root, catalog)


def previous_version(folder: Path) -> Path:
    """Where a dataset or model goes when its next version takes its name."""
    return folder.with_name(f"{folder.name}.previous")


def is_previous_version(folder: Path) -> bool:
    return previous_version(folder.with_suffix("")) == folder


def checked_name(name: str) -> str:
    """The name of a dataset or model, which is also its folder's."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", name) or name.endswith("."):
        raise UsageError(
            f"'{name}' cannot name a dataset or model; use up to 64 letters, digits or '_-.'"
        )
    require(
        not WINDOWS_DEVICES.fullmatch(name.lower().partition(".")[0]) and len(name.encode()) <= 200,
        f"'{name}' cannot name a folder on every system; choose another name",
    )
    return name
