"""The store for many machines. Each space, and each LSH table, is a table in one Cassandra keyspace."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import groupby

from indexing.stores.base import RANK_BITS, Entry, checked_name
from indexing.stores.keyspace import Keyspace, Table

# A partition of blobs holds a run of 256 ids, so that one query serves many photos.
RUN_BITS = 8
_BLOBS = "(run bigint, id bigint, value blob, PRIMARY KEY (run, id))"
# A bucket has a partition for each span of about a million ids, which bounds it however alike the photos are.
SPAN_BITS = 20
_ENTRIES = "(bucket int, span bigint, rank int, id bigint, PRIMARY KEY ((bucket, span), rank, id))"
# No key has this bucket. It lists, as its ids, the spans that a table has.
_SPANS = -1
_BELOW = "SELECT id FROM {} WHERE bucket = ? AND span IN ? AND rank < ? ORDER BY rank DESC, id DESC LIMIT ?"
_ABOVE = "SELECT id FROM {} WHERE bucket = ? AND span IN ? AND rank >= ? ORDER BY rank, id LIMIT ?"
# Cassandra looks each id of a query up in each of its runs.
_MOST_LOOKUPS = 256


class CassandraStore:
    """Implements `Store`. It connects on first use, and raises `OutageError` while too few nodes answer."""

    def __init__(self, keyspace: Keyspace) -> None:
        self._keyspace = keyspace

    def put(self, space: str, blobs: Mapping[int, bytes]) -> None:
        self._keyspace.write(_space(space), "INSERT INTO {} (run, id, value) VALUES (?, ?, ?)", _blob_rows(blobs))

    def get(self, space: str, ids: Collection[int]) -> dict[int, bytes]:
        query = "SELECT id, value FROM {} WHERE run IN ? AND id IN ?"
        found = self._keyspace.read(_space(space), [(query, lookup) for lookup in _lookups(ids)])
        return dict(sorted(row for rows in found for row in rows))

    def delete(self, space: str, ids: Collection[int]) -> None:
        rows = [(key >> RUN_BITS, key) for key in map(int, ids)]
        self._keyspace.write(_space(space), "DELETE FROM {} WHERE run = ? AND id = ?", rows, create=False)

    def ids(self, space: str) -> set[int]:
        return {key for (key,) in self._keyspace.scan(_space(space), "SELECT id FROM {}")}

    def put_first(self, space: str, blobs: Mapping[int, bytes]) -> dict[int, bytes]:
        query = "INSERT INTO {} (run, id, value) VALUES (?, ?, ?) IF NOT EXISTS"
        return {row[1]: self._keyspace.claim(_space(space), query, row) for row in _blob_rows(blobs)}

    def insert(self, table: str, entries: Collection[Entry]) -> None:
        rows = _entry_rows(entries)
        rows += [(_SPANS, 0, 0, span) for span in {row[1] for row in rows}]
        self._keyspace.write(_table(table), "INSERT INTO {} (bucket, span, rank, id) VALUES (?, ?, ?, ?)", rows)

    def discard(self, table: str, entries: Collection[Entry]) -> None:
        query = "DELETE FROM {} WHERE bucket = ? AND span = ? AND rank = ? AND id = ?"
        self._keyspace.write(_table(table), query, _entry_rows(entries), create=False)

    def around(self, table: str, keys: Sequence[int], limit: int) -> list[tuple[list[int], list[int]]]:
        listed = self._keyspace.scan(_table(table), f"SELECT id FROM {{}} WHERE bucket = {_SPANS} AND span = 0")
        if not (spans := [span for (span,) in listed]):
            return [([], []) for _ in keys]
        places = [divmod(int(key), 2**RANK_BITS) for key in keys]
        reads = [(query, (bucket, spans, rank, limit)) for bucket, rank in places for query in (_BELOW, _ABOVE)]
        sides = [[owner for (owner,) in rows] for rows in self._keyspace.read(_table(table), reads)]
        return list(zip(sides[::2], sides[1::2], strict=True))

    def drop(self, prefix: str, pause: Callable[[], object] = lambda: None) -> None:
        starts = (_space(prefix).name, _table(prefix).name)
        for name in self._keyspace.tables():
            if name.startswith(starts):
                pause()
                self._keyspace.drop(name)


def connect(location: str) -> CassandraStore:
    return CassandraStore(Keyspace(f"cassandra://{location}"))


def _space(name: str) -> Table:
    return Table(f"blobs_{checked_name(name)}", _BLOBS)


def _table(name: str) -> Table:
    return Table(f"lsh_{checked_name(name)}", _ENTRIES)


def _blob_rows(blobs: Mapping[int, bytes]) -> list[tuple[int, int, bytes]]:
    return [(int(key) >> RUN_BITS, int(key), value) for key, value in blobs.items()]


def _entry_rows(entries: Collection[Entry]) -> list[tuple[int, int, int, int]]:
    return [
        (int(key) >> RANK_BITS, int(owner) >> SPAN_BITS, int(key) % 2**RANK_BITS, int(owner)) for key, owner in entries
    ]


def _lookups(ids: Collection[int]) -> Iterator[tuple[list[int], list[int]]]:
    """Runs and ids for each query. Scattered ids share one, since the driver's cost is by the query."""
    runs: list[int] = []
    wanted: list[int] = []
    for run, group in groupby(sorted(set(map(int, ids))), lambda key: key >> RUN_BITS):
        more = list(group)
        if (len(runs) + 1) * (len(wanted) + len(more)) > _MOST_LOOKUPS:
            yield runs, wanted
            runs, wanted = [], []
        runs.append(run)
        wanted += more
    if runs:
        yield runs, wanted
