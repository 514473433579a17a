"""Running statements on a Cassandra keyspace whose tables are made on first use. `{}` stands for the table."""

import threading
import time
import uuid
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from cassandra import CoordinationFailure, InvalidRequest, WriteTimeout
from cassandra.cluster import ResponseFuture, Session
from cassandra.query import BatchStatement, BatchType, BoundStatement, PreparedStatement, Statement

from indexing.errors import OutageError
from indexing.stores.cluster import Target

Result = TypeVar("Result")
Row = tuple[Any, ...]

_IN_FLIGHT = 64
# Cassandra warns of a batch over more than 10 partitions, or over several that holds more than 5 KiB.
_PARTITIONS, _MIXED_BYTES, _BYTES, _ROW_BYTES = 10, 4000, 256_000, 40
_MOST_COPIES = 3
# A failure to connect stands for this many seconds, so that callers do not each wait for their own.
_REST = 2
# Seconds to wait for a change of schema. A drop first flushes every table of the node to disk, which can take
# minutes. Heartbeats still notice a node that has gone.
_SCHEMA_CHANGE = 600


class Table(NamedTuple):
    name: str
    columns: str


# Nodes that make the same table at once would each give it an id of their own, and never agree. So the first id
# that is written here stands. A table that is made again gets a new one, or its old rows could be replayed.
_REGISTRY = Table("table_ids", "(name text PRIMARY KEY, id uuid)")


