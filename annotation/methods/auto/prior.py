"""How likely a word is from its text alone.

Every word is weighed against the same background, the starter vocabulary. So a word's prior does not depend
on which other words are asked about, and a vocabulary of one word does not score 1 on everything.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.lexicon.starter import starter_phrases
from annotation.methods.auto.fitted import fitted
from indexing.arrays import unit

# The softmax's scale, and how much of the part that all prompts share is taken out of each.
SHARPNESS, CENTRING = 45, 0.9
MAX_SHARE = 0.999


@dataclass(frozen=True)
class Meaning:
    """A word's direction in the embedding space, and the facet in which it competes.

    A starter word also has the `phrases` that imply it, and its `lineage`: itself, then ever broader words.
    """

    direction: np.ndarray
    facet: int
    phrases: tuple[int, ...] = ()
    lineage: tuple[str, ...] = ()


class Meanings:
    """Looks words up in the starter vocabulary, and has the others embedded."""

    def __init__(self, embed: Callable[[Sequence[str]], list[np.ndarray]]) -> None:
        self._embed = embed
        phrases, vectors = starter_phrases(), fitted("starter")["phrases"]
        self._common = CENTRING * vectors.mean(0)
        self.directions = unit(vectors - self._common)
        self.facets = np.unique([phrase.facet for phrase in phrases], return_inverse=True)[1]

        implying: dict[str, list[int]] = {}
        for index, phrase in enumerate(phrases):
            for word in phrase.words:
                implying.setdefault(word, []).append(index)
        self._known: dict[str, Meaning] = {}
        for index, phrase in enumerate(phrases):
            if phrase.words:
                word, facet = phrase.words[0], self.facets[index]
                meaning = Meaning(self.directions[index], facet, tuple(implying[word]), phrase.words)
                self._known.setdefault(phrase.name, self._known.setdefault(word, meaning))

    def __call__(self, words: Sequence[str]) -> list[Meaning]:
        if new := [word for word in words if word not in self._known]:
            for word, vector in zip(new, self._embed(new), strict=True):
                self._known[word] = self.of_vector(vector)
        return [self._known[word] for word in words]

    def __contains__(self, word: str) -> bool:
        return word in self._known

    def of_vector(self, embedding: np.ndarray) -> Meaning:
        direction = unit(embedding - self._common)
        return Meaning(direction, self.facets[np.argmax(self.directions @ direction)])


class Prior:
    """The prior of a fixed list of words."""

    def __init__(self, meanings: Sequence[Meaning], background: Meanings) -> None:
        self.meanings = meanings
        self.directions = np.array([meaning.direction for meaning in self.meanings])
        self._background = background.directions
        self._in_facet = np.eye(background.facets.max() + 1, dtype=np.float32)[background.facets]
        self._facets = [meaning.facet for meaning in self.meanings]
        self._starter = np.array([bool(meaning.phrases) for meaning in self.meanings])
        self._others = self.directions[~self._starter]
        groups = [meaning.phrases for meaning in self.meanings if meaning.phrases]
        self._phrases = [phrase for group in groups for phrase in group]
        self._starts = np.cumsum([0, *map(len, groups)])[:-1]

    def terms(self, photos: np.ndarray) -> np.ndarray:
        """Shape (photos, words, 3): the word's log-odds within its facet, its best phrase's match, and a one."""
        background = np.exp(SHARPNESS * photos @ self._background.T)
        mass = np.empty((len(photos), len(self.meanings)), np.float32)
        mass[:, ~self._starter] = np.exp(SHARPNESS * photos @ self._others.T)
        best, implying = mass.copy(), background[:, self._phrases]
        mass[:, self._starter] = np.add.reduceat(implying, self._starts, axis=1)
        best[:, self._starter] = np.maximum.reduceat(implying, self._starts, axis=1)
        total = (background @ self._in_facet)[:, self._facets] + mass * ~self._starter
        share = np.minimum(mass / total, MAX_SHARE)
        return np.stack([np.log(share / (1 - share)), np.log(best), np.ones_like(mass)], axis=-1)

    def logits(self, photos: np.ndarray) -> np.ndarray:
        """Shape (photos, words): the log-odds that the photo shows the word."""
        return self.terms(photos) @ fitted("prior")["weights"]
