"""Small helpers on vectors."""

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
