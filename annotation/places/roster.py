"""Which photos of one dataset may teach where a word is. Their number is bounded, however large it grows."""

import heapq
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, proxy

import numpy as np

from annotation.labels import Drawing, LabelSet

# For each word: the latest photos with a region of it, the latest that were refused it, and a fixed draw from those
# that have it as a keyword.
OUTLINED, REFUSED, TAGGED = 128, 16, 12
# Stands for any word.
ANY = ""
# A multiple of the side of every grid of pieces.
SIDE = 48
_CACHED = 4096


@dataclass(frozen=True)
class Layer:
    """One word on one photo, as masks of `SIDE` cells a side. `whole` says that it is nowhere else there."""

    outlines: np.ndarray
    boxes: np.ndarray
    whole: bool
    # What it says of the pieces of each way of cutting the photo, once that has been worked out.
    answers: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)


class _Ranking:
    """Each word's photos of highest rank."""

    def __init__(self, count: int, count_for_any: int) -> None:
        self._counts = defaultdict(lambda: count, {ANY: count_for_any})
        self._ranks: dict[str, dict[int, int]] = defaultdict(dict)
        self._words: dict[int, tuple[str, ...]] = {}
        self._best: dict[str, list[int]] = {}

    def set(self, photo: int, ranks: dict[str, int]) -> None:
        for word in self._words.pop(photo, ()):
            del self._ranks[word][photo]
            self._best.pop(word, None)
        if ranks:
            ranks[ANY] = max(ranks.values())
            self._words[photo] = tuple(ranks)
        for word, rank in ranks.items():
            self._ranks[word][photo] = rank
            self._best.pop(word, None)

    def words(self) -> list[str]:
        return [word for word, ranks in self._ranks.items() if ranks and word != ANY]

    def best(self, word: str) -> list[int]:
        if word not in self._best and (ranks := self._ranks.get(word)):
            self._best[word] = heapq.nlargest(self._counts[word], ranks, key=ranks.__getitem__)
        return self._best.get(word, [])


class Roster:
    """Follows the changes of a label set."""

    def __init__(self, labels: LabelSet) -> None:
        self.labels: LabelSet = proxy(labels)
        self._lock = threading.Lock()
        self._version, self._exhaustive = 0, labels.exhaustive
        self._outlined, self._tagged = _Ranking(OUTLINED, OUTLINED), _Ranking(TAGGED, 2 * TAGGED)
        self._refused = _Ranking(REFUSED, 0)
        self._layers: dict[int, dict[str, Layer]] = {}

    def outlined_words(self) -> list[str]:
        with self._lock:
            self._follow()
            return self._outlined.words()

    def outlined(self, word: str) -> list[int]:
        with self._lock:
            self._follow()
            return self._outlined.best(word)

    def refused(self, word: str) -> list[int]:
        with self._lock:
            self._follow()
            return self._refused.best(word)

    def tagged(self, word: str) -> list[int]:
        with self._lock:
            self._follow()
            return self._tagged.best(word)

    def layers(self, photos: Iterable[int]) -> dict[int, dict[str, Layer]]:
        """Of those photos that have regions."""
        with self._lock:
            self._follow()
            wanted = [photo for photo in photos if photo in self.labels.outlined]
            if unread := [photo for photo in wanted if photo not in self._layers]:
                for photo, drawing in self.labels.drawings(unread).items():
                    self._layers[photo] = _rasterise(drawing, self.labels.outlined.get(photo, ()))
            found = {photo: self._layers.pop(photo) for photo in wanted if photo in self._layers}
            self._layers |= found  # Now the last to be forgotten.
            while len(self._layers) > _CACHED:
                del self._layers[next(iter(self._layers))]
            return found

    def _follow(self) -> None:
        labels, version = self.labels, self.labels.version
        for photo in labels.changed_since(self._version):
            # Fibonacci hashing: an import's first photos are often all of one scene.
            lot = photo * 2654435769 % 2**32
            answers = labels.answers.get(photo, {})
            self._tagged.set(photo, {word: lot for word in answers if answers[word]})
            self._refused.set(photo, {word: photo for word in answers if not answers[word]})
            self._outlined.set(photo, dict(labels.outlined.get(photo, {})))
            self._layers.pop(photo, None)
        if labels.exhaustive != self._exhaustive:  # It decides which layers are whole, and changes no photo.
            self._layers.clear()
        self._version, self._exhaustive = version, labels.exhaustive


_rosters: WeakKeyDictionary[LabelSet, Roster] = WeakKeyDictionary()


def roster(labels: LabelSet) -> Roster:
    return _rosters.get(labels) or _rosters.setdefault(labels, Roster(labels))


def _rasterise(drawing: Drawing, words: Collection[str]) -> dict[str, Layer]:
    from shapely.affinity import scale  # Tagging has no other use for Shapely.

    from annotation.regions.masks import to_mask

    masks: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, SIDE, SIDE), bool))
    for outline in drawing.outlines:
        if outline.word in words:
            shape = scale(outline.shape, SIDE / drawing.width, SIDE / drawing.height, origin=(0, 0))
            masks[outline.word][int(outline.box)] |= to_mask(shape, SIDE, SIDE)
    return {word: Layer(outlines, boxes, word in drawing.whole) for word, (outlines, boxes) in masks.items()}
