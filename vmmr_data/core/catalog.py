"""The catalog: the one record of a workspace's listings, photos, decisions and runs."""

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from vmmr_data.core.database import Database
from vmmr_data.core.errors import VmmrError

SCHEMA_VERSION = 1


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Catalog(Database):
    """The tables are described in `schema.sql`."""

    def __init__(self, path: Path) -> None:
        try:
            super().__init__(path)
            version = self.value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            raise VmmrError(f"cannot open the catalog {path}: {error}") from error
        if version > SCHEMA_VERSION:
            self.close()
            raise VmmrError(
                f"{path} has format version {version} and this vmmr-data reads up to "
                f"{SCHEMA_VERSION}; upgrade vmmr-data"
            )
        if version == 0:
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

    def note(self, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM notes WHERE key = ?", key)
        return value

    def set_note(self, key: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))
