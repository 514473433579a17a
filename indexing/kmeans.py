"""k-means: the blobs of CMRM, and the baseline that the ANNOR paper sets against hashing."""

import numpy as np

_ROUNDS = 8
_SAMPLES_PER_CENTRE = 25


def fit_centres(vectors: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Lloyd's algorithm on a sample. SciPy's holds every distance at once, which takes gigabytes here."""
    sample = vectors[random.permutation(len(vectors))[: count * _SAMPLES_PER_CENTRE]].astype(np.float32)
    centres = sample[:count].copy()
    for _ in range(_ROUNDS):
        cells = nearest_centre(sample, centres)
        sizes, sums = np.bincount(cells, minlength=len(centres))[:, None], np.zeros_like(centres)
        np.add.at(sums, cells, sample)
        np.divide(sums, sizes, out=centres, where=sizes > 0)
    return centres


def nearest_centre(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    chunks = np.array_split(vectors, len(vectors) // 512 + 1)
    return np.concatenate([closeness(chunk, centres).argmax(1) for chunk in chunks])


def closeness(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(vectors, centres), largest in each row at the nearest centre."""
    return vectors.astype(np.float32) @ centres.T - (centres**2).sum(1) / 2
