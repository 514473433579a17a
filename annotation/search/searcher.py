"""Searching, put together: a query and some shelves in, a ranking out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from annotation.lexicon.choices import NO_CHOICES, Choices
from annotation.search.catalogue import UNFILTERED, Catalogue, Filters
from annotation.search.guesses import Guess, Guesser, likeness
from annotation.search.kin import Kin, kin_of
from annotation.search.layouts import Layouts
from annotation.search.ranking import Ranking
from annotation.search.shelf import Shelf
from annotation.search.terms import Lexicon, Meaning, Term
from annotation.taxonomy import taxonomy_of

LIKE = Term("", guess="likeness")


@dataclass(frozen=True)
class Searcher:
    """Nothing may change the shelves, or the guesser's labels, while it is in use.

    Unless `guessing`, words match by the records alone, which needs no network. Without `layouts`, a spatial
    relation is only a description.
    """

    shelves: Sequence[Shelf]
    guesser: Guesser
    aliases: Mapping[str, str] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    guessing: bool = True
    choices: Choices = NO_CHOICES
    layouts: Layouts | None = None
    _meanings: dict[str, Meaning] = field(default_factory=dict, init=False)

    def interpret(self, text: str) -> Meaning:
        if text not in self._meanings:
            self._meanings[text] = self._interpret(text)
        return self._meanings[text]

    def _interpret(self, text: str) -> Meaning:
        # A word means the same in one dataset as in all that teach, so a filter only ever narrows the hits.
        shelves = {*self.shelves, *self.guesser.shelves}

        @cache
        def spellings(word: str) -> set[str]:
            return set().union(*(shelf.spellings(word) for shelf in shelves))

        def kin(word: str) -> Kin:
            return kin_of(word, taxonomy_of(self.guesser.labels, self.choices), shelves, self.hidden)

        meaning = Lexicon(spellings, self.aliases, self.hidden, kin).interpret(text)
        return meaning if self.guessing else meaning.without_guesses()

    def rank(
        self,
        text: str,
        like: np.ndarray | None = None,
        filters: Filters = UNFILTERED,
        closest: bool = False,
        round_size: int = 0,
    ) -> Ranking:
        """`like` is a photo's embedding. With `closest`, no guess is too unlikely to be a hit."""
        meaning = self.interpret(text)
        if like is not None:
            meaning = replace(meaning, readings=[(*reading, LIKE) for reading in meaning.readings])

        def guess(term: Term) -> Guess:
            made = likeness(like) if like is not None and term is LIKE else self.guesser(term)
            return replace(made, cut_off=-1) if closest and term not in meaning.excluded else made

        catalogue = Catalogue(self.shelves, filters)
        if self.layouts and any(term.relation for term in meaning.terms):
            from annotation.search.arrangement import ArrangedRanking, Arrangements  # Only these need OpenCV.

            checks = Arrangements(self.layouts, self.guesser.shelves)
            return ArrangedRanking(catalogue, meaning, guess, round_size, checks)
        return Ranking(catalogue, meaning, guess, round_size)
