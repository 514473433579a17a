"""The store protocol. Every call takes a batch, so that a remote store needs few round trips."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from indexing.errors import AnnorError

# A key in a table is below 2**47. Its lowest bits rank it within a bucket, and the rest name that bucket.
RANK_BITS = 24

Entry = tuple[int, int]  # A key and an id.


class StoreError(AnnorError):
    """The store could not be read or written."""


def checked_name(name: str) -> str:
    """For a name that goes into the text of a query."""
    if not re.fullmatch(r"[a-z0-9_]*", name):
        raise ValueError(f"{name!r} is not lower-case letters, digits and underscores.")
    return name


class Store(Protocol):
    """Blobs under signed 64-bit ids, in named spaces, and LSH tables. Safe across threads and processes.

    A table is a set of entries, sorted by key and then id. No read crosses from one bucket to the next, so a
    remote store can partition by bucket, and no read returns a whole bucket.

    A name is lower-case letters, digits and underscores. Repeating a write changes nothing.
    """

    def put(self, space: str, blobs: Mapping[int, bytes]) -> None:
        """Store or replace blobs."""

    def get(self, space: str, ids: Collection[int]) -> dict[int, bytes]:
        """The blobs of those ids that exist, in order of id."""

    def delete(self, space: str, ids: Collection[int]) -> None:
        """Remove blobs; unknown ids are passed over."""

    def ids(self, space: str) -> set[int]:
        """Every id in a space."""

    def put_first(self, space: str, blobs: Mapping[int, bytes]) -> dict[int, bytes]:
        """Store each blob unless its id has one, and return those that stand. Of two rivals, one wins."""

    def insert(self, table: str, entries: Collection[Entry]) -> None:
        """Add entries to a table."""

    def discard(self, table: str, entries: Collection[Entry]) -> None:
        """Remove entries; unknown ones are passed over."""

    def around(self, table: str, keys: Sequence[int], limit: int) -> list[tuple[list[int], list[int]]]:
        """For each key, the ids of the entries of its bucket that are below it, and of those at or above it.

        Both lists run outwards from the key, and end after `limit` entries.
        """

    def drop(self, prefix: str, pause: Callable[[], object] = lambda: None) -> None:
        """Remove every space and table whose name starts with `prefix`, without keeping other writers waiting.

        If that takes several steps, `pause` is called between them, and may use the store or raise.
        """
