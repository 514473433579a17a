"""Which parts of a photo speak for a word: those more like the neighbours that have it than like the rest."""

from collections.abc import Mapping

import numpy as np

from indexing.features.description import Parts
from indexing.features.tiles import tile_likeness
from indexing.lsh.tanimoto import tanimoto
from indexing.photo_index import PhotoIndex

# Keypoints have to be read, so only so many photos with the word, and so many without, are compared.
_COMPARED = 6
# A visterm of this many cells counts for half, since a small one easily stands out by chance.
_SMALL = 72


class Sources:
    """Points to tiles if the neighbours were found by colour alone, and otherwise to visterms."""

    def __init__(self, index: PhotoIndex, query: Parts, neighbours: Mapping[int, Mapping[str, np.ndarray]]) -> None:
        """`neighbours` holds the summaries that were compared, nearest photo first."""
        self._index, self._query = index, query
        self._photos = np.array(list(neighbours))
        self._kinds = next(iter(neighbours.values())).keys()
        if "colour" in self._kinds:
            self._tiles = tile_likeness(query.tiles, np.array([one["colour"] for one in neighbours.values()]))
        self._visterms: dict[int, np.ndarray] = {}

    def cells(self, having: np.ndarray) -> np.ndarray:
        """The chosen cells of the visterm grid, given whether each neighbour has the word."""
        heat = np.zeros(self._query.visterms.shape)
        if "colour" in self._kinds:
            heat += _contrast(self._tiles[having], self._tiles[~having])[self._query.tile_map]
        parts = self._query.tile_map
        if "texture" in self._kinds:
            parts = self._query.visterms
            heat += 0.5 * _contrast(self._visterm_rows(having), self._visterm_rows(~having))[parts]
        sizes = np.bincount(parts.ravel())
        means = np.bincount(parts.ravel(), heat.ravel() - heat.mean()) / (sizes + _SMALL)
        return (means >= (means[sizes > 0].max() + np.median(means[sizes > 0])) / 2)[parts]

    def _visterm_rows(self, chosen: np.ndarray) -> np.ndarray:
        photos = self._photos[chosen][:_COMPARED].tolist()
        if unread := set(photos) - self._visterms.keys():
            for photo, parts in self._index.parts(unread).items():
                self._visterms[photo] = _visterm_likeness(self._query, parts)
        rows = [self._visterms[photo] for photo in photos if photo in self._visterms]
        return np.array(rows) if rows else np.empty((0, self._query.visterm_count))


def _visterm_likeness(query: Parts, other: Parts) -> np.ndarray:
    best = tanimoto(query.keypoints.descriptors, other.keypoints.descriptors).max(1, initial=0)
    owners, count = query.keypoints.visterms, query.visterm_count
    # The added keypoints keep a visterm with only one or two from standing out by chance.
    return np.bincount(owners, best, count) / (np.bincount(owners, minlength=count) + 4)


def _contrast(having: np.ndarray, lacking: np.ndarray) -> np.ndarray:
    """From (photos, parts) on each side to a value for each part, with a deviation of 1."""
    contrast = having.sum(0) / max(len(having), 1) - lacking.sum(0) / max(len(lacking), 1)
    return contrast / (contrast.std() + 1e-9)
