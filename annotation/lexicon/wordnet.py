"""WordNet 3.0's nouns, from the table that `scripts/wordnet_table.py` makes. A synset is a number."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from annotation.lexicon.words import word_key
from indexing.errors import AnnorError

TABLE = Path(__file__).parent / "data" / "nouns.npz"

Node = TypeVar("Node", bound=Hashable)


class Lemma(NamedTuple):
    """One sense of one spelling: its `number` among them, and how many `uses` it had in a tagged corpus.

    `place` counts the synset's names before it, of which the first is the usual one.
    """

    spelling: str
    synset: int
    number: int
    uses: int
    place: int


class Links:
    """From numbers to lists of numbers. `sources` are in order."""

    def __init__(self, sources: np.ndarray, targets: np.ndarray, size: int) -> None:
        self._starts, self._targets = np.r_[0, np.bincount(sources, minlength=size).cumsum()].data, targets.data

    def __call__(self, source: int) -> list[int]:
        return self._targets[self._starts[source] : self._starts[source + 1]].tolist()


class WordNet:
    """Of each synset, `topics` has the number of its lexicographer file, and `sizes` counts it and its hyponyms."""

    def __init__(self) -> None:
        with np.load(TABLE) as file:
            table = {name: file[name] for name in file if name != "others"}
        # Lemmas are rows, in the order of their keys.
        self._keys, self._spellings = _lines(table["keys"]), _lines(table["spellings"])
        self._columns = [table[name].data for name in ("synsets", "numbers", "counts", "places")]
        self.topics, self.sizes = table["topics"].data, table["sizes"].data
        synsets, (narrow, broad), count = table["synsets"], table["hypernyms"], len(self.sizes)
        self._rows = Links(synsets, np.argsort(synsets * 256 + table["places"]), count)
        self.hypernyms, self.hyponyms = Links(narrow, broad, count), Links(broad, narrow[np.argsort(broad)], count)
        self.holonyms = Links(table["holonyms"][0], table["holonyms"][1], count)
        self.keys_below = lru_cache(maxsize=256)(self._keys_below)

    def senses(self, word: str) -> list[Lemma]:
        """In any number, case or accent. A singular does not have its plural's own senses."""
        key = word_key(word)
        found = map(self._lemma, range(bisect_left(self._keys, key), bisect_right(self._keys, key)))
        return [each for each in found if word.endswith("s") or not each.spelling.lower().startswith(f"{key}s")]

    def lemmas(self, synset: int) -> list[Lemma]:
        return [self._lemma(row) for row in self._rows(synset)]

    def name(self, synset: int) -> str:
        """As NLTK has it, such as "tiger.n.02"."""
        first = self.lemmas(synset)[0]
        return f"{first.spelling.lower().replace(' ', '_')}.n.{first.number:02}"

    def named(self, name: str) -> int:
        for each in self.senses(name.rpartition(".n.")[0]):
            if f"{each.spelling.lower().replace(' ', '_')}.n.{each.number:02}" == name:
                return each.synset
        raise AnnorError(f"WordNet has no sense “{name}”. A sense is written like tiger.n.02.")

    @cached_property
    def others(self) -> frozenset[str]:
        """Verbs, adjectives and adverbs, in all their forms, that are seldom or never nouns."""
        with np.load(TABLE) as file:
            return frozenset(_lines(file["others"]))

    def _keys_below(self, synset: int) -> frozenset[str]:
        return frozenset(self._keys[row] for each in reach([synset], self.hyponyms) for row in self._rows(each))

    def _lemma(self, row: int) -> Lemma:
        return Lemma(self._spellings[row] or self._keys[row], *(column[row] for column in self._columns))


@cache
def wordnet() -> WordNet:
    return WordNet()


def reach(starts: Iterable[Node], step: Callable[[Node], Iterable[Node]]) -> dict[Node, int]:
    """The number of steps to every node that can be reached, nearest first."""
    steps = dict.fromkeys(starts, 0)
    for node in (queue := list(steps)):
        for following in step(node):
            if following not in steps:
                steps[following] = steps[node] + 1
                queue.append(following)
    return steps


def _lines(text: np.ndarray) -> list[str]:
    return text.tobytes().decode().split("\n")
