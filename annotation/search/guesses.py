"""How likely photos are to match a term that their records do not settle, and how likely is likely enough."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto.choice import CONFIDENT
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.prior import Prior
from annotation.methods.auto.spread import NOTHING, Spread
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.auto.word_model import WordModel
from annotation.search.shelf import Shelf
from annotation.search.terms import Term

# The least score of a hit. A complete dataset's scores are the chance that its sparse keywords would name the
# word, which is well below the chance that the photo shows it.
UNTAUGHT, TAUGHT, COMPLETE = CONFIDENT, 0.25, 0.03
ALIKE = 0.3


@dataclass(frozen=True)
class Guess:
    """Matching photos lie far along `direction`. `scores` takes their embeddings."""

    direction: np.ndarray
    scores: Callable[[np.ndarray], np.ndarray]
    cut_off: float

    @property
    def sure(self) -> float:
        """The least score for which an exclusion drops a photo."""
        return max(self.cut_off, TAUGHT)


def likeness(vector: np.ndarray) -> Guess:
    query = centred(vector)
    return Guess(query, lambda vectors: centred(vectors) @ query, ALIKE)


class Guesser:
    """Learns from these `labels` and `shelves` alone."""

    def __init__(self, tagger: AutoTagger, labels: Sequence[LabelSet], shelves: Sequence[Shelf]) -> None:
        self.tagger, self.labels, self.shelves = tagger, labels, shelves

    def __call__(self, term: Term) -> Guess:
        model = self.model(term)
        complete = any(term.text in each.exhaustive for each in self.labels)
        cut_off = UNTAUGHT if not model.examples else COMPLETE if complete else TAUGHT
        return Guess(model.direction, model.scores, cut_off)

    def model(self, term: Term) -> WordModel:
        meanings = self.tagger.meanings
        if term.guess == "description":
            return WordModel(Prior([meanings.of_vector(self.tagger.embeddings.of_text(term.text))], meanings))
        prior = Prior(meanings([term.text]), meanings)
        if not (about := [each for each in self.labels if each.answered[term.text] or term.text in each.exhaustive]):
            return WordModel(prior)
        return WordModel(prior, term.text, self.tagger.sources(about), self._spread)

    @cached_property
    def _spread(self) -> Spread:
        return sum((shelf.spread() for shelf in self.shelves), NOTHING)
