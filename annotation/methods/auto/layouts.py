"""The layouts of one dataset's labelled photos, in memory. Hashing would wade through every unlabelled photo."""

import threading

import numpy as np

from annotation.labels import LabelSet
from indexing.arrays import largest
from indexing.features.sketch import LAYOUT_LENGTH, LAYOUT_NORM
from indexing.photo_index import PhotoIndex

# Filtered copies nearly always reach this cosine, and the likest of thousands of other photos seldom does.
ALIKE = 0.73


class Layouts:
    def __init__(self, index: PhotoIndex) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._version = 0
        self._waiting: set[int] = set()  # Labelled, but not described yet.
        self._photos = np.empty(0, np.int64)
        self._layouts = np.empty((0, LAYOUT_LENGTH), np.float32)

    def alike(self, labels: LabelSet, layout: np.ndarray, count: int) -> dict[int, float]:
        """Up to `count` photos whose layout is like this one, with their cosines."""
        with self._lock:
            self._follow(labels)
            cosines = self._layouts @ layout.astype(np.float32) / LAYOUT_NORM**2
            rows = [row for row in largest(cosines, count) if cosines[row] >= ALIKE]
            return {int(self._photos[row]): float(cosines[row]) for row in rows}

    def _follow(self, labels: LabelSet) -> None:
        changed = labels.changed_since(self._version)
        wanted = {photo for photo in self._waiting.union(changed) if photo in labels.answers}
        found = self._index.layouts(wanted) if wanted else {}
        if changed or found:
            kept = ~np.isin(self._photos, changed)
            self._photos = np.concatenate([self._photos[kept], np.fromiter(found, np.int64)])
            self._layouts = np.vstack([self._layouts[kept], *found.values()], dtype=np.float32)
        self._waiting, self._version = wanted - found.keys(), labels.version
