"""The embeddings of a set of photos, searched by direction.

A small set is held whole. A large one is held as 96 bytes a photo, and the few that matter are read from the store.
"""

from collections.abc import Sequence

import numpy as np

from annotation.methods.auto.embeddings import Embeddings, centred
from annotation.methods.auto.fitted import fitted
from indexing.arrays import Growing, largest
from indexing.batches import batches
from indexing.networks.siglip import DIMENSIONS
from indexing.signs import SignIndex

HELD_WHOLE = 10_000
# To find the nearest photos among compressed ones, this many times as many are read and compared exactly.
OVERSAMPLING = 3
_BATCH = 50_000


class Vectors:
    """Rows are only ever appended. Row i is `photos[i]`, and counts while `usable[i]` is true."""

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._photos, self._usable = Growing(np.int64), Growing(bool)
        self._whole, self._lengths = Growing(np.float32, DIMENSIONS), Growing(np.float32)
        self._signs: SignIndex | None = None

    @property
    def photos(self) -> np.ndarray:
        return self._photos.rows

    @property
    def usable(self) -> np.ndarray:
        return self._usable.rows

    def extend(self, photos: Sequence[int]) -> None:
        """A photo that has no embedding gets a row that is not usable."""
        if self._signs is None and len(self.photos) + len(photos) > HELD_WHOLE:
            self._signs, self._whole = SignIndex(DIMENSIONS), Growing(np.float32, DIMENSIONS)
            self._compress(self._signs, self.photos.tolist())
        if self._signs:
            found = self._compress(self._signs, photos)
        else:
            vectors, found = self._embeddings.matrix(photos)
            self._whole.extend(vectors)
            self._lengths.extend(np.linalg.norm(vectors - fitted("photos")["mean"], axis=1))
        self._photos.extend(photos)
        self._usable.extend(found)

    def of(self, rows: np.ndarray) -> np.ndarray:
        """The embeddings as they were stored, not centred."""
        return self._embeddings.matrix(self.photos[rows].tolist())[0] if self._signs else self._whole.rows[rows]

    def along(self, direction: np.ndarray, count: int, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `count` allowed rows whose centred vectors have about the largest product with `direction`."""
        allowed = allowed & self.usable
        if self._signs and allowed.any():
            return self._signs.best(direction, count, allowed)
        rows = np.flatnonzero(allowed)
        return _best(rows, self._products(direction)[rows] if len(rows) else np.empty(0), count)

    def nearest(self, query: np.ndarray, wanted: Sequence[tuple[np.ndarray | None, int]]) -> list[dict[int, float]]:
        """For each choice of rows (None is all) and count, the nearest photos with their exact cosines."""
        products, found = None if self._signs else self._products(query), []
        for among, count in wanted:
            allowed = self.usable if among is None else np.zeros_like(self.usable)
            if among is not None:
                allowed[among] = True
            many = products is None and np.count_nonzero(allowed) > OVERSAMPLING * count
            rows = self.along(query, OVERSAMPLING * count, allowed)[0] if many else np.flatnonzero(allowed)
            rows, cosines = _best(rows, centred(self.of(rows)) @ query if products is None else products[rows], count)
            found.append(dict(zip(self.photos[rows].tolist(), cosines.tolist(), strict=True)))
        return found

    def _products(self, direction: np.ndarray) -> np.ndarray:
        return (self._whole.rows @ direction - fitted("photos")["mean"] @ direction) / self._lengths.rows

    def _compress(self, signs: SignIndex, photos: Sequence[int]) -> np.ndarray:
        codes, found, blank = bytearray(), [], bytes(DIMENSIONS // 8)
        for batch in batches(photos, _BATCH):
            stored = self._embeddings.codes(batch)
            codes += b"".join(stored.get(photo, blank) for photo in batch)
            found += [photo in stored for photo in batch]
        if codes:
            signs.extend(bytes(codes))
        return np.array(found, bool)


def _best(rows: np.ndarray, products: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    order = largest(products, count)
    return rows[order], products[order]
