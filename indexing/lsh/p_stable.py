"""Hashing for Euclidean distance (Datar, Immorlica, Indyk and Mirrokni, 2004)."""

from dataclasses import dataclass

import numpy as np

from indexing.lsh.family import Draw, Family

# Projections are whole numbers with this deviation. The sums are then exact, so that any machine can work out
# a photo's keys again to remove them.
_DEVIATION = 16
_MOST_PROJECTIONS = 384


@dataclass(frozen=True)
class PStable(Family):
    """A digit is the parity of ⌊(a·v + b) / w⌋, for Gaussian a, and b uniform below the `width` w."""

    width: int

    def draw(self, random: np.random.Generator) -> Draw:
        needed = self.tables * self.bits
        count = min(needed, _MOST_PROJECTIONS)
        # Many tables share projections, but not in their leading digits, which matter most.
        order = np.concatenate([random.permutation(count) for _ in range(0, needed, count)])[:needed]
        return {
            "a": np.rint(random.normal(0, _DEVIATION, (self.length, count))).astype(np.int8),
            "b": random.integers(self.width * _DEVIATION, size=count),
            "w": np.array(self.width * _DEVIATION),
            "order": order.reshape(self.bits, self.tables).T,
        }

    def digits(self, draw: Draw, vectors: np.ndarray) -> np.ndarray:
        slots = np.floor((vectors.astype(float) @ draw["a"].astype(float) + draw["b"]) / draw["w"])
        return (slots.astype(int) & 1)[:, draw["order"]]
