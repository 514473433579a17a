"""Unit vectors as one bit a dimension, and a scan of those bits for the rows that lie furthest along a direction.

The bits are the signs of a fixed rotation. Nothing is fitted, so no vector bears on the search for another.
"""

import hashlib
from functools import cache
from typing import Any

import numpy as np

_GROUP = 4  # FAISS looks up four bits at a time.


def sign_code(vector: np.ndarray) -> bytes:
    return np.packbits(_rotated(vector) > 0, bitorder="little").tobytes()


class SignIndex:
    """Rows are numbered in the order in which they were added. Not safe across threads."""

    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._index: Any = None

    def extend(self, codes: bytes) -> None:
        import faiss  # Only a large library needs it.

        groups = self._dimensions // _GROUP
        plain = faiss.IndexPQ(self._dimensions, groups, _GROUP, faiss.METRIC_INNER_PRODUCT)
        signs = 2 * (np.arange(2**_GROUP)[:, None] >> np.arange(_GROUP) & 1) - 1
        # At this length, the estimate of a product is right on average.
        centroids = np.tile(signs * np.sqrt(np.pi / 2 / self._dimensions), (groups, 1))
        faiss.copy_array_to_vector(centroids.astype(np.float32).ravel(), plain.pq.centroids)
        plain.is_trained = True
        plain.add_sa_codes(np.frombuffer(codes, np.uint8).reshape(-1, self._dimensions // 8))
        packed = faiss.IndexPQFastScan(plain)  # Larger blocks scan faster, but merging them scrambles the rows.
        if self._index is None:
            self._index = packed
            self._index.implem = 15  # The default is laid out for many queries at once, and takes 60% longer on one.
        else:
            self._index.merge_from(packed)

    def best(self, direction: np.ndarray, count: int, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` of the `allowed` rows, best first, with estimates of their products."""
        import faiss

        bits = np.packbits(allowed, bitorder="little")
        options = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        products, rows = self._index.search(_rotated(direction)[None], count, params=options)
        return rows[rows >= 0], products[rows >= 0]


def _rotated(vector: np.ndarray) -> np.ndarray:
    """A Hartley transform after fixed flips spreads a vector evenly, and is the same on every machine."""
    spectrum = np.fft.fft(vector * _flips(len(vector)), norm="ortho")
    return (spectrum.real - spectrum.imag).astype(np.float32)


@cache
def _flips(count: int) -> np.ndarray:
    return np.where(np.frombuffer(hashlib.shake_128(b"annor").digest(count), np.uint8) & 1, 1.0, -1.0)
