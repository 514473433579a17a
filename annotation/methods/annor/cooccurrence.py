"""How often two words are on one photo."""

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations
from weakref import WeakKeyDictionary

from annotation.labels import LabelSet
from annotation.methods.annor.labelled import Labelled


class _Pairs:
    """Follows one label set's changes, so that a new label does not mean counting again."""

    def __init__(self) -> None:
        self.partners: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._words: dict[int, list[str]] = {}
        self._version = 0

    def follow(self, labels: LabelSet) -> None:
        version = labels.version
        for photo in labels.changed_since(self._version):
            words = [word for word, present in labels.answers.get(photo, {}).items() if present]
            for counted, step in ((self._words.get(photo, []), -1), (words, 1)):
                for first, second in permutations(counted, 2):
                    self.partners[first][second] += step
            self._words[photo] = words
        self._version = version


_pairs: WeakKeyDictionary[LabelSet, _Pairs] = WeakKeyDictionary()
_lock = threading.Lock()


def together(labelled: Labelled, words: Sequence[str]) -> dict[str, list[int]]:
    """For each word, the number of photos that it shares with each of the others that it has met."""
    totals: dict[str, Counter[str]] = {word: Counter() for word in words}
    with _lock:
        for labels in labelled.sets:
            pairs = _pairs.setdefault(labels, _Pairs())
            pairs.follow(labels)
            for word in words:
                totals[word].update(pairs.partners.get(word))
    for first, second in permutations(totals.keys() & labelled.own_words, 2):
        totals[first][second] -= 1
    return {word: [met[other] for other in met.keys() & totals.keys()] for word, met in totals.items()}
