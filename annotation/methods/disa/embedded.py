"""`disa`: SigLIP 2's embedding stands in for the paper's DeCAF."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from PIL import Image

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.disa.analysis import Level
from annotation.methods.disa.tagger import NEIGHBOURS, DisaTagger, weighted
from indexing.stores.base import Store

SHARPNESS, UNRELATED = 20, 0.45


class EmbeddedDisa(DisaTagger):
    """Implements `Tagger`, on the index of `auto`."""

    rarity = 0.1

    def __init__(self, store: Store, level: Level = Level.FULL) -> None:
        self._auto, self.level = AutoTagger(store), level

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self._auto.add(images)

    def remove(self, photos: Collection[int]) -> None:
        self._auto.remove(photos)

    def indexed(self) -> set[int]:
        return self._auto.indexed()

    def neighbours(self, photo: Image.Image | int, labels: Sequence[LabelSet]) -> dict[int, float]:
        query, cosines = centred(self._auto.vector(photo)), dict[int, float]()
        for _, examples in self._auto.sources(labels):
            cosines |= examples.vectors.nearest(query, [(None, NEIGHBOURS + 1)])[0]
        return weighted(cosines, photo, SHARPNESS, UNRELATED)


words = partial(EmbeddedDisa, level=Level.WORDS)
synsets = partial(EmbeddedDisa, level=Level.SYNSETS)
hypernyms = partial(EmbeddedDisa, level=Level.HYPERNYMS)
