"""One generation of the index, as a store of its own."""

from collections.abc import Callable, Collection, Mapping, Sequence

from indexing.stores.base import Entry, Store


class Generation:
    """Implements `Store` within another, apart from every other generation."""

    def __init__(self, store: Store, number: int) -> None:
        self._store = store
        self._prefix = f"g{number}_"

    def put(self, space: str, blobs: Mapping[int, bytes]) -> None:
        self._store.put(self._prefix + space, blobs)

    def get(self, space: str, ids: Collection[int]) -> dict[int, bytes]:
        return self._store.get(self._prefix + space, ids)

    def delete(self, space: str, ids: Collection[int]) -> None:
        self._store.delete(self._prefix + space, ids)

    def ids(self, space: str) -> set[int]:
        return self._store.ids(self._prefix + space)

    def put_first(self, space: str, blobs: Mapping[int, bytes]) -> dict[int, bytes]:
        return self._store.put_first(self._prefix + space, blobs)

    def insert(self, table: str, entries: Collection[Entry]) -> None:
        self._store.insert(self._prefix + table, entries)

    def discard(self, table: str, entries: Collection[Entry]) -> None:
        self._store.discard(self._prefix + table, entries)

    def around(self, table: str, keys: Sequence[int], limit: int) -> list[tuple[list[int], list[int]]]:
        return self._store.around(self._prefix + table, keys, limit)

    def drop(self, prefix: str = "", pause: Callable[[], object] = lambda: None) -> None:
        """With no prefix, the whole generation."""
        self._store.drop(self._prefix + prefix, pause)
