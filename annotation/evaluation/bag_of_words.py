"""Retrieval by a bag of k-means visual words, weighted by tf-idf (Sivic and Zisserman, 2003)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from indexing.arrays import largest
from indexing.kmeans import fit_centres, nearest_centre

_WORDS = 4000


class BagOfWords:
    """Made from each photo's descriptors. A photo's id is its position."""

    def __init__(self, photos: Sequence[np.ndarray], random: np.random.Generator) -> None:
        descriptors = np.concatenate(photos)
        self._centres = fit_centres(descriptors, min(_WORDS, len(descriptors) // 10 + 1), random)
        owners = np.repeat(range(len(photos)), [len(photo) for photo in photos])
        entries = np.ones(len(owners)), (owners, nearest_centre(descriptors, self._centres))
        counts = sparse.csr_array(entries, shape=(len(photos), len(self._centres)))
        self._rarity = np.log(len(photos) / np.maximum((counts > 0).sum(0), 1))
        weighted = counts.sqrt() * self._rarity
        self._bags = (weighted / np.maximum(weighted.power(2).sum(1), 1e-12)[:, None] ** 0.5).tocsr()

    def search(self, descriptors: np.ndarray, top: int) -> list[int]:
        counts = np.bincount(nearest_centre(descriptors, self._centres), minlength=len(self._centres))
        return largest(self._bags @ (np.sqrt(counts) * self._rarity), top).tolist()
