"""SQLite set up so that readers work beside a writer and a killed process loses nothing."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Binds any number of values as one parameter: f"WHERE id {AMONG}", [among(ids)].
AMONG = "IN (SELECT value FROM json_each(?))"


def among(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Database:
    """One connection, for one thread. Outside `transaction`, each statement commits itself."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=120, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        self.execute = self._connection.execute
        self.executemany = self._connection.executemany
        self.executescript = self._connection.executescript
        self.close = self._connection.close
        self.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit the block as one step; a block inside another joins it."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield
