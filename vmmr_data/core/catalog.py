"""The catalog: the one record of a workspace's listings, photos, decisions and runs."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from vmmr_data.core.database import Database
from vmmr_data.core.files import check_format

SCHEMA_VERSION = 1


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def refuse_newer(path: Path) -> None:
    if path.is_file():
        with closing(Database(path)) as catalog:
            check_format(path, catalog.value("PRAGMA user_version"), SCHEMA_VERSION)


class Catalog(Database):
    """The tables are described in `schema.sql`."""

    def __init__(self, path: Path) -> None:
        refuse_newer(path)
        super().__init__(path)
        if self.value("PRAGMA user_version") == 0:
            self._create_tables()

    def _create_tables(self) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        self.execute("PRAGMA journal_mode = WAL")
        try:
            self.executescript(
                f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {SCHEMA_VERSION}; COMMIT"
            )
        except sqlite3.OperationalError:
            self._connection.rollback()
            if self.value("PRAGMA user_version") == 0:  # else another process made them first
                raise

    def counts(self, column: str, status: str | None = None) -> dict[str, int]:
        """How many photos have each value of one of their columns, the commonest first."""
        rows = self.execute(
            f"""SELECT {column}, COUNT(*) FROM photos
                WHERE {column} IS NOT NULL AND status = COALESCE(?, status)
                GROUP BY 1 ORDER BY 2 DESC, 1""",
            [status],
        )
        return dict(rows.fetchall())

    def note(self, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM notes WHERE key = ?", key)
        return value

    def set_note(self, key: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))
