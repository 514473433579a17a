"""The store that needs no server: one SQLite file."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from indexing.stores.base import RANK_BITS, Entry, StoreError, checked_name

_PATIENCE = 30  # Seconds to wait for another writer.
_DROP_SECONDS = 0.025  # About how long each transaction of a drop lasts.
_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA cache_size = -32768;
CREATE TABLE IF NOT EXISTS blobs (
    space TEXT NOT NULL, id INTEGER NOT NULL, value BLOB NOT NULL, PRIMARY KEY (space, id)
);
"""
# One JSON parameter holds any number of ids; SQLite caps the number of plain parameters.
_THESE = "space = ? AND id IN (SELECT value FROM json_each(?))"
_NEW_TABLE = "CREATE TABLE IF NOT EXISTS {table} (key INTEGER, id INTEGER, PRIMARY KEY (key, id)) WITHOUT ROWID"
_AROUND = """
SELECT json_group_array(json_array(
    json((SELECT json_group_array(id) FROM (
        SELECT id FROM {table} AS entry WHERE entry.key >= probe.value & ~:ranks AND entry.key < probe.value
        ORDER BY entry.key DESC, id DESC LIMIT :limit))),
    json((SELECT json_group_array(id) FROM (
        SELECT id FROM {table} AS entry WHERE entry.key >= probe.value AND entry.key <= probe.value | :ranks
        ORDER BY entry.key, id LIMIT :limit)))
)) FROM json_each(:keys) AS probe
"""


class SqliteStore:
    """Implements `Store`."""

    def __init__(self, path: str) -> None:
        self._lock = threading.Lock()
        with _plain_errors():
            self._db = sqlite3.connect(path, timeout=_PATIENCE, isolation_level="IMMEDIATE", check_same_thread=False)
            _set_up(self._db)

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

    def put_first(self, space: str, blobs: Mapping[int, bytes]) -> dict[int, bytes]:
        with self._transaction() as db:
            rows = ((space, int(key), value) for key, value in blobs.items())
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", rows)
        return self.get(space, blobs.keys())

    def insert(self, table: str, entries: Collection[Entry]) -> None:
        self._change("INSERT OR IGNORE INTO {table} VALUES (?, ?)", table, entries)

    def discard(self, table: str, entries: Collection[Entry]) -> None:
        self._change("DELETE FROM {table} WHERE key = ? AND id = ?", table, entries)

    def around(self, table: str, keys: Sequence[int], limit: int) -> list[tuple[list[int], list[int]]]:
        name = _sql_name(table)
        values = {"keys": _json(keys), "limit": limit, "ranks": 2**RANK_BITS - 1}
        with self._transaction() as db:
            db.execute("BEGIN")  # One snapshot, in case the table is dropped between the two reads.
            if name not in _tables(db):
                return [([], []) for _ in keys]
            (found,) = db.execute(_AROUND.format(table=name), values).fetchone()
        return [(below, above) for below, above in json.loads(found)]

    def drop(self, prefix: str, pause: Callable[[], object] = lambda: None) -> None:
        while True:
            began = time.monotonic()
            with self._transaction() as db:
                db.execute("BEGIN IMMEDIATE")
                while (more := _drop_some(db, prefix)) and time.monotonic() - began < _DROP_SECONDS:
                    pass
            if not more:
                return
            time.sleep(2 * _DROP_SECONDS)  # SQLite keeps no queue of writers: they must find the file free.
            pause()

    def _change(self, statement: str, table: str, entries: Collection[Entry]) -> None:
        name = _sql_name(table)
        rows = sorted((int(key), int(owner)) for key, owner in entries)  # In order, each page is visited once.
        with self._transaction() as db:
            db.execute("BEGIN IMMEDIATE")
            db.execute(_NEW_TABLE.format(table=name))
            db.executemany(statement.format(table=name), rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, _plain_errors(), self._db:
            yield self._db


def connect(location: str) -> SqliteStore:
    return SqliteStore(location or ":memory:")


def _drop_some(db: sqlite3.Connection, prefix: str) -> bool:
    """False if nothing was left. A table is emptied first, since dropping a full one visits its every page."""
    start = _sql_name(prefix)
    some = "SELECT rowid FROM blobs WHERE space >= :prefix AND space < :prefix || '~' LIMIT 100"
    if db.execute(f"DELETE FROM blobs WHERE rowid IN ({some})", {"prefix": prefix}).rowcount:
        return True
    if (name := next((name for name in _tables(db) if name.startswith(start)), None)) is None:
        return False
    last = f"SELECT key, id FROM {name} ORDER BY key, id LIMIT 1 OFFSET 5000"
    if not db.execute(f"DELETE FROM {name} WHERE (key, id) <= ({last})").rowcount:
        db.execute(f"DROP TABLE {name}")
    return True


def _set_up(db: sqlite3.Connection) -> None:
    """SQLite does not wait its turn when two processes switch a new file to WAL at once."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            db.executescript(_SETUP)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _sql_name(table: str) -> str:
    return f"lsh_{checked_name(table)}"


def _tables(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def _json(ids: Collection[int]) -> str:
    return json.dumps([int(key) for key in ids])


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise StoreError(f"The index cannot be used: {error}.") from error
