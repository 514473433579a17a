"""`disa-mpeg7`: photos are compared by five MPEG-7 descriptors, with no network."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.methods.disa.analysis import Level
from annotation.methods.disa.tagger import NEIGHBOURS, DisaTagger, weighted
from annotation.methods.measured import MeasuredTagger
from indexing.arrays import largest
from indexing.stores.base import Store

SHARPNESS, UNRELATED = 22, -0.7


class Mpeg7Disa(MeasuredTagger, DisaTagger):
    """Implements `Tagger`."""

    rarity = 0.2

    def __init__(self, store: Store, level: Level = Level.FULL) -> None:
        super().__init__(store, "mpeg7")
        self.level = level
        self._stacked: tuple[dict[int, bytes], np.ndarray] = {}, np.empty(0)

    def neighbours(self, photo: Image.Image | int, labels: Sequence[LabelSet]) -> dict[int, float]:
        query, examples = np.frombuffer(self.index.of(photo), "<f2").astype(np.float32), self.examples(labels)
        held, vectors = self._stacked
        if held != examples or not held:
            vectors = np.frombuffer(b"".join(examples.values()), "<f2").astype(np.float32).reshape(-1, len(query))
            self._stacked = (held := examples), vectors
        squares = np.einsum("ij,ij->i", vectors, vectors) - 2 * vectors @ query + query @ query
        likeness, photos = -np.sqrt(squares.clip(0)), list(held)
        nearest = {photos[row]: float(likeness[row]) for row in largest(likeness, NEIGHBOURS + 1)}
        return weighted(nearest, photo, SHARPNESS, UNRELATED)
