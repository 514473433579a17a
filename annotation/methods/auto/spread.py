"""How a library's photos vary. Against that, a word's examples show what sets them apart."""

from dataclasses import dataclass

import numpy as np

from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.vectors import Vectors
from indexing.networks.siglip import DIMENSIONS

SAMPLE = 8192


@dataclass(frozen=True)
class Spread:
    """Of some centred vectors: their count, their sum, and the sum of their outer products."""

    count: int
    total: np.ndarray
    outer: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> "Spread":
        return cls(len(vectors), vectors.sum(0), vectors.T @ vectors)

    def __add__(self, other: "Spread") -> "Spread":
        if not self.count:
            return other
        return Spread(self.count + other.count, self.total + other.total, self.outer + other.outer)

    def discriminant(self, mean: np.ndarray, examples: int, refusals: int) -> tuple[np.ndarray, float]:
        """Fisher's: weights and an offset that give the library 0 on average, and examples with this `mean` 1."""
        from scipy.linalg import cho_factor, cho_solve  # Three times as fast as NumPy's, but slow to import.

        count = self.count + 1
        centre = self.total / count
        covariance = self.outer / count
        covariance -= np.outer(centre, centre)
        # Details count for less in a small library, and where few answers say which of its photos lack the word.
        covariance.flat[:: DIMENSIONS + 1] += 0.5 / count + 0.004 / (examples + refusals / 20)
        weights = cho_solve(cho_factor(covariance.T, overwrite_a=True, check_finite=False), mean - centre)
        weights /= max(weights @ (mean - centre), 1e-6)
        return weights, float(-weights @ centre)


NOTHING = Spread.of(np.empty((0, DIMENSIONS), np.float32))


class Sampler:
    """Follows the spread of a sample that depends on the photos' ids alone, so that all processes agree."""

    def __init__(self) -> None:
        self._photos, self.spread = np.empty(0, np.int64), NOTHING

    def follow(self, vectors: Vectors) -> None:
        halvings = int(vectors.usable.sum() // SAMPLE).bit_length()
        scattered = vectors.photos * 2654435769 & 0xFFFFFFFF
        rows = np.flatnonzero(vectors.usable & (scattered < 2 ** (32 - halvings)))
        photos = vectors.photos[rows]
        if not np.isin(self._photos, photos).all():
            self._photos, self.spread = photos[:0], NOTHING
        if len(new := rows[~np.isin(photos, self._photos)]):
            self._photos, self.spread = photos, self.spread + Spread.of(centred(vectors.of(new)))
