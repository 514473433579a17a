"""The labelled photos of one dataset, as vectors in memory that follow each change of a label."""

import threading

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import Embeddings
from annotation.methods.auto.fitted import fitted
from indexing.arrays import unit
from indexing.networks.siglip import DIMENSIONS


def centred(vectors: np.ndarray) -> np.ndarray:
    """Without what all photos share, so that cosines between photos tell them apart."""
    return unit(vectors - fitted("photos")["mean"])


class Examples:
    """Row i of `vectors` is the centred embedding of `photos[i]`."""

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._lock = threading.Lock()
        self._version = 0
        self._waiting: set[int] = set()  # Labelled, but not embedded yet.
        self._buffer = np.empty((0, DIMENSIONS), np.float32)
        self._lengths: dict[int, float] = {}
        self._words: dict[int, list[str]] = {}
        self.photos: list[int] = []
        self.rows: dict[int, int] = {}
        # For each word, the photos that have it and the sum of their vectors.
        self.members: dict[str, set[int]] = {}
        self.sums: dict[str, np.ndarray] = {}

    @property
    def vectors(self) -> np.ndarray:
        return self._buffer[: len(self.photos)]

    def uncentred(self, photo: int) -> np.ndarray:
        return self._buffer[self.rows[photo]] * self._lengths[photo] + fitted("photos")["mean"]

    def follow(self, labels: LabelSet) -> None:
        with self._lock:
            changed = self._waiting.union(labels.changed_since(self._version))
            if not changed:
                return
            labelled = sorted(photo for photo in changed if photo in labels.answers)
            found = self._embeddings.of_photos(labelled)
            for photo in sorted(photo for photo in changed if photo in self.rows):
                self._forget(photo)
            self._reserve(len(self.photos) + len(found))
            for photo, vector in sorted(found.items()):
                self._learn(photo, vector, [word for word, yes in labels.answers[photo].items() if yes])
            self._waiting, self._version = set(labelled) - found.keys(), labels.version

    def _reserve(self, rows: int) -> None:
        if rows > len(self._buffer):
            self._buffer, old = np.empty((rows + rows // 4, DIMENSIONS), np.float32), self.vectors
            self._buffer[: len(old)] = old

    def _learn(self, photo: int, vector: np.ndarray, words: list[str]) -> None:
        row = self.rows[photo] = len(self.photos)
        self.photos.append(photo)
        self._buffer[row] = centred(vector)
        self._lengths[photo] = float(np.linalg.norm(vector - fitted("photos")["mean"]))
        self._words[photo] = words
        for word in words:
            self.members.setdefault(word, set()).add(photo)
            self.sums[word] = self.sums.get(word, 0) + self._buffer[row].astype(np.float64)

    def _forget(self, photo: int) -> None:
        row = self.rows.pop(photo)
        del self._lengths[photo]
        for word in self._words.pop(photo):
            self.members[word].remove(photo)
            self.sums[word] = self.sums[word] - self._buffer[row]
            if not self.members[word]:
                del self.members[word], self.sums[word]
        if (last := self.photos.pop()) != photo:  # The last row fills the gap.
            self._buffer[row] = self._buffer[len(self.photos)]
            self.photos[row], self.rows[last] = last, row
