"""Small helpers on vectors."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each vector along the last axis to length one. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` largest values, largest first."""
    chosen = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return chosen[np.argsort(-values[chosen], kind="stable")]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
