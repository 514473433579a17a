"""The words that a word shares its photos with."""

import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from annotation.labels import LabelSet

# A word's company is the commonest words on its newest photos in each set.
PHOTOS, WORDS = 200, 12


class _Index:
    def __init__(self) -> None:
        self._version = 0
        # The photos that have ever had each word.
        self._photos: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._counted: dict[str, tuple[int, Counter[str]]] = {}

    def counts(self, labels: LabelSet, word: str) -> Counter[str]:
        for photo in labels.changed_since(self._version):
            for each, present in labels.answers.get(photo, {}).items():
                if present:
                    self._photos[each].append(photo)
                    self._counted.pop(each, None)
        self._version = labels.version
        if word not in self._counted or self._counted[word][0] != labels.present[word]:
            newest = (labels.answers.get(photo, {}) for photo in np.unique(self._photos[word])[::-1].data)
            sample = islice((said for said in newest if said.get(word)), PHOTOS)
            self._counted[word] = labels.present[word], Counter(each for said in sample for each in said if said[each])
        return self._counted[word][1]


_lock = threading.Lock()
_indexes: WeakKeyDictionary[LabelSet, _Index] = WeakKeyDictionary()


def company(sets: Sequence[LabelSet], word: str) -> dict[str, float]:
    """For each other word, about the share of this one's photos that have it."""
    counts = Counter[str]()
    with _lock:
        for labels in sets:
            if labels.present[word]:
                counts.update(_indexes.setdefault(labels, _Index()).counts(labels, word))
    photos = counts.pop(word, 0)
    return {each: counts[each] / photos for each in sorted(counts, key=lambda each: (-counts[each], each))[:WORDS]}
