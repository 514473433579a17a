"""The store that needs no server: one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from indexing.stores.base import StoreError

_SETUP = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS blobs (
    space TEXT NOT NULL, id INTEGER NOT NULL, value BLOB NOT NULL, PRIMARY KEY (space, id)
);
"""
# One JSON parameter holds any number of ids; SQLite caps the number of plain parameters.
_THESE = "space = ? AND id IN (SELECT value FROM json_each(?))"


class SqliteStore:
    """Implements `Store`."""

    def __init__(self, path: str) -> None:
        self._lock = threading.Lock()
        with _plain_errors():
            self._db = sqlite3.connect(path, timeout=30, isolation_level="IMMEDIATE", check_same_thread=False)
            self._db.executescript(_SETUP)

    def put(self, space: str, blobs: Mapping[int, bytes]) -> None:
        with self._transaction() as db:
            rows = ((space, int(key), value) for key, value in blobs.items())
            db.executemany("INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)", rows)

    def get(self, space: str, ids: Collection[int]) -> dict[int, bytes]:
        with self._transaction() as db:
            return dict(db.execute(f"SELECT id, value FROM blobs WHERE {_THESE}", (space, _json(ids))))

    def delete(self, space: str, ids: Collection[int]) -> None:
        with self._transaction() as db:
            db.execute(f"DELETE FROM blobs WHERE {_THESE}", (space, _json(ids)))

    def ids(self, space: str) -> set[int]:
        with self._transaction() as db:
            return {key for (key,) in db.execute("SELECT id FROM blobs WHERE space = ?", (space,))}

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, _plain_errors(), self._db:
            yield self._db


def connect(location: str) -> SqliteStore:
    return SqliteStore(location or ":memory:")


def _json(ids: Collection[int]) -> str:
    return json.dumps([int(key) for key in ids])


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise StoreError(f"The index cannot be used: {error}.") from error
