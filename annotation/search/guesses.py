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
from annotation.search.kinds import Kinds, pooled
from annotation.search.shelf import Shelf
from annotation.search.terms import Term

# The least score of a hit. For a word that is `CONFIDENT`, but in a complete dataset only `PLAUSIBLE`: there a score
# is the chance that sparse keywords would name the word, which is well below the chance that the photo shows it.
DESCRIBED, ALIKE = 0.3, 0.35
# For a word that is known by a complete dataset's narrower words.
POOLED = 0.3


@dataclass(frozen=True)
class Guess:
    """Matching photos lie far along `direction`. `scores` takes their embeddings.

    Given photos and their embeddings, `via` names the narrower word that each seems to show, if any.
    """

    direction: np.ndarray
    scores: Callable[[np.ndarray], np.ndarray]
    cut_off: float
    via: Callable[[Sequence[int], np.ndarray], list[str]] = lambda photos, vectors: [""] * len(photos)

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
        if not self._by_kinds(term):
            model = self.model(term.text)
            return Guess(model.direction, model.scores, self.cut_off(term.text, model))
        taught = [word for word in term.kin.tags if any(each.present[word] for each in self.labels)]
        model = self.model(term.text, taught, term.kin.starters)
        cut_off = POOLED if any(word in each.exhaustive for word in taught for each in self.labels) else CONFIDENT
        return Guess(model.direction, model.scores, cut_off, Kinds(self.tagger, self.labels, taught, term.kin.starters))

    def needs_network(self, term: Term) -> bool:
        if term.guess != "suggestion":
            return term.guess == "description"
        return term.text not in self.tagger.meanings and not (term.kin.starters and self._by_kinds(term))

    def read(self, term: Term) -> None:
        """Do the network's part of a guess ahead of it. This uses no label and no shelf."""
        if term.guess == "description":
            self.tagger.embeddings.of_text(term.text)
        else:
            self.tagger.meanings([term.text])

    def cut_off(self, word: str, model: WordModel) -> float:
        return PLAUSIBLE if model.examples and any(word in each.exhaustive for each in self.labels) else CONFIDENT

    def model(self, word: str, tags: Sequence[str] = (), starters: Sequence[str] = ()) -> WordModel:
        """The examples of these narrower `tags`, and the phrases of these `starters`, count as the word's own."""
        meanings, words = self.tagger.meanings, [word, *tags]
        prior = Prior([pooled(word, starters, meanings)] if starters else meanings([word]), meanings)
        about = [each for each in self.labels if any(each.answered[w] or w in each.exhaustive for w in words)]
        return WordModel(prior, word, self.tagger.sources(about), self._spread, tags) if about else WordModel(prior)

    def _by_kinds(self, term: Term) -> bool:
        # A complete dataset shows how its owner uses the word, which says more than WordNet does.
        return bool(term.kin) and not any(term.text in each.exhaustive for each in self.labels)

    @cached_property
    def _spread(self) -> Spread:
        return sum((shelf.spread() for shelf in self.shelves), NOTHING)
