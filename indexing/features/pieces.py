"""A photo cut into a few dozen pieces, each with a vector.

Pieces depend on the pixels alone. A drawn region labels those that it covers, so it can come and go without the
photo being measured again.
"""

import zlib
from dataclasses import dataclass

import numpy as np

_HEAD = np.dtype([("side", "<u2"), ("count", "<u2"), ("step", "<f4")])


@dataclass(frozen=True)
class Pieces:
    """`cells` is a square grid of piece numbers. The vectors of unrelated pieces lie about 1 apart."""

    cells: np.ndarray
    levels: np.ndarray
    step: float

    @classmethod
    def of(cls, cells: np.ndarray, vectors: np.ndarray) -> "Pieces":
        """Rounds to signed bytes at once, so that stored pieces equal fresh ones."""
        step = np.float32(np.abs(vectors).max() / 127)
        return cls(cells.astype(np.uint8), np.rint(vectors / step).astype(np.int8), float(step))

    @property
    def vectors(self) -> np.ndarray:
        return self.levels * np.float32(self.step)

    @property
    def areas(self) -> np.ndarray:
        """Each piece's share of the photo."""
        return np.bincount(self.cells.ravel(), minlength=len(self.levels)) / self.cells.size

    def share_within(self, mask: np.ndarray) -> np.ndarray:
        """How much of each piece lies in a square mask, whose side is a multiple of the grid's."""
        zoom = len(mask) // len(self.cells)
        cells, count = self.cells.repeat(zoom, 0).repeat(zoom, 1).ravel(), len(self.levels)
        return np.bincount(cells, mask.ravel(), count) / np.bincount(cells, minlength=count).clip(1)

    def pack(self) -> bytes:
        head = np.array((len(self.cells), len(self.levels), self.step), _HEAD)
        return head.tobytes() + zlib.compress(self.cells.tobytes() + self.levels.tobytes())

    @classmethod
    def unpack(cls, blob: bytes) -> "Pieces":
        ((side, count, step),) = np.frombuffer(blob, _HEAD, 1).tolist()
        cells, levels = np.split(np.frombuffer(zlib.decompress(blob[_HEAD.itemsize :]), np.uint8), [side * side])
        return cls(cells.reshape(side, side), levels.view(np.int8).reshape(count, -1), step)
