"""A verified copy passes on its labels. The embedding alone loses a copy that is blurred, tinted or embossed."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.layouts import Layouts
from annotation.methods.auto.neighbourhood import Neighbourhood
from annotation.methods.base import Evidence
from indexing.arrays import largest
from indexing.copies.finder import CopyFinder
from indexing.geometry import area
from indexing.stores.base import Store

# How far a copy of the whole photo moves a score towards its own answer.
TRUST = 0.95
# Aligning keypoints costs a quarter as much as the network, so it is tried only on a neighbour that stands out.
NEAR, MARGIN = 0.6, 0.08
# How many photos of the most like layout are compared pixel by pixel.
GLANCED = 2


class Inheritance:
    def __init__(self, store: Store) -> None:
        self._finder = CopyFinder(store)
        self._layouts: WeakKeyDictionary[LabelSet, Layouts] = WeakKeyDictionary()

    def __call__(
        self, photo: Image.Image | int, vector: np.ndarray, near: Neighbourhood, labels: Sequence[LabelSet]
    ) -> dict[str, Evidence]:
        """The strongest answer about each word. Where copies disagree, neither counts."""

        def alike(layout: np.ndarray) -> list[int]:
            cosines: dict[int, float] = {}
            for each in labels:
                cosines |= self._layouts.setdefault(each, Layouts(self._finder.index)).alike(each, layout, GLANCED + 1)
            others = [other for other in cosines if isinstance(photo, Image.Image) or other != photo]
            return sorted(others, key=lambda other: -cosines[other])[:GLANCED]

        found: dict[str, list[Evidence]] = {}
        for copy in self._finder.glance(photo, alike, _standing_out(vector, near)):
            # A tag may lie in a part of the copy that this photo lacks; a "no" says nothing of a part it adds.
            shares = {True: area(copy.overlap_in_copy), False: area(copy.overlap)}
            for word, present in (pair for each in labels for pair in each.known(copy.photo).items()):
                found.setdefault(word, []).append(Evidence(copy.photo, TRUST * shares[present], present))
        return {
            word: max(said, key=lambda evidence: evidence.weight)
            for word, said in found.items()
            if len({evidence.present for evidence in said}) == 1
        }


def _standing_out(vector: np.ndarray, near: Neighbourhood) -> list[int]:
    cosines = centred(near.vectors) @ centred(vector)
    first, *second = largest(cosines, 2)
    return [near.photos[first]] if cosines[first] > cosines[second].max(initial=NEAR - MARGIN) + MARGIN else []
