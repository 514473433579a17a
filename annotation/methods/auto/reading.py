"""What the labels say about one photo: a score for each word, and the photos behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from annotation.methods.auto import judge
from annotation.methods.auto.fitted import fitted
from annotation.methods.auto.neighbourhood import Neighbourhood
from annotation.methods.base import Evidence
from indexing.arrays import largest

EVIDENCE = 5
# Photos less alike than this shape a score too little to be shown as its reason.
MIN_WEIGHT = 0.01


@dataclass(frozen=True)
class Reading:
    """`inherited` holds a verified copy's answer about a word; its weight is how far it moves the score."""

    words: tuple[str, ...]
    cues: np.ndarray
    signs: np.ndarray
    near: Neighbourhood
    weights: np.ndarray
    refused: np.ndarray
    inherited: Mapping[str, Evidence] = field(default_factory=dict)

    def scores(self) -> dict[str, float]:
        judged = judge.scores(fitted("judge"), self.cues, self.refused, self.signs)
        scores = dict(zip(self.words, judged.tolist(), strict=True))
        for word in self.inherited.keys() & scores.keys():
            scores[word] += self.inherited[word].weight * (self.inherited[word].present - scores[word])
        return scores

    def evidence(self, word: str) -> tuple[Evidence, ...]:
        """A copy, the word's weightiest examples, and any refusal that weighs as much."""
        column = self.words.index(word)
        weights, yes = self.weights[:, column], self.near.yes[:, column]
        found = [self.inherited[word]] if word in self.inherited else []
        examples = np.flatnonzero(yes)
        for row in [*examples[largest(weights[examples], EVIDENCE)], *largest(weights, 2)]:
            if weights[row] >= MIN_WEIGHT and all(each.photo != self.near.photos[row] for each in found):
                found.append(Evidence(self.near.photos[row], float(weights[row]), bool(yes[row])))
        return tuple(found)
