"""Searches such as `sky above water`. Only the photos of the round in hand are checked."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from annotation.labels import Drawing, LabelSet
from annotation.methods.cmrm import Relevance
from annotation.methods.corpus import LEAST_PHOTOS, Corpus
from annotation.regions.relations import SIDE, mask_of, relations
from annotation.search.catalogue import TAGS, Catalogue
from annotation.search.guesses import Guess
from annotation.search.layouts import Layouts
from annotation.search.ranking import Ranking, Reason
from annotation.search.shelf import Match, Shelf
from annotation.search.terms import Meaning, Relation, Term
from indexing.arrays import largest

# Where two words are is learned from this many photos with each, and as many with any tag.
TEACHERS = 100
# The score of a relation between predicted regions.
PREDICTED = 0.75


class Arrangements:
    """Checks relations between people's regions, or else between those that CMRM labels.

    It learns from the `teaching` shelves alone.
    """

    def __init__(self, layouts: Layouts, teaching: Sequence[Shelf]) -> None:
        self._layouts, self._teaching = layouts, teaching
        self._model = cache(self._fit)

    def drawn(self, relation: Relation, photos: Collection[int]) -> dict[int, bool]:
        """Whether it holds, for each of the photos that has regions of both words."""
        sides = {
            photo: (_masks(drawing, relation.first), _masks(drawing, relation.second))
            for photo, drawing in (self._layouts.drawings(photos) if photos else {}).items()
        }
        return {photo: _holds(relation, *both) for photo, both in sides.items() if all(both)}

    def predicted(self, relation: Relation, photos: Collection[int]) -> dict[int, bool]:
        """The same, for each on which both words can be placed."""
        features, found = self._features(photos), {}
        if photos and (model := self._model(relation)):
            for photo, each in features.items():
                masks = model.masks(each, ["first", "second"])
                if len(masks) == 2:
                    step = len(masks["first"]) // SIDE
                    found[photo] = _holds(relation, *([mask[::step, ::step]] for mask in masks.values()))
        return found

    def _fit(self, relation: Relation) -> Relevance | None:
        known = Catalogue(self._teaching)
        having = {
            "first": known.matches(relation.first, ()) >= Match.IMPORT,
            "second": known.matches(relation.second, ()) >= Match.IMPORT,
            "any": known.tagged_by(TAGS),
        }
        rows: set[int] = set()
        for some in (np.flatnonzero(each & known.wanted) for each in having.values()):
            # Fibonacci hashing: a draw that new photos seldom change.
            rows.update(some[largest(known.photos[some] * 2654435769 % 2**32, TEACHERS)].tolist())
        keywords = {int(known.photos[row]): [word for word in having if having[word][row]] for row in rows}
        if len(keywords) < LEAST_PHOTOS or len(features := self._features(keywords)) < LEAST_PHOTOS:
            return None
        return Relevance(Corpus(features, [LabelSet.from_keywords(keywords, complete=False)]))

    def _features(self, photos: Collection[int]) -> dict[int, bytes]:
        features = self._layouts.index.get(photos)
        self._layouts.lacking.extend(photo for photo in photos if photo not in features)
        return features


class ArrangedRanking(Ranking):
    """Photos with tags and regions come with those that the records settle, and the rest with the guesses.

    Where a relation cannot be checked, its term is a description.
    """

    def __init__(
        self, catalogue: Catalogue, meaning: Meaning, guess: Callable[[Term], Guess], size: int, checks: Arrangements
    ) -> None:
        self._checks = checks
        self._by: dict[tuple[Term, int], str] = {}
        super().__init__(catalogue, meaning, guess, size)
        self.tagged = 0  # Only checking every photo could tell.

    def _said(self, term: Term) -> tuple[np.ndarray, np.ndarray | None]:
        if term.relation is None:
            return super()._said(term)
        return self._catalogue.has_regions() * np.int8(Match.CORRECTION), None

    def _scores(self, rows: np.ndarray, guessing: bool) -> dict[Term, np.ndarray]:
        scores, photos = super()._scores(rows, guessing), self._catalogue.photos[rows]
        for term in scores:
            if relation := term.relation:
                readings = (each for each in self._meaning.readings if term in each)
                both = np.any([np.all([scores[t] > 0 for t in each if not t.relation], 0) for each in readings], 0)
                outlined = self._matches[term][rows] > 0
                drawn = self._checks.drawn(relation, photos[both & outlined].tolist())
                predicted = self._checks.predicted(relation, [pk for pk in photos[both].tolist() if pk not in drawn])
                scores[term][outlined] = 0
                if term.guess and (open_ := both & outlined & ~np.isin(photos, [*drawn, *predicted])).any():
                    scores[term][open_] = self._guessed(term, self._catalogue.vectors(rows[open_]))
                for by, score, verdicts in (("regions", 1, drawn), ("layout", PREDICTED, predicted)):
                    for place in np.flatnonzero(np.isin(photos, list(verdicts))):
                        scores[term][place], self._by[term, rows[place]] = score * verdicts[photos[place]], by
        return scores

    def _reason(self, term: Term, row: int, score: float) -> Reason:
        if term.relation is None:
            return super()._reason(term, row, score)
        return Reason(term.text, self._by.get((term, row), "description"), score)


def _masks(drawing: Drawing, words: Collection[str]) -> list[np.ndarray]:
    return [mask_of(each.shape, drawing.width, drawing.height) for each in drawing.outlines if each.word in words]


def _holds(relation: Relation, first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> bool:
    return not relation.kinds.isdisjoint(relations(first, second))
