"""Hashing for small whole numbers, such as CEDD's levels (Indyk and Motwani, 1998)."""

from dataclasses import dataclass

import numpy as np

from indexing.lsh.family import Draw, Family


@dataclass(frozen=True)
class BitSampling(Family):
    """Samples the unary code, in which two values differ in as many bits as they are apart.

    Most bits of a sparse histogram are zero, so a digit is the parity of `samples` of them.
    """

    levels: int
    samples: int

    def draw(self, random: np.random.Generator) -> Draw:
        shape = (self.tables, self.bits, self.samples)
        return {
            "bins": random.integers(self.length, size=shape),
            "steps": random.integers(self.levels - 1, size=shape),
        }

    def digits(self, draw: Draw, vectors: np.ndarray) -> np.ndarray:
        return (vectors[:, draw["bins"]] > draw["steps"]).sum(-1) & 1
