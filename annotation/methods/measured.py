"""What the methods share whose features are measured on first use."""

import threading
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from indexing.arrays import Growing, Ragged
from indexing.batches import batches
from indexing.feature_index import FeatureIndex
from indexing.stores.base import Store

_BATCH = 4096


class Examples:
    """One set's measured photos that have a word, for all who may learn from it.

    A photo whose labels change gets a new row, and its old one is no longer `current`. So a label costs the same in
    a set of any size, and whatever is derived from a row stays true. `keywords` are numbers in `words`.
    """

    def __init__(self) -> None:
        self.photos, self.checksums, self.current = Growing(np.int64), Growing(np.uint32), Growing(bool)
        self.features, self.keywords = Ragged(np.uint8), Ragged(np.int32)
        self.words: dict[str, int] = {}
        self.rows: dict[int, int] = {}
        self._version = 0
        self.waiting: set[int] = set()  # Labelled, but not measured yet.

    @property
    def state(self) -> tuple[int, int]:
        """Never the same after a change."""
        return len(self.features), len(self.rows)

    def follow(self, labels: LabelSet, index: FeatureIndex) -> None:
        for photo in labels.changed_since(self._version):
            if photo in self.rows:
                self.current.rows[self.rows.pop(photo)] = False
            (self.waiting.add if any(labels.answers.get(photo, {}).values()) else self.waiting.discard)(photo)
        self._version = labels.version
        for batch in batches(sorted(self.waiting), _BATCH):
            self._append(index.get(batch), labels)

    def _append(self, found: Mapping[int, bytes], labels: LabelSet) -> None:
        self.waiting -= found.keys()
        self.rows |= {photo: row for row, photo in enumerate(found, len(self.features))}
        self.photos.extend(list(found))
        self.checksums.extend([zlib.crc32(blob) for blob in found.values()])
        self.current.extend([True] * len(found))
        self.features.extend([np.frombuffer(blob, np.uint8) for blob in found.values()])
        said = (labels.answers[photo] for photo in found)
        self.keywords.extend([[self.words.setdefault(w, len(self.words)) for w in each if each[w]] for each in said])


class MeasuredTagger:
    """All of `Tagger` but `suggest`."""

    def __init__(self, store: Store, features: str) -> None:
        self.index = FeatureIndex(store, features)
        self._examples: WeakKeyDictionary[LabelSet, Examples] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self.index.add(images)

    def remove(self, photos: Collection[int]) -> None:
        self.index.remove(photos)

    def indexed(self) -> set[int]:
        return self.index.indexed()

    def unmeasured(self, labels: Sequence[LabelSet]) -> set[int]:
        """The photos that have a word, and would teach once they were added."""
        with self.examples(labels):
            return {photo for each in labels for photo in self._examples[each].waiting}

    @contextmanager
    def examples(self, labels: Sequence[LabelSet]) -> Iterator[tuple[Examples, ...]]:
        """Of the sets that have any, up to date. They do not change within the block."""
        with self._lock:
            for each in labels:
                known = self._examples.get(each)
                if known is None or len(known.features) > 2 * len(known.rows) + _BATCH:  # Most rows are out of date.
                    known = self._examples[each] = Examples()
                known.follow(each, self.index)
            yield tuple(self._examples[each] for each in labels if self._examples[each].rows)
