"""What the hash families share: how their binary digits become keys, and how a draw is kept."""

import io
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexing.stores.base import RANK_BITS, Store

# The random numbers that fix a family's hash functions.
Draw = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Family(ABC):
    """Hashes vectors of `length` whole numbers into each of `tables` tables.

    The first `bucket_bits` digits of a hash name its bucket, and the rest sort it there. Near vectors tend to
    share leading digits, so the entries beside a key are its likeliest neighbours in a bucket of any size.
    """

    length: int
    tables: int
    bucket_bits: int

    @property
    def bits(self) -> int:
        return self.bucket_bits + RANK_BITS

    @abstractmethod
    def draw(self, random: np.random.Generator) -> Draw: ...

    @abstractmethod
    def digits(self, draw: Draw, vectors: np.ndarray) -> np.ndarray:
        """(n, length) to zeros and ones (n, tables, bits)."""

    def keys(self, draw: Draw, vectors: np.ndarray) -> np.ndarray:
        """(n, length) to (n, tables). A key starts with its table's number, so one batch holds them all."""
        hashes = self.digits(draw, vectors) @ (1 << np.arange(self.bits)[::-1])
        return np.arange(self.tables) << self.bits | hashes

    def stored_draw(self, store: Store, space: str) -> Draw:
        """The draw that a space holds; the first caller makes it. A seed may not outlast NumPy updates."""
        blobs = store.get(space, [0])
        if not blobs:
            file = io.BytesIO()
            np.savez_compressed(file, allow_pickle=False, **self.draw(np.random.default_rng(0)))
            blobs = store.put_first(space, {0: file.getvalue()})
        return dict(np.load(io.BytesIO(blobs[0])))
