"""The labelled photos of one dataset, as vectors in memory that follow each change of a label."""

import threading
from collections.abc import Collection, Mapping

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import Embeddings, centred
from annotation.methods.auto.vectors import Vectors
from indexing.arrays import Growing

# A word's examples are summed from an even sample of at most this many.
SUMMED = 1024


class Examples:
    """`rows` gives each photo's row in `vectors` and in `covered`."""

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._lock = threading.Lock()
        self._start_over()

    def _start_over(self) -> None:
        self.vectors = Vectors(self._embeddings)
        self.covered = Growing(bool)
        self.rows: dict[int, int] = {}
        self._version = 0
        self._waiting: set[int] = set()  # Labelled, but not embedded yet.
        self._answers: dict[int, Mapping[str, bool]] = {}
        self._members: dict[tuple[str, bool], set[int]] = {}
        self._rows_with: dict[tuple[str, bool], np.ndarray] = {}
        self._totals: dict[str, np.ndarray] = {}

    def follow(self, labels: LabelSet) -> None:
        with self._lock:
            if len(self.vectors.photos) > 2 * len(self.rows) + SUMMED:  # Most rows are of photos that have gone.
                self._start_over()
            changed = sorted(self._waiting.union(labels.changed_since(self._version)))
            if not changed:
                return
            new = {photo for photo in changed if photo in labels.answers and photo not in self.rows}
            embedded = self._embeddings.among(new)
            self.rows.update((photo, row) for row, photo in enumerate(embedded, len(self.vectors.photos)))
            self.vectors.extend(embedded)
            self.covered.extend(np.zeros(len(embedded)))
            for photo in filter(self.rows.__contains__, changed):
                self._set_answers(photo, labels.answers.get(photo, {}))
                self.covered.rows[self.rows[photo]] = photo in labels.covered
                if photo not in labels.answers:
                    self.vectors.usable[self.rows.pop(photo)] = False
            self._waiting, self._version = new.difference(embedded), labels.version

    def count(self, word: str) -> int:
        return len(self._members.get((word, True), ()))

    def rows_with(self, word: str, present: bool = True) -> np.ndarray:
        """The rows of a word's examples, or of its refusals, in the order of their photos."""
        if (answer := (word, present)) not in self._members:
            return self.rows_of([])
        if answer not in self._rows_with:
            self._rows_with[answer] = self.rows_of(sorted(self._members[answer]))
        return self._rows_with[answer]

    def rows_of(self, photos: Collection[int]) -> np.ndarray:
        return np.array([self.rows[photo] for photo in photos if photo in self.rows], np.int64)

    def total(self, word: str) -> np.ndarray:
        """The sum of the centred vectors of a word's examples. It must have some."""
        if word not in self._totals:
            sample = centred(self.vectors.of(evenly(self.rows_with(word), SUMMED)))
            self._totals[word] = sample.mean(0, np.float64) * self.count(word)
        return self._totals[word]

    def _set_answers(self, photo: int, answers: Mapping[str, bool]) -> None:
        for answer in self._answers.pop(photo, {}).items() ^ answers.items():
            self._members.setdefault(answer, set()).symmetric_difference_update([photo])
            self._rows_with.pop(answer, None)
            self._totals.pop(answer[0], None)
        if answers:
            self._answers[photo] = answers  # A set of labels replaces these, and never changes one.


def evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """All of the rows, or `count` of them at even steps."""
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]
