"""The SQLite files under `cache/`. All they hold can be made again, so a damaged one is dropped."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from vmmr_data.core.database import Database, first_flaw, is_damage
from vmmr_data.core.errors import VmmrError
from vmmr_data.core.progress import log

Cache = TypeVar("Cache", bound=Database)


@contextmanager
def open_cache_file(kind: Callable[[Path], Cache], path: Path, schema: str) -> Iterator[Cache]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(kind(path)) as cache:
            cache.value("SELECT 1 FROM sqlite_master")
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        log.warning("the cache %s is damaged, and is made again", path)
        _drop(path)
    with dropping_damaged(path.parent, path.name), closing(kind(path)) as cache:
        cache.executescript(schema)
        yield cache


@contextmanager
def dropping_damaged(folder: Path, pattern: str) -> Iterator[None]:
    """For damage that shows midway. SQLite's error names no file, so each of these is examined."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if not (damaged := is_damage(error) and [*filter(first_flaw, folder.glob(pattern))]):
            raise
        for path in damaged:
            _drop(path)
        raise VmmrError(
            f"the cache {damaged[0]} was damaged and has been removed; run the command again"
        ) from error


def _drop(path: Path) -> None:
    for ending in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{ending}").unlink(missing_ok=True)
