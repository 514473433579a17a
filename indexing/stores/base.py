"""The store protocol. Every call takes a batch, so that a remote store needs few round trips."""

from collections.abc import Collection, Mapping
from typing import Protocol

from indexing.errors import AnnorError


class StoreError(AnnorError):
    """The store could not be read or written."""


class Store(Protocol):
    """Blobs under signed 64-bit ids, in named spaces. Safe across threads and processes.

    A space's name is lower-case letters, digits and underscores. Repeating a write changes nothing.
    """

    def put(self, space: str, blobs: Mapping[int, bytes]) -> None:
        """Store or replace blobs."""

    def get(self, space: str, ids: Collection[int]) -> dict[int, bytes]:
        """The blobs of those ids that exist."""

    def delete(self, space: str, ids: Collection[int]) -> None:
        """Remove blobs; unknown ids are passed over."""

    def ids(self, space: str) -> set[int]:
        """Every id in a space."""