class Keyspace:
    def __init__(self, url: str) -> None:
        self._target, self._lock = Target(url), threading.Lock()
        self._session: Session | None = None
        self._failed: tuple[float, Exception] | None = None
        self._prepared: dict[tuple[str, str], PreparedStatement] = {}

    def read(self, table: Table, reads: Sequence[tuple[str, Row]]) -> list[list[Row]]:
        """The rows of each query with its values, unpaged."""

        def attempt() -> list[list[Row]]:
            return list(self._run(self._prepare(table, query).bind(values) for query, values in reads))

        return self._on(table, attempt, create=False) or [[] for _ in reads]

    def scan(self, table: Table, query: str) -> list[Row]:
        """For a query with no values, and perhaps very many rows."""

        def attempt() -> list[Row]:
            return list(
                self._connected().execute(BoundStatement(self._prepare(table, query), fetch_size=2000).bind(()))
            )

        return self._on(table, attempt, create=False) or []

    def write(self, table: Table, query: str, rows: Sequence[Row], create: bool = True) -> None:
        """Unless it may `create` the table, it does nothing where there is none."""
        if rows:
            self._on(table, lambda: list(self._run(self._batches(self._prepare(table, query), rows))), create)

    def claim(self, table: Table, query: str, row: Row) -> Any:
        """Insert a row `IF NOT EXISTS`, and give the last column of the one that stands."""
        return self._on(table, lambda: self._claim(table, query, row), create=True)

    def tables(self) -> list[str]:
        query = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = %s"
        with self._target.plain_errors():
            return [name for (name,) in self._connected().execute(query, [self._target.keyspace])]

    def drop(self, name: str) -> None:
        with self._target.plain_errors():
            self._connected().execute(self._prepare(_REGISTRY, "DELETE FROM {} WHERE name = ? IF EXISTS"), [name])
            self._connected().execute(f"DROP TABLE IF EXISTS {self._full(name)}", timeout=_SCHEMA_CHANGE)

    def _on(self, table: Table, attempt: Callable[[], Result], create: bool) -> Result | None:
        """None if there is no such table. The registry decides that, since a node may not have heard of one yet."""
        with self._target.plain_errors():
            try:
                return attempt()
            except Exception as error:
                if not _may_lack_table(error):
                    raise
            if create:
                query = "INSERT INTO {} (name, id) VALUES (?, ?) IF NOT EXISTS"
                self._create(table, self._claim(_REGISTRY, query, (table.name, uuid.uuid4())))
            else:
                listed = self._prepare(_REGISTRY, "SELECT id FROM {} WHERE name = ?")
                if (row := self._connected().execute(listed, [table.name]).one()) is None:
                    return None
                self._create(table, row[0])
            try:
                return attempt()
            except InvalidRequest as error:
                if table.name not in str(error):
                    raise
                raise OutageError("The index (Cassandra) has a node that has not caught up with the others.") from error

    def _claim(self, table: Table, query: str, row: Row) -> Any:
        session, statement = self._connected(), self._prepare(table, query)
        try:
            found = session.execute(statement, row).one()
        except WriteTimeout:  # Rivals can outbid each other until the time is up. By now one has won.
            found = session.execute(statement, row).one()
        return row[-1] if found[0] else found[-1]

    def _create(self, table: Table, table_id: uuid.UUID, session: Session | None = None) -> None:
        # Reads are small and scattered, and each unpacks a whole chunk.
        options = f"ID = {table_id} AND compression = {{'class': 'LZ4Compressor', 'chunk_length_in_kb': 4}}"
        query = f"CREATE TABLE IF NOT EXISTS {self._full(table.name)} {table.columns} WITH {options}"
        session = session or self._connected()
        session.execute(query, timeout=_SCHEMA_CHANGE)
        # The driver waits for the nodes to agree only after a change, and a rival may have made that.
        session.cluster.refresh_table_metadata(self._target.keyspace, table.name)

    def _prepare(self, table: Table, query: str) -> PreparedStatement:
        if (statement := self._prepared.get((table.name, query))) is None:
            statement = self._connected().prepare(query.format(self._full(table.name)))
            statement.fetch_size = None  # Cassandra cannot page a query that merges partitions in order.
            self._prepared[table.name, query] = statement
        return statement

    def _run(self, statements: Iterable[Statement]) -> Iterator[list[Row]]:
        session, sent = self._connected(), deque[ResponseFuture]()
        for statement in statements:
            sent.append(session.execute_async(statement))
            if len(sent) > _IN_FLIGHT:
                yield sent.popleft().result().current_rows
        yield from (future.result().current_rows for future in sent)

    def _batches(self, statement: PreparedStatement, rows: Sequence[Row]) -> Iterator[Statement]:
        """A photo has some 900 entries, each in another partition, and the driver's cost is by the request.

        So rows that go to the same nodes share an unlogged batch, which one of those nodes receives.
        """
        partitions: dict[bytes, list[BoundStatement]] = defaultdict(list)
        for bound in map(statement.bind, rows):
            partitions[bound.routing_key].append(bound)
        by_nodes: dict[frozenset[Any], list[BoundStatement]] = defaultdict(list)
        ring = self._connected().cluster.metadata
        for key, some in partitions.items():
            by_nodes[frozenset(ring.get_replicas(self._target.keyspace, key))] += some
        for some in by_nodes.values():
            batch, size, spanned = BatchStatement(BatchType.UNLOGGED), 0, set()
            for bound in some:
                weight = _ROW_BYTES + sum(map(len, bound.values))
                spanned.add(bound.routing_key)
                room = _BYTES if len(spanned) == 1 else _MIXED_BYTES if len(spanned) <= _PARTITIONS else 0
                if size and size + weight > room:
                    yield batch
                    batch, size, spanned = BatchStatement(BatchType.UNLOGGED), 0, {bound.routing_key}
                batch.add(bound)
                size += weight
            yield batch

    def _connected(self) -> Session:
        """The driver follows nodes as they come and go, but by address. If all go, their names are looked up anew."""
        with self._lock:
            if self._session and all(host.is_up is False for host in self._session.cluster.metadata.all_hosts()):
                self._stop()
                self._session = None
            if self._session is None:
                if self._failed and time.monotonic() < self._failed[0] + _REST:
                    raise self._failed[1].with_traceback(None)
                try:
                    self._session = self._connect()
                except Exception as error:
                    self._failed = time.monotonic(), error
                    raise
            return self._session

    def _connect(self) -> Session:
        cluster = self._target.cluster()
        self._stop = weakref.finalize(self, cluster.shutdown)
        try:
            self._set_up(session := cluster.connect())
        except BaseException:
            self._stop()
            raise
        return session

    def _set_up(self, session: Session) -> None:
        """A keyspace that exists is left as it is, so that an account needs no rights outside it."""
        name, known = self._target.keyspace, session.cluster.metadata
        if name not in known.keyspaces:
            centres = [host.datacenter for host in known.all_hosts()]
            copies = self._target.replication or min(_MOST_COPIES, *map(centres.count, centres))
            replication = {"class": "NetworkTopologyStrategy", "replication_factor": copies}
            query = f'CREATE KEYSPACE IF NOT EXISTS "{name}" WITH replication = {replication}'
            session.execute(query, timeout=_SCHEMA_CHANGE)
        if name not in known.keyspaces or _REGISTRY.name not in known.keyspaces[name].tables:
            self._create(_REGISTRY, uuid.uuid5(uuid.NAMESPACE_URL, self._full(_REGISTRY.name)), session)

    def _full(self, name: str) -> str:
        return f'"{self._target.keyspace}".{name}'


def _may_lack_table(error: Exception) -> bool:
    """While a rival makes a table, a node may know its name and not yet have opened it, or a replica know neither."""
    return isinstance(error, InvalidRequest | CoordinationFailure) or "Unknown CF" in str(error)
