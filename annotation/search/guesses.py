"""How likely photos are to match a term that their records do not settle, and how likely is likely enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto.choice import CONFIDENT, PLAUSIBLE, WORTH_ASKING
from annotation.methods.auto.description import described
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.prior import Prior
from annotation.methods.auto.spread import NOTHING, Spread
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.auto.word_model import WordModel
from annotation.search.shelf import Shelf
from annotation.search.terms import Term

# The least score of a hit. For a word that is `CONFIDENT`, but in a complete dataset only `PLAUSIBLE`: there a score
# is the chance that sparse keywords would name the word, which is well below the chance that the photo shows it.
DESCRIBED, ALIKE = 0.3, 0.35


@dataclass(frozen=True)
class Guess:
    """Matching photos lie far along `direction`. `scores` takes their embeddings."""

    direction: np.ndarray
    scores: Callable[[np.ndarray], np.ndarray]
    cut_off: float

    @property
    def sure(self) -> float:
        """The least score for which an exclusion drops a photo."""
        return max(self.cut_off, WORTH_ASKING)


def likeness(vector: np.ndarray) -> Guess:
    query = centred(vector)
    return Guess(query, lambda vectors: centred(vectors) @ query, ALIKE)


class Guesser:
    """Learns from these `labels` and `shelves` alone."""

    def __init__(self, tagger: AutoTagger, labels: Sequence[LabelSet], shelves: Sequence[Shelf]) -> None:
        self.tagger, self.labels, self.shelves = tagger, labels, shelves

    def __call__(self, term: Term) -> Guess:
        if term.guess == "description":
            text = self.tagger.embeddings.of_text(term.text)
            return Guess(text, partial(described, text), DESCRIBED)
        model = self.model(term.text)
        return Guess(model.direction, model.scores, self.cut_off(term.text, model))

    def needs_network(self, term: Term) -> bool:
        return term.guess == "description" or (term.guess == "suggestion" and term.text not in self.tagger.meanings)

    def read(self, term: Term) -> None:
        """Do the network's part of a guess ahead of it. This uses no label and no shelf."""
        if term.guess == "description":
            self.tagger.embeddings.of_text(term.text)
        else:
            self.tagger.meanings([term.text])

    def cut_off(self, word: str, model: WordModel) -> float:
        return PLAUSIBLE if model.examples and any(word in each.exhaustive for each in self.labels) else CONFIDENT

    def model(self, word: str) -> WordModel:
        prior = Prior(self.tagger.meanings([word]), self.tagger.meanings)
        if not (about := [each for each in self.labels if each.answered[word] or word in each.exhaustive]):
            return WordModel(prior)
        return WordModel(prior, word, self.tagger.sources(about), self._spread)

    @cached_property
    def _spread(self) -> Spread:
        return sum((shelf.spread() for shelf in self.shelves), NOTHING)
