"""Guessing a broad word by its kinds."""

from collections.abc import Sequence
from functools import cached_property
from statistics import mode

import numpy as np

from annotation.labels import LabelSet
from annotation.lexicon.words import word_key
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.neighbourhood import profile
from annotation.methods.auto.prior import Meaning, Meanings, Prior
from annotation.methods.auto.tagger import AutoTagger
from annotation.search.kin import starters
from indexing.arrays import unit

# A photo's cosine with a tag's examples adds this much to the tag's log-odds for each unit above `UNLIKE`.
LIKENESS, UNLIKE = 12, 0.55


def pooled(word: str, kinds: Sequence[str], meanings: Meanings) -> Meaning:
    """A word as the starter phrases of its kinds, so that it needs no text of its own."""
    own = meanings([starters()[word_key(word)]]) if word_key(word) in starters() else []
    found = [*own, *meanings([starters()[word_key(each)] for each in kinds])]
    facet = own[0].facet if own else mode(each.facet for each in found)
    phrases = sorted({phrase for each in found if each.facet == facet for phrase in each.phrases})
    direction = own[0].direction if own else unit(meanings.directions[phrases].mean(0))
    return Meaning(direction, facet, tuple(phrases))


class Kinds:
    """Names the kind that a photo most likely shows, unless that is unlikely too or has been rejected."""

    def __init__(
        self, tagger: AutoTagger, labels: Sequence[LabelSet], tags: Sequence[str], others: Sequence[str]
    ) -> None:
        self._tagger, self._labels, self._words = tagger, labels, list(dict.fromkeys([*tags, *others]))

    def __call__(self, photos: Sequence[int], vectors: np.ndarray) -> list[str]:
        if not self._words:
            return [""] * len(photos)
        prior, examples = self._known
        odds = prior.logits(vectors) + LIKENESS * np.maximum(centred(vectors) @ examples.T - UNLIKE, 0)
        return [self._likeliest(photo, row) for photo, row in zip(photos, odds, strict=True)]

    def _likeliest(self, photo: int, odds: np.ndarray) -> str:
        likely = (self._words[place] for place in np.argsort(-odds)[: np.count_nonzero(odds > 0)])
        return next((word for word in likely if all(each.says(photo, word) is not False for each in self._labels)), "")

    @cached_property
    def _known(self) -> tuple[Prior, np.ndarray]:
        meanings, overall = self._tagger.meanings, profile(self._tagger.sources(self._labels), self._words, None)
        return Prior(meanings(self._words), meanings), unit(overall.sums)
