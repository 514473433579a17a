"""Small helpers on vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each vector along the last axis to length one. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` largest values, largest first."""
    chosen = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return chosen[np.argsort(-values[chosen], kind="stable")]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


class Growing:
    """An array that is cheap to append to. `rows` is a view, which can be written to."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self.rows = self._buffer = np.empty((0, *shape), dtype)

    def extend(self, rows: ArrayLike) -> None:
        new = np.asarray(rows, self.rows.dtype).reshape(-1, *self.rows.shape[1:])
        start, end = len(self.rows), len(self.rows) + len(new)
        if end > len(self._buffer):
            self._buffer = np.empty((end + end // 4, *new.shape[1:]), new.dtype)
            self._buffer[:start] = self.rows
        self._buffer[start:end] = new
        self.rows = self._buffer[:end]


class Ragged:
    """Rows of any length, end to end in `values`. Row i lies between `ends` i and i + 1."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.values, self.ends = Growing(dtype), Growing(np.int64)
        self.ends.extend([0])

    def __len__(self) -> int:
        return len(self.ends.rows) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values.rows[self.ends.rows[row] : self.ends.rows[row + 1]]

    def extend(self, rows: Sequence[Sequence[int] | np.ndarray]) -> None:
        if rows:
            self.values.extend(np.concatenate(rows))
            self.ends.extend(self.ends.rows[-1] + np.cumsum([len(row) for row in rows]))
