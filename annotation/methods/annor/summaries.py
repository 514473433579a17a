"""Distances between whole photos, by their summaries."""

import numpy as np

from indexing.features.description import SPREADS

Summaries = dict[str, np.ndarray]


def offsets_to(query: Summaries, others: dict[int, Summaries]) -> np.ndarray:
    """A row for each of the others, about 1 long for an unrelated photo."""
    rows = np.hstack([np.array([other[kind] for other in others.values()]) for kind in query])
    offsets = np.subtract(rows, np.hstack(list(query.values())), dtype=np.float32)
    spreads = np.hstack([np.full(len(query[kind]), SPREADS[kind], np.float32) for kind in query])
    offsets /= spreads * len(query) ** 0.5
    return offsets
