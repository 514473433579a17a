"""Several shelves as one run of rows, narrowed by filters."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from annotation.search.shelf import Match, Shelf
from annotation.search.terms import Term
from indexing.arrays import largest
from indexing.networks.siglip import DIMENSIONS

# The tags that each choice of origin asks for. "suggestion" asks for the hits that people's tags do not settle.
TAGS = (Match.IMPORT, Match.CROWD, Match.CORRECTION)
ORIGINS = {"people": TAGS, **{match.name.lower(): (match,) for match in TAGS}, "suggestion": ()}


@dataclass(frozen=True)
class Filters:
    """`after` and `before` include their own day. `origin` is a key of `ORIGINS`, and `without` a photo's id."""

    origin: str | None = None
    after: date | None = None
    before: date | None = None
    regions: bool | None = None
    without: int | None = None


UNFILTERED = Filters()


class Catalogue:
    def __init__(self, shelves: Sequence[Shelf], filters: Filters = UNFILTERED) -> None:
        self.filters, self._shelves = filters, shelves
        self._starts = np.cumsum([0, *map(len, shelves)])
        self.photos = self._joined(lambda shelf: shelf.vectors.photos, np.int64)
        self.embedded = self._joined(lambda shelf: shelf.vectors.usable, bool)
        self.wanted = self._joined(self._passes, bool)

    def matches(self, words: Collection[str], tokens: Collection[str]) -> np.ndarray:
        return self._joined(lambda shelf: shelf.matches(words, tokens), np.int8)

    def said(self, term: Term) -> tuple[np.ndarray, np.ndarray | None]:
        """Each row's `Match`, and the place among the term's kin of the tag that gave it, or -1.

        A narrower tag overrules a complete dataset's silence about the word, but not a person's "no".
        """
        own = self.matches(term.tags, term.tokens)
        if not (kin := term.kin.tags):
            return own, None
        best = self._joined(lambda shelf: shelf.strongest(kin), np.int32)
        through = np.flatnonzero((best > 0) & (own < Match.IMPORT) & (own != Match.REJECTED))
        if term.kin.synonyms:
            own = np.where(own == Match.UNKNOWN, self.matches(term.kin.synonyms, ()), own)
        places = np.full(len(own), -1, np.int32)
        own[through], places[through] = np.divmod(best[through], len(kin))
        return own, places

    def tagged_by(self, origins: Collection[Match]) -> np.ndarray:
        """Whether each row has any tag from one of these origins."""
        return self._joined(lambda shelf: shelf.origins.rows, np.uint8) & sum(1 << each for each in origins) > 0

    def has_regions(self) -> np.ndarray:
        return self._joined(lambda shelf: shelf.has_regions.rows, bool)

    def along(self, direction: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
        """About the `count` allowed rows that lie furthest along a direction, furthest first."""
        rows, products = [np.empty(0, np.int64)], [np.empty(0)]
        for shelf, start in zip(self._shelves, self._starts, strict=False):
            some, theirs = shelf.vectors.along(direction, count, allowed[start : start + len(shelf)])
            rows.append(some + start)
            products.append(theirs)
        return np.concatenate(rows)[largest(np.concatenate(products), count)]

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        found, places = np.empty((len(rows), DIMENSIONS), np.float32), self._starts.searchsorted(rows, "right") - 1
        for place in np.unique(places):
            found[places == place] = self._shelves[place].vectors.of(rows[places == place] - self._starts[place])
        return found

    def _passes(self, shelf: Shelf) -> np.ndarray:
        filters, passes = self.filters, shelf.alive.rows
        if filters.after or filters.before:
            first, last = (filters.after or date.min).toordinal(), (filters.before or date.max).toordinal()
            passes = passes & (shelf.days.rows >= first) & (shelf.days.rows <= last)
        if filters.without:
            passes = passes & (shelf.vectors.photos != filters.without)
        return passes if filters.regions is None else passes & (shelf.has_regions.rows == filters.regions)

    def _joined(self, column: Callable[[Shelf], np.ndarray], dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *map(column, self._shelves)])
