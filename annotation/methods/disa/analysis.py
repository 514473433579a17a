"""From keywords' frequencies to the probabilities of concepts: the paper's section 3.2."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np

from annotation.lexicon.wordnet import wordnet
from annotation.lexicon.words import word_key
from annotation.taxonomy import Node, Taxonomy, too_general

# A photo of a part shows the whole about this often.
WHOLE = 0.3
# How much of its related keywords' probability a keyword gains at each step, and how many steps are taken.
DAMPING, STEPS = 0.4, 4


class Level(IntEnum):
    """The rows of the paper's Table 1. Each adds to the one before."""

    WORDS = 1
    SYNSETS = 2
    HYPERNYMS = 3
    FULL = 4


class Analysis:
    """The graph of some keywords, each with its probability.

    `shows` (keywords, nodes) says how surely a photo with the keyword shows the node.
    """

    def __init__(self, keywords: Mapping[str, float], taxonomy: Taxonomy, level: Level) -> None:
        self.keywords, self._taxonomy, self._level = list(keywords), taxonomy, level
        self.nodes: dict[Node, int] = defaultdict(lambda: len(self.nodes))
        links = [{self.nodes[node]: share for node, share in self._expand(word).items()} for word in keywords]
        self.shows = np.zeros((len(links), len(self.nodes)))
        for row, shares in zip(self.shows, links, strict=True):
            row[list(shares)] = list(shares.values())
        self.probabilities = self._walk(np.array([*keywords.values()]))

    def implying(self, word: str) -> np.ndarray:
        """How surely each keyword implies a word."""
        senses = self._taxonomy.senses(word) if self._level > Level.WORDS else ()
        columns = [self.nodes[node] for node in (word_key(word), *senses) if node in self.nodes]
        return self.shows[:, columns].max(1, initial=0)

    def concepts(self) -> Iterable[str]:
        """The everyday words that the expansion has reached."""
        names = (self._taxonomy.name(node) for node in self.nodes if isinstance(node, int))
        return filter(None, names) if self._level > Level.SYNSETS else ()

    def _expand(self, word: str) -> dict[Node, float]:
        shares: dict[Node, float] = {word_key(word): 1}
        if self._level > Level.WORDS and (sense := self._taxonomy.sense(word)) is not None:
            shares[sense] = 1
            if self._level == Level.FULL:
                shares |= {whole: WHOLE for whole in wordnet().holonyms(sense) if whole not in too_general()}
        return shares | dict.fromkeys(self._taxonomy.above(word), 1) if self._level > Level.SYNSETS else shares

    def _walk(self, start: np.ndarray) -> np.ndarray:
        """Up by hypernyms and holonyms and down by hyponyms and meronyms, so that related keywords gain."""
        if self._level < Level.HYPERNYMS:
            return start
        telling = np.array([1 / wordnet().sizes[node] if isinstance(node, int) else 0 for node in self.nodes]) ** 0.5
        links = (self.shows * telling) @ self.shows.T
        np.fill_diagonal(links, 0)
        links, found = links / np.maximum(links.sum(1, keepdims=True), 1), start
        for _ in range(STEPS):
            found = start + DAMPING * np.sqrt(start) * (1 - start) * (links @ found)
        return found
