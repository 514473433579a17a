"""Hits in order: first those that the records settle, then guesses.

Both come in rounds, so a page costs the same in a library of any size. A round of guesses is the next photos along
each reading's direction, scored exactly and sorted. A cursor names a round and a place in it, and nothing is kept.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from annotation.search.catalogue import ORIGINS, TAGS, Catalogue
from annotation.search.guesses import Guess
from annotation.search.shelf import Match
from annotation.search.terms import Meaning, Term
from indexing.arrays import largest, unit

# Comparing with a photo is far cheaper than scoring a word.
ROUND, LIKENESS_ROUND = 128, 600
# A page ends early once this many rounds have been spent on it.
MOST_ROUNDS = 12
# People's tags score 1. Words in a name or caption come next, and any guess after those.
IN_TEXT, BEST_GUESS = 0.995, 0.99


class Cursor(NamedTuple):
    guessing: bool = False
    round: int = 0
    place: int = 0


START = Cursor()


@dataclass(frozen=True)
class Reason:
    """`by` is the lower-case name of a `Match`, or the kind of guess. `via` is the narrower word or synonym."""

    text: str
    by: str
    score: float
    via: str = ""
    note: str = ""


@dataclass(frozen=True)
class Hit:
    photo: int
    score: float
    why: tuple[Reason, ...]


class Ranking:
    """`tagged` counts the photos that match by people's tags alone."""

    def __init__(self, catalogue: Catalogue, meaning: Meaning, guess: Callable[[Term], Guess], size: int = 0) -> None:
        self._catalogue, self._meaning, self._guess = catalogue, meaning, cache(guess)
        self._size = size or (LIKENESS_ROUND if all(term.guess == "likeness" for term in meaning.terms) else ROUND)
        said = {term: self._said(term) for term in meaning.terms}
        self._matches = {term: matches for term, (matches, _) in said.items()}
        self._through = {term: places for term, (_, places) in said.items() if places is not None}
        self._kinds: dict[tuple[Term, int], str] = {}
        everything = np.full(len(catalogue.photos), Match.CORRECTION, np.int8)
        weakest = (reduce(np.minimum, map(self._matches.__getitem__, each), everything) for each in meaning.readings)
        self._settled = reduce(np.maximum, weakest)
        self._allowed = reduce(
            np.logical_and, (self._matches[term] <= 0 for term in meaning.excluded), catalogue.wanted
        )
        tagged = self._tagged_by(TAGS)
        if origin := catalogue.filters.origin:
            self._allowed = self._allowed & (self._tagged_by(ORIGINS[origin]) if ORIGINS[origin] else ~tagged)
        self.tagged = int(np.count_nonzero(tagged & self._allowed))

    def page(
        self, limit: int, start: Cursor = START, rounds: int | None = MOST_ROUNDS
    ) -> tuple[list[Hit], Cursor | None]:
        """The hits from `start`, and where the next page starts unless there is none."""
        hits: list[Hit] = []
        cursor: Cursor | None = start
        for _ in islice(count(), rounds):
            if cursor is None or len(hits) == limit:
                break
            rows, more = self._to_guess(cursor.round) if cursor.guessing else self._from_records(cursor.round)
            scores, fit, order, promising = self._judge(rows, cursor.guessing)
            taken = order[cursor.place :][: limit - len(hits)]
            self._name_kinds(rows[taken], cursor.guessing)
            hits += [self._hit(rows, scores, fit, index) for index in taken]
            if cursor.place + len(taken) < len(order):
                cursor = cursor._replace(place=cursor.place + len(taken))
            elif more and promising:
                cursor = Cursor(cursor.guessing, cursor.round + 1)
            else:
                cursor = None if cursor.guessing or not any(self._open()) else Cursor(guessing=True)
        return hits, cursor

    def _said(self, term: Term) -> tuple[np.ndarray, np.ndarray | None]:
        return self._catalogue.said(term)

    def _tagged_by(self, origins: Sequence[Match]) -> np.ndarray:
        found = []
        for reading in self._meaning.readings:
            matches = [self._matches[term] for term in reading if term.guess != "likeness" and not term.relation]
            within = [(each >= min(origins)) & (each <= max(origins)) for each in matches]
            found.append(reduce(np.logical_and, within) if within else self._catalogue.tagged_by(origins))
        return reduce(np.logical_or, found)

    def _from_records(self, number: int) -> tuple[np.ndarray, bool]:
        """The very tags, then their kin, then texts, and the newest first."""
        rows, end = np.flatnonzero(self._allowed & (self._settled > 0)), (number + 1) * self._size
        tagged = self._settled[rows] >= Match.IMPORT
        very = reduce(np.logical_and, (places[rows] < 0 for places in self._through.values()), tagged)
        keys = self._catalogue.photos[rows] + tagged * 2**61 + very * 2**61
        return rows[largest(keys, end)[end - self._size :]], len(rows) > end

    def _open(self) -> Iterator[tuple[tuple[Term, ...], np.ndarray]]:
        """Each reading that guesses could complete, with the rows where they could."""
        unsettled = self._allowed & self._catalogue.embedded & (self._settled <= 0)
        for reading in self._meaning.readings:
            possible = (self._matches[term] >= (Match.UNKNOWN if term.guess else Match.FILE) for term in reading)
            if (rows := reduce(np.logical_and, possible, unsettled)).any():
                yield reading, rows

    def _to_guess(self, number: int) -> tuple[np.ndarray, bool]:
        """The readings take turns, so that the likeliest photos of each come early."""
        # Every photo is scored for every reading, so with more than four of those each brings fewer.
        size = self._size // min(4, (len(self._meaning.readings) + 3) // 4)
        start, end, ranks = number * size, (number + 1) * size, dict[int, int]()
        for reading, allowed in self._open():
            direction = unit(np.sum([self._guess(term).direction for term in reading if term.guess], axis=0))
            for rank, row in enumerate(self._catalogue.along(direction, end + 1, allowed).tolist()):
                ranks[row] = min(rank, ranks.get(row, rank))
        rows = sorted((row for row, rank in ranks.items() if start <= rank < end), key=ranks.__getitem__)
        return np.array(rows, np.int64), end in ranks.values()

    def _judge(self, rows: np.ndarray, guessing: bool) -> tuple[dict[Term, np.ndarray], np.ndarray, np.ndarray, bool]:
        """Each term's and each reading's scores, the places of the hits in order, and whether to look further."""
        scores = self._scores(rows, guessing)
        ones = np.ones(len(rows))
        fit = np.array([reduce(np.multiply, map(scores.__getitem__, each), ones) for each in self._meaning.readings])
        best = fit.max(0)
        hits = np.flatnonzero(reduce(np.logical_and, (scores[term] == 0 for term in self._meaning.excluded), best > 0))
        if not guessing:
            return scores, fit, hits, True
        order = np.lexsort((-self._catalogue.photos[rows[hits]], -best[hits]))
        # The candidates came likeliest first. If the last third has no hit, later ones will hardly have one.
        return scores, fit, hits[order], bool(best[2 * len(rows) // 3 :].any())

    def _scores(self, rows: np.ndarray, guessing: bool) -> dict[Term, np.ndarray]:
        vectors = cache(lambda: self._catalogue.vectors(rows))
        scores = dict[Term, np.ndarray]()
        for term, matches in self._matches.items():
            unknown = (matches[rows] == Match.UNKNOWN) & self._catalogue.embedded[rows]
            unknown &= self._matters(term, scores)
            scores[term] = np.select([matches[rows] >= Match.IMPORT, matches[rows] > 0], [1, IN_TEXT])
            if term.guess and unknown.any() and (guessing or term in self._meaning.excluded):
                scores[term][unknown] = self._guessed(term, vectors()[unknown])
        return scores

    def _matters(self, term: Term, so_far: Mapping[Term, np.ndarray]) -> np.ndarray:
        """Where some reading that the term bears on has not failed yet. Relations are checked later."""
        readings = (each for each in self._meaning.readings if term in each or term in self._meaning.excluded)
        passed = ([so_far[other] > 0 for other in each if other in so_far and not other.relation] for each in readings)
        return np.asarray(reduce(np.logical_or, (np.all(each, 0) for each in passed)))

    def _guessed(self, term: Term, vectors: np.ndarray) -> np.ndarray:
        guess = self._guess(term)
        guessed = guess.scores(vectors)
        least = guess.sure if term in self._meaning.excluded else guess.cut_off
        return np.where(guessed >= least, np.maximum(guessed * BEST_GUESS, 1e-12), 0)

    def _hit(self, rows: np.ndarray, scores: Mapping[Term, np.ndarray], fit: np.ndarray, index: int) -> Hit:
        reading = self._meaning.readings[fit[:, index].argmax()]
        why = tuple(self._reason(term, rows[index], _round(scores[term][index])) for term in reading)
        return Hit(int(self._catalogue.photos[rows[index]]), _round(fit[:, index].max()), why)

    def _reason(self, term: Term, row: int, score: float) -> Reason:
        match, via = Match(self._matches[term][row]), self._via(term, row)
        by = match.name.lower() if match else str(term.guess)
        return Reason(term.text, by, score, via, via and term.kin.note(via, term.text))

    def _name_kinds(self, rows: np.ndarray, guessing: bool) -> None:
        """For a page's hits at once, which costs little more than for one."""
        for term in {term for reading in self._meaning.readings for term in reading if guessing and term.kin}:
            guessed = rows[(self._matches[term][rows] == Match.UNKNOWN) & self._catalogue.embedded[rows]]
            if term.guess and len(guessed):
                names = self._guess(term).via(
                    self._catalogue.photos[guessed].tolist(), self._catalogue.vectors(guessed)
                )
                self._kinds.update(((term, row), name) for row, name in zip(guessed.tolist(), names, strict=True))

    def _via(self, term: Term, row: int) -> str:
        if self._matches[term][row] == Match.UNKNOWN:
            return self._kinds.get((term, row), "")
        place = self._through[term][row] if term in self._through else -1
        return term.kin.tags[place] if place >= 0 else ""


def _round(score: float) -> float:
    return float(f"{score:.4g}")
