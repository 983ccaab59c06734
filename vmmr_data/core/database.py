"""SQLite set up so that readers work beside a writer and a killed process loses nothing."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Binds any number of values as one parameter: f"WHERE id {AMONG}", [among(ids)].
AMONG = "IN (SELECT value FROM json_each(?))"

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "its folder is read-only or gone, or the disk is full",
    sqlite3.SQLITE_BUSY: "another program keeps it locked",
}


def among(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Database:
    """One connection, for one thread. Outside `transaction`, each statement commits itself."""

    def __init__(self, path: Path) -> None:
        self._connection = _naming(path, _connect)(path)
        self._connection.row_factory = sqlite3.Row
        self.execute = _naming(path, self._connection.execute)
        self.executemany = _naming(path, self._connection.executemany)
        self.executescript = _naming(path, self._connection.executescript)
        self.close = self._connection.close
        try:
            self.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
        except BaseException:
            self.close()
            raise

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return list(self.values(sql, *parameters))

    def values(self, sql: str, *parameters: object) -> Iterator[Any]:
        """The first column, a row at a time."""
        rows = self.execute(sql, parameters)
        rows.row_factory = None
        return map(itemgetter(0), rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit the block as one step; a block inside another joins it."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield
            self.execute("COMMIT")  # here, so that its error names the file


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def first_flaw(path: Path) -> str | None:
    """What SQLite finds wrong when it reads the whole file."""
    try:
        with closing(Database(path)) as database:
            verdict = database.value("PRAGMA integrity_check(1)")
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return str(error)
    return None if verdict == "ok" else str(verdict).splitlines()[-1]


def _connect(path: Path) -> sqlite3.Connection:
    """Even a reader makes files beside the database, unless it is told that nothing can change."""
    if os.access(path.parent, os.W_OK) or not path.is_file() or Path(f"{path}-wal").exists():
        return sqlite3.connect(path, timeout=120, isolation_level=None)
    return sqlite3.connect(f"{path.as_uri()}?immutable=1", isolation_level=None, uri=True)


def _naming(path: Path, call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """SQLite's own messages do not say which file they mean."""

    def named(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return call(*arguments, **keywords)
        except sqlite3.OperationalError as error:
            if cause := _CAUSES.get(_code(error)):
                error.args = (f"cannot write to {path}: {cause}",)
            raise

    return named


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
