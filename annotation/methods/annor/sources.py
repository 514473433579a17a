"""Which visterms and tiles of a photo speak for a word."""

from collections.abc import Collection, Sequence

import numpy as np

from indexing.features.description import Parts
from indexing.lsh.tanimoto import tanimoto
from indexing.photo_index import PhotoIndex


class Sources:
    """Compares the query's parts with other photos, reading each photo once."""

    def __init__(self, index: PhotoIndex, query: Parts, use_local: bool, use_global: bool) -> None:
        self._index, self._query = index, query
        self._kinds = [(_visterm_likeness, query.visterms)] * use_local
        self._kinds += [(_tile_likeness, query.tile_map)] * use_global
        self._likeness: dict[int, list[np.ndarray]] = {}

    def cells(self, having: Collection[int], lacking: Collection[int]) -> np.ndarray:
        """The cells of the parts that are clearly more like the photos with a word than those without it."""
        for photo, parts in self._index.parts({*having, *lacking} - self._likeness.keys()).items():
            self._likeness[photo] = [compare(self._query, parts) for compare, _ in self._kinds]
        cells = np.zeros(self._query.visterms.shape, bool)
        for kind, (_, numbers) in enumerate(self._kinds):
            yes, no = (
                [self._likeness[photo][kind] for photo in photos if photo in self._likeness]
                for photos in (having, lacking)
            )
            if yes:
                cells |= _telling(yes, no)[numbers]
        return cells


def _visterm_likeness(query: Parts, other: Parts) -> np.ndarray:
    best = tanimoto(query.keypoints.descriptors, other.keypoints.descriptors).max(1, initial=0)
    owners, count = query.keypoints.visterms, int(query.visterms.max()) + 1
    # The added keypoints keep a visterm with only one or two from standing out by chance.
    return np.bincount(owners, best, count) / (np.bincount(owners, minlength=count) + 4)


def _tile_likeness(query: Parts, other: Parts) -> np.ndarray:
    return tanimoto(query.tiles, other.tiles).max(1)


def _telling(having: Sequence[np.ndarray], lacking: Sequence[np.ndarray]) -> np.ndarray:
    contrast = np.mean(having, 0) - (np.mean(lacking, 0) if lacking else 0)
    return contrast >= (contrast.max() + np.median(contrast)) / 2
