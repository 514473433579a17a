"""Searches such as `sky above water`. Only the photos of the round in hand are checked."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from annotation.labels import Drawing
from annotation.regions.relations import SIDE, mask_of, objects, relations
from annotation.search.catalogue import TAGS, Catalogue
from annotation.search.guesses import Guess
from annotation.search.layouts import Layouts
from annotation.search.ranking import Ranking, Reason
from annotation.search.shelf import Match, Shelf
from annotation.search.terms import Meaning, Relation, Term
from indexing.arrays import largest
from indexing.features.pieces import Pieces

# Where two words are is learned from this many photos with each, and as many with any tag.
TEACHERS = 100
# The score of a relation between predicted regions.
PREDICTED = 0.85
# A word is on the pieces that have this share of its greatest heat on the photo.
_HOT, _RIDGE = 0.75, 0.3


class Arrangements:
    """Checks relations between people's regions, or else between predicted ones.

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
        found, model = {}, self._model(relation) if photos else None
        # While the teachers' patches are awaited, so are these. If nothing could teach, none are asked for.
        for photo, pieces in self._pieces(photos if model is not None or self._layouts.lacking else ()).items():
            if model is not None:
                heat = pieces.vectors @ model[:-1] + model[-1]
                heat /= heat.max(0).clip(1e-6)
                there = (heat > _HOT) & (heat == heat.max(1, keepdims=True))
                if there.any(0).all():
                    zoom = SIDE // len(pieces.cells)
                    first, second = there.T[:, pieces.cells.repeat(zoom, 0).repeat(zoom, 1)]
                    # Things on either side of another have their common centre on it.
                    sides = map(objects, (first, second)) if "beside" in relation.kinds else ([first], [second])
                    found[photo] = _holds(relation, *sides)
        return found

    def _fit(self, relation: Relation) -> np.ndarray | None:
        """Ridge regression of both words on a photo's mean patch. Being linear, it holds for each piece too."""
        known = Catalogue(self._teaching)
        has = np.column_stack([known.matches(side, ()) >= Match.IMPORT for side in (relation.first, relation.second)])
        rows: dict[int, int] = {}
        for some in (np.flatnonzero(each & known.wanted) for each in (*has.T, known.tagged_by(TAGS))):
            # Fibonacci hashing: a draw that new photos seldom change.
            drawn = some[largest(known.photos[some] * 2654435769 % 2**32, TEACHERS)]
            rows |= zip(known.photos[drawn].tolist(), drawn, strict=True)
        pieces = self._pieces(sorted(rows)) if _can_teach(has[list(rows.values())]) else {}
        if not _can_teach(answers := has[[rows[photo] for photo in pieces]]):
            return None
        means = np.array([each.areas @ each.vectors for each in pieces.values()])
        centred = means - means.mean(0)
        weights = np.linalg.solve(centred.T @ centred + _RIDGE * np.eye(means.shape[1]), centred.T @ answers)
        return np.vstack([weights, answers.mean(0) - means.mean(0) @ weights])

    def _pieces(self, photos: Collection[int]) -> dict[int, Pieces]:
        pieces = self._layouts.index.pieces(photos)
        self._layouts.lacking.extend(photo for photo in photos if photo not in pieces)
        return pieces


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


def _can_teach(has: np.ndarray) -> bool:
    """Two words can be told apart only if each is on some photo without the other."""
    return bool((has & ~has[:, ::-1]).any(0).all())


def _masks(drawing: Drawing, words: Collection[str]) -> list[np.ndarray]:
    return [mask_of(each.shape, drawing.width, drawing.height) for each in drawing.outlines if each.word in words]


def _holds(relation: Relation, first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> bool:
    return not relation.kinds.isdisjoint(relations(first, second))
