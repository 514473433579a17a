"""Carrying labels from the teachers' pieces to the query's, by a Gaussian process over the nearest of them."""

import math
from collections.abc import Sequence

import numpy as np

from indexing.arrays import largest

SHARPNESS = 1.5
# However far away they are, each word keeps so many of its own pieces.
_EXAMPLES = 12
# The squared distance at which a piece has nothing to do with any other.
_UNRELATED = 0.9

Answers = tuple[np.ndarray, np.ndarray]


class Transfer:
    """`answers` has, for each word, every teaching piece's target and its variance, which is infinite if unknown."""

    def __init__(self, query: np.ndarray, vectors: np.ndarray, answers: Sequence[Answers], count: int = 500) -> None:
        from scipy.linalg import cho_factor, cho_solve  # Slow to import, and plain tagging has no use for it.

        targets, noise = np.array(answers, np.float32).transpose(1, 0, 2)
        closeness = -_squared_distances(query, vectors).min(0)
        own = [np.flatnonzero(each > 0.3) for each in targets]
        rows = np.unique(np.hstack([largest(closeness, count), *(r[largest(closeness[r], _EXAMPLES)] for r in own)]))
        self._vectors, targets, noise = vectors[rows], targets[:, rows], noise[:, rows]
        kernel = self._kernel(self._vectors)
        # For each word, of the pieces that are not known to show it, the share that are known not to.
        others = targets < 0.5
        self.known = ((others & np.isfinite(noise)).sum(1) / others.sum(1).clip(1)).astype(np.float32)

        self._weights = np.zeros(targets.shape, np.float32)
        groups: dict[bytes, list[int]] = {}  # Words that are known alike share a solve.
        for word in np.flatnonzero(targets.any(1)).tolist():
            groups.setdefault(noise[word].tobytes(), []).append(word)
        for words in map(np.array, groups.values()):
            if len(known := np.flatnonzero(np.isfinite(noise[words[0]]))):
                system = kernel[known][:, known] + np.diag(noise[words[0], known])
                solved = cho_solve(cho_factor(system, check_finite=False), targets[np.ix_(words, known)].T)
                self._weights[np.ix_(words, known)] = solved.T
        # For each word, the heat of its own best pieces. It is low for a rare word, or one that is always small.
        self.typical = np.sort(self._heat(kernel), axis=0)[-4:].mean(0)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, words): near 1 where the word is, and near 0 elsewhere."""
        return self._heat(self._kernel(vectors))

    def _heat(self, kernel: np.ndarray) -> np.ndarray:
        # With no "no" to learn from, a word would be half present even on an unrelated piece.
        floor = (math.exp(-SHARPNESS * _UNRELATED) * self._weights.sum(1)).clip(0, 0.9) * (1 - self.known)
        return (kernel @ self._weights.T - floor) / (1 - floor)

    def _kernel(self, vectors: np.ndarray) -> np.ndarray:
        return np.exp(-SHARPNESS * _squared_distances(vectors, self._vectors))


def _squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", some, some)[:, None] + np.einsum("ij,ij->i", others, others) - 2 * some @ others.T
