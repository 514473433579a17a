"""`disa-mpeg7`: photos are compared by five MPEG-7 descriptors, with no network."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.methods.disa.analysis import Level
from annotation.methods.disa.tagger import NEIGHBOURS, DisaTagger, weighted
from annotation.methods.measured import Examples, MeasuredTagger
from indexing.arrays import Growing, largest
from indexing.stores.base import Store

SHARPNESS, UNRELATED = 22, -0.7


class Mpeg7Disa(MeasuredTagger, DisaTagger):
    """Implements `Tagger`."""

    rarity = 0.2

    def __init__(self, store: Store, level: Level = Level.FULL) -> None:
        super().__init__(store, "mpeg7")
        self.level = level
        self._vectors: WeakKeyDictionary[Examples, Growing] = WeakKeyDictionary()

    def neighbours(self, photo: Image.Image | int, labels: Sequence[LabelSet]) -> dict[int, float]:
        query, nearest = np.frombuffer(self.index.of(photo), "<f2").astype(np.float32), dict[int, float]()
        with self.examples(labels) as sets:
            for each in sets:
                widened = self._vectors.setdefault(each, Growing(np.float32, len(query)))
                widened.extend(each.features.values.rows.view("<f2")[widened.rows.size :])
                rows, vectors = np.flatnonzero(each.current.rows), widened.rows
                squares = np.einsum("ij,ij->i", vectors, vectors) - 2 * (vectors @ query)
                best = rows[largest(-squares[rows], NEIGHBOURS + 1)]
                # Worked out afresh, since the rounding above depends on a row's place.
                likeness = -np.linalg.norm(vectors[best] - query, axis=1)
                nearest.update(zip(each.photos.rows[best].tolist(), likeness.tolist(), strict=True))
        return weighted(nearest, photo, SHARPNESS, UNRELATED)
