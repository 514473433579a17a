"""What the methods share whose features are measured on first use."""

import threading
from collections.abc import Collection, Mapping, Sequence
from weakref import WeakKeyDictionary

from PIL import Image

from annotation.labels import LabelSet
from indexing.errors import AnnorError
from indexing.feature_index import FeatureIndex
from indexing.stores.base import Store


def require_photos(count: int, least: int) -> None:
    if count < least:
        raise AnnorError(f"This method needs at least {least} labelled photos to learn from, and has {count}.")


class _Held:
    """The features of one set's photos that have a word, following each change of a label."""

    def __init__(self) -> None:
        self.blobs: dict[int, bytes] = {}
        self._version = 0
        self._waiting: set[int] = set()  # Labelled, but not measured yet.

    def follow(self, labels: LabelSet, index: FeatureIndex) -> None:
        for photo in labels.changed_since(self._version):
            self.blobs.pop(photo, None)
            (self._waiting.add if any(labels.answers.get(photo, {}).values()) else self._waiting.discard)(photo)
        self._version = labels.version
        if self._waiting:
            self.blobs |= (found := index.get(self._waiting))
            self._waiting -= found.keys()


class MeasuredTagger:
    """All of `Tagger` but `suggest`."""

    def __init__(self, store: Store, features: str) -> None:
        self.index = FeatureIndex(store, features)
        self._held: WeakKeyDictionary[LabelSet, _Held] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self.index.add(images)

    def remove(self, photos: Collection[int]) -> None:
        self.index.remove(photos)

    def indexed(self) -> set[int]:
        return self.index.indexed()

    def examples(self, labels: Sequence[LabelSet]) -> dict[int, bytes]:
        """The features of every measured photo that has a word. The store is read only for what has changed."""
        found: dict[int, bytes] = {}
        with self._lock:
            for each in labels:
                held = self._held.setdefault(each, _Held())
                held.follow(each, self.index)
                found |= held.blobs
        return found
