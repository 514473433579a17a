"""One dataset's photos as arrays in memory, so that a filter or a word costs one pass and no query."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from itertools import islice
from typing import TypeVar

import numpy as np

from annotation.lexicon.words import word_key
from annotation.methods.auto.embeddings import Embeddings
from annotation.methods.auto.spread import Sampler, Spread
from annotation.methods.auto.vectors import Vectors
from annotation.search.text import hashed_tokens
from indexing.arrays import Growing

_BATCH = 50_000

Numbers = TypeVar("Numbers", int, np.ndarray)


class Match(IntEnum):
    """What a photo's records say about a word. From `FILE` up, it is a yes, and a higher one says it better."""

    REJECTED = -2
    LEFT_OUT = -1  # Of a complete dataset's labels.
    UNKNOWN = 0
    FILE = 1
    CAPTION = 2
    PART = 3  # Of a longer tag.
    IMPORT = 4
    CROWD = 5
    CORRECTION = 6


_TEXTS = np.array([Match.FILE, Match.CAPTION, Match.PART])


@dataclass(slots=True)
class Entry:
    """`answers` gives the origin of each tag, or `REJECTED`. `captions` is any other text about the photo."""

    photo: int
    names: Sequence[str] = ()
    captions: Sequence[str] = ()
    answers: Mapping[str, Match] = field(default_factory=dict)
    covered: bool = False
    taken: date | None = None
    has_regions: bool = False


class Shelf:
    """Rows are only ever appended: a photo that changes gets a new one, and its old one is no longer `alive`."""

    def __init__(self, embeddings: Embeddings) -> None:
        self.vectors = Vectors(embeddings)
        self.exhaustive: frozenset[str] = frozenset()
        self.private = False
        self.alive, self.covered, self.has_regions = Growing(bool), Growing(bool), Growing(bool)
        self.days = Growing(np.int32)  # Ordinals of the dates taken, or 0.
        self.origins = Growing(np.uint8)  # A bit for each `Match` that one of its tags has.
        self._sampler, self._sampled = Sampler(), False
        self._spellings: dict[str, set[str]] = defaultdict(set)
        # Each posting is a row and a `Match` in one number. A word has a list; the many tokens share one.
        self._answers: dict[str, array[int]] = {}
        self._tokens, self._postings = Growing(np.int64), Growing(np.int64)

    def __len__(self) -> int:
        return len(self.alive.rows)

    def remove(self, photos: Collection[int]) -> None:
        if photos and len(self):
            gone = np.isin(self.vectors.photos, list(photos), kind="sort")
            self.alive.rows[gone] = self.vectors.usable[gone] = self._sampled = False

    def add(self, entries: Iterable[Entry]) -> None:
        """Of photos that are not on the shelf."""
        left, photos = iter(entries), list[int]()
        while some := self._add(islice(left, _BATCH)):
            photos += some
        self.vectors.extend(photos)
        self._sampled &= not photos

    def use(self, embeddings: Embeddings) -> None:
        """Read the vectors afresh from these."""
        vectors = Vectors(embeddings)
        vectors.extend(self.vectors.photos.tolist())
        vectors.usable[~self.alive.rows] = False
        self.vectors, self._sampler, self._sampled = vectors, Sampler(), False

    def spellings(self, word: str) -> set[str]:
        """The words in use that differ from this one at most by accents, hyphens or number."""
        alike = self._spellings.get(word_key(word), ())
        return {each for each in alike if self.alive.rows[_unpack(self._answers[each])[0]].any()}

    def words(self, keys: frozenset[str]) -> set[str]:
        """The words that have been used here and have one of these keys."""
        return set().union(*(self._spellings[key] for key in self._spellings.keys() & keys))

    def strongest(self, words: Sequence[str]) -> np.ndarray:
        """For each row, the best `Match` of any of these tags times `len(words)`, plus that tag's place; or 0."""
        found = np.zeros(len(self), np.int32)
        for place, word in enumerate(words):
            rows, matches = _unpack(self._answers.get(word, array("q")))
            found[rows] = np.maximum(found[rows], matches.astype(np.int32) * len(words) + place)
        return found

    def matches(self, words: Collection[str], wanted: Collection[str]) -> np.ndarray:
        """The `Match` of each row with any of these tags or, failing that, with all of the `wanted` tokens."""
        found = np.zeros(len(self), np.int8)
        for number, token in enumerate(wanted):
            rows, matches = _unpack(self._postings.rows[self._tokens.rows == hash(token)])
            best = np.zeros_like(found)
            np.maximum.at(best, rows, matches)
            found = np.minimum(found, best) if number else best
        if not self.exhaustive.isdisjoint(words):
            found[self.covered.rows & (found == Match.UNKNOWN)] = Match.LEFT_OUT
        rows, matches = _unpack(sum((self._answers[word] for word in words if word in self._answers), array("q")))
        found[rows[matches < 0]] = Match.REJECTED
        np.maximum.at(found, rows[matches > 0], matches[matches > 0])
        return found

    def spread(self) -> Spread:
        if not self._sampled:
            self._sampler.follow(self.vectors)
            self._sampled = True
        return self._sampler.spread

    def _add(self, entries: Iterable[Entry]) -> list[int]:
        """Gives their photos. Only numbers and texts are kept of each, which the garbage collector need not walk."""
        first, columns, texts = len(self), list[int](), list[str]()
        for row, entry in enumerate(entries, first):
            origins, long_tags = self._add_answers(row, entry.answers) if entry.answers else (0, "")
            day = entry.taken.toordinal() if entry.taken else 0
            columns += entry.photo, entry.covered, entry.has_regions, day, origins
            texts += " ".join(entry.names), " ".join(entry.captions).strip(), long_tags
        photos, *others = np.array(columns, np.int64).reshape(-1, 5).T
        for column, values in zip((self.covered, self.has_regions, self.days, self.origins), others, strict=True):
            column.extend(values)
        self.alive.extend(np.ones(len(photos)))
        hashes, places = hashed_tokens(list(filter(None, texts)))
        rows, kinds = np.divmod(np.flatnonzero(list(map(bool, texts)))[places], len(_TEXTS))
        self._tokens.extend(hashes)
        self._postings.extend(_posting(first + rows, _TEXTS[kinds]))
        return columns[::5]

    def _add_answers(self, row: int, answers: Mapping[str, Match]) -> tuple[int, str]:
        """Gives a bit for each origin of a tag, and the tags that may have several tokens."""
        origins, long_tags = 0, ""
        for word, match in answers.items():
            self._answers_about(word).append(_posting(row, match))
            if match > 0:
                origins |= 1 << match
                long_tags += "" if word.isalpha() and word.isascii() else f" {word}"
        return origins, long_tags

    def _answers_about(self, word: str) -> "array[int]":
        if word not in self._answers:
            self._answers[word] = array("q")
            self._spellings[word_key(word)].add(word)
        return self._answers[word]


def _posting(row: Numbers, match: Numbers) -> Numbers:
    return row << 8 | match & 0xFF


def _unpack(postings: "np.ndarray | array[int]") -> tuple[np.ndarray, np.ndarray]:
    numbers = np.array(postings, np.int64)
    return numbers >> 8, numbers.astype(np.int8)
