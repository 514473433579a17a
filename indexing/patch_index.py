"""DINOv2's patches, merged into pieces and kept in the store for the photos that need them."""

from collections.abc import Collection, Mapping

import numpy as np
from PIL import Image

from indexing.arrays import unit
from indexing.feature_index import FeatureIndex
from indexing.features.pieces import Pieces
from indexing.networks.dino import COARSE, shared_dino
from indexing.stores.base import Store

PIECES = 40
# A photo's mean is written last and removed first, so it marks the photos that are in.
_PIECES, _MEANS = "dinov2_pieces", "dinov2_means"


def patch_vectors(image: Image.Image, grid: int) -> np.ndarray:
    """(grid², 384), row by row, on the scale of `Pieces`."""
    return _scaled(shared_dino().patches(image, grid).reshape(grid * grid, -1))


def cut(image: Image.Image) -> Pieces:
    return merge(patch_vectors(image, COARSE))


def merge(patches: np.ndarray) -> Pieces:
    """By Ward's clustering, which leaves a small thing that is unlike the rest a piece of its own."""
    from scipy.cluster.hierarchy import fcluster, linkage  # Slow to import.

    distances = np.sqrt((1 - 2 * patches @ patches.T).clip(0))
    numbers = fcluster(linkage(distances[np.triu_indices(len(patches), 1)], "ward"), PIECES, "maxclust") - 1
    sums = np.eye(numbers.max() + 1, dtype=np.float32)[numbers].T @ patches
    return Pieces.of(numbers.reshape(round(len(patches) ** 0.5), -1), _scaled(sums))


def mean_of(pieces: Pieces) -> np.ndarray:
    return unit(pieces.areas @ pieces.vectors).astype(np.float32)


class PatchIndex(FeatureIndex):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _MEANS)

    def measure(self, image: Image.Image) -> bytes:
        return cut(image).pack()

    def put(self, blobs: Mapping[int, bytes]) -> None:
        self._store.put(_PIECES, blobs)
        super().put({photo: mean_of(Pieces.unpack(blob)).astype("<f4").tobytes() for photo, blob in blobs.items()})

    def remove(self, photos: Collection[int]) -> None:
        super().remove(photos)
        self._store.delete(_PIECES, photos)

    def pieces(self, photos: Collection[int]) -> dict[int, Pieces]:
        """Of those photos that are in the index."""
        return {photo: Pieces.unpack(blob) for photo, blob in self._store.get(_PIECES, photos).items()}

    def distances(self, query: Pieces, photos: Collection[int]) -> dict[int, float]:
        """How unlike the query each photo is as a whole, of those that are in the index."""
        blobs = self.get(photos)
        means = np.frombuffer(b"".join(blobs.values()), "<f4").reshape(len(blobs), query.levels.shape[1])
        return dict(zip(blobs, (1 - means @ mean_of(query)).tolist(), strict=True))


def _scaled(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors) * 0.5**0.5
