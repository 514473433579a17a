"""What a query means in a library's own words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, product
from typing import Literal

from annotation.lexicon.words import word_key
from annotation.search.kin import NO_KIN, Kin, starters
from annotation.search.syntax import Piece, Query, QueryError, parse, plain, spatial
from annotation.search.text import FILLERS, tokens

# Free text of more than `MOST_WORDS` is read only as a description.
LONGEST_WORD, MOST_WORDS, MOST_TERMS = 5, 6, 32

Kind = Literal["suggestion", "description", "likeness"]


@dataclass(frozen=True)
class Relation:
    """A region with one of the `first` tags lies in one of these `kinds` of way to one with one of the `second`."""

    first: frozenset[str]
    kinds: frozenset[str]
    second: frozenset[str]


@dataclass(frozen=True)
class Term:
    """A photo matches by having one of the `tags` or `kin`, by all the `tokens` in its texts, or by a `guess`."""

    text: str
    tags: frozenset[str] = frozenset()
    tokens: frozenset[str] = frozenset()
    guess: Kind | None = None
    kin: Kin = NO_KIN
    relation: Relation | None = None


@dataclass(frozen=True)
class Meaning:
    """A photo must match every term of one of the `readings`, and none that is `excluded`."""

    readings: list[tuple[Term, ...]]
    excluded: list[Term]

    @property
    def word(self) -> str | None:
        """The one word that is searched for, exclusions aside."""
        terms = [term for reading in self.readings for term in reading]
        return terms[0].text if len(terms) == 1 and terms[0].guess == "suggestion" else None

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys([*(term for reading in self.readings for term in reading), *self.excluded]))

    def without_guesses(self) -> "Meaning":
        literal = partial(replace, guess=None)
        return Meaning([tuple(map(literal, each)) for each in self.readings], list(map(literal, self.excluded)))


@dataclass(frozen=True)
class Lexicon:
    """`spellings` gives the tags in use that a text could be. A `hidden` word is never guessed."""

    spellings: Callable[[str], set[str]]
    aliases: Mapping[str, str] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    kin: Callable[[str], Kin] = lambda word: NO_KIN

    def interpret(self, text: str) -> Meaning:
        # A tag may hold anything, even quotes or the word "or".
        whole = Piece(plain(text))
        is_tag = whole.text in self.spellings(whole.text)
        query = Query([[whole]]) if is_tag else parse(text, lambda parts: self._first_word(parts)[0])
        readings = (sum(each, ()) for pieces in query.alternatives for each in product(*map(self._readings, pieces)))
        excluded = [term for piece in query.excluded for term in self._whole(piece) or [_description(piece.text)]]
        meaning = Meaning(list(islice(readings, MOST_TERMS + 1)) or [()], excluded)
        if max(len(meaning.terms), len(meaning.readings)) > MOST_TERMS:
            raise QueryError("That search has too many parts. Try it with fewer tags, commas or ORs.")
        return meaning

    def _readings(self, piece: Piece) -> list[tuple[Term, ...]]:
        """Free text is read both ways: word by word, and as one description."""
        if terms := self._whole(piece):
            return [(term,) for term in terms]
        if not piece.quoted and (arranged := self._arranged(piece.text)):
            return [arranged]
        words = () if piece.quoted else tuple(self._split(piece.text.split()))
        if len(words) == 1 and (words[0].tags or words[0].guess):  # "A cat" is "cat", and its noes hold.
            return [words]
        if len(words) > 1 and all(each.tags for each in words) and FILLERS.isdisjoint(piece.text.split()):
            return [words]
        by_word = [words] if any(each.guess or each.tags for each in words) and len(words) <= MOST_WORDS else []
        return [*by_word, (_description(piece.text),)]

    def _whole(self, piece: Piece) -> list[Term]:
        """The piece as one word. One that is known only by its kinds may have others, so it is a description too."""
        if not (word := self._word(piece.text, piece.quoted)):
            return []
        known = word.tags or word.kin.synonyms or not word.guess or word_key(word.text) in starters()
        return [word] if known else [word, _description(piece.text)]

    def _arranged(self, text: str) -> tuple[Term, ...]:
        """Two different things that some photos are tagged with, and how they must lie."""
        for before, kinds, after in spatial(text):
            if (first := self._word(before)) and (second := self._word(after)):
                some, others = (each.tags.union(each.kin.tags) for each in (first, second))
                if some and others and some.isdisjoint(others):
                    return first, second, Term(text, guess="description", relation=Relation(some, kinds, others))
        return ()

    def _split(self, parts: list[str]) -> Iterator[Term]:
        """The longest known words first. Any other must be in the photo's texts."""
        while parts:
            length, word = self._first_word(parts)
            if word or _tokens(parts[0]):
                yield word or Term(parts[0], tokens=_tokens(parts[0]))
            parts = parts[length:]

    def _first_word(self, parts: list[str]) -> tuple[int, Term | None]:
        """The longest known word that the parts begin with, and how many of them it takes."""
        lengths = range(min(len(parts), LONGEST_WORD), 0, -1)
        known = ((length, self._word(" ".join(parts[:length]))) for length in lengths)
        return next((each for each in known if each[1]), (1, None))

    def _word(self, typed: str, exact: bool = False) -> Term | None:
        key = word_key(typed)
        alike = (means for alias, means in self.aliases.items() if not exact and word_key(alias) == key)
        word = self.aliases.get(typed) or (typed if typed in self.spellings(typed) else next(alike, typed))
        # A member's private photos may keep a spelling that is an alias elsewhere, and a starter word may be renamed.
        names = [word, *(alias for alias, means in self.aliases.items() if means == word)]
        tags = {name for name in names if name in self.spellings(name)} | (set() if exact else self.spellings(word))
        starter, hidden = next(filter(None, map(starters().get, map(word_key, names))), None), word in self.hidden
        if known := bool(tags) or (starter is not None and not (exact and starter not in names)):
            word = typed if typed in tags else word if word in tags else min(tags, default=starter or word)
        kin = NO_KIN if exact or word in FILLERS else self.kin(word)
        if not (known or kin or hidden):
            return None
        return Term(word, frozenset(tags), _tokens(typed), None if hidden or word in self.hidden else "suggestion", kin)


def _description(text: str) -> Term:
    # A file's name or a catalogue number describes nothing.
    describes = not any(map(str.isdigit, text)) or any(word_key(part) in starters() for part in text.split())
    return Term(text, tokens=_tokens(text), guess="description" if describes else None)


def _tokens(text: str) -> frozenset[str]:
    return frozenset(tokens(text)) - FILLERS
