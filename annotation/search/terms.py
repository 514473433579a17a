"""What a query means in a library's own words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice, product
from typing import Literal

from annotation.lexicon.starter import starter_words
from annotation.search.syntax import Piece, Query, QueryError, parse, plain, spatial
from annotation.search.text import FILLERS, tokens, word_key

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
    """A photo matches by having one of the `tags`, by all of the `tokens` in its texts, or by a `guess`."""

    text: str
    tags: frozenset[str] = frozenset()
    tokens: frozenset[str] = frozenset()
    guess: Kind | None = None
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

    def interpret(self, text: str) -> Meaning:
        # A tag may hold anything, even quotes or the word "or".
        whole = Piece(plain(text))
        query = Query([[whole]]) if whole.text in self.spellings(whole.text) else parse(text)
        readings = (sum(each, ()) for pieces in query.alternatives for each in product(*map(self._readings, pieces)))
        excluded = [self._word(piece.text, piece.quoted) or _description(piece.text) for piece in query.excluded]
        meaning = Meaning(list(islice(readings, MOST_TERMS + 1)) or [()], excluded)
        if max(len(meaning.terms), len(meaning.readings)) > MOST_TERMS:
            raise QueryError("That search has too many parts. Try it with fewer tags, commas or ORs.")
        return meaning

    def _readings(self, piece: Piece) -> list[tuple[Term, ...]]:
        """Free text is read both ways: word by word, and as one description."""
        if word := self._word(piece.text, piece.quoted):
            return [(word,)]
        if not piece.quoted and (arranged := self._arranged(piece.text)):
            return [arranged]
        words = () if piece.quoted else tuple(self._split(piece.text.split()))
        if len(words) > 1 and all(each.tags for each in words) and FILLERS.isdisjoint(piece.text.split()):
            return [words]
        by_word = [words] if any(each.guess or each.tags for each in words) and len(words) <= MOST_WORDS else []
        return [*by_word, (_description(piece.text),)]

    def _arranged(self, text: str) -> tuple[Term, ...]:
        """Two different tags that are in use, and how they must lie."""
        for before, kinds, after in spatial(text):
            first, second = self._word(before), self._word(after)
            if first and second and first.tags and second.tags and first.tags.isdisjoint(second.tags):
                return first, second, Term(text, guess="description", relation=Relation(first.tags, kinds, second.tags))
        return ()

    def _split(self, parts: list[str]) -> Iterator[Term]:
        """The longest known words first. Any other must be in the photo's texts."""
        while parts:
            lengths = range(min(len(parts), LONGEST_WORD), 0, -1)
            known = ((length, self._word(" ".join(parts[:length]))) for length in lengths)
            length, word = next((each for each in known if each[1]), (1, None))
            if word or _tokens(parts[0]):
                yield word or Term(parts[0], tokens=_tokens(parts[0]))
            parts = parts[length:]

    def _word(self, typed: str, exact: bool = False) -> Term | None:
        key = word_key(typed)
        alike = (means for alias, means in self.aliases.items() if not exact and word_key(alias) == key)
        word = self.aliases.get(typed) or next(alike, typed)
        tags = self.spellings(word) & {word} if exact else self.spellings(word)
        starter = _starters().get(word_key(word))
        if not tags and (starter is None or (exact and starter != word)):
            return Term(word, tokens=_tokens(typed)) if word in self.hidden else None
        word = word if word in tags else min(tags, default=starter or word)
        return Term(word, frozenset(tags), _tokens(typed), None if word in self.hidden else "suggestion")


def _description(text: str) -> Term:
    # A file's name or a catalogue number describes nothing.
    describes = not any(map(str.isdigit, text)) or any(word_key(part) in _starters() for part in text.split())
    return Term(text, tokens=_tokens(text), guess="description" if describes else None)


def _tokens(text: str) -> frozenset[str]:
    return frozenset(tokens(text)) - FILLERS


@cache
def _starters() -> dict[str, str]:
    return {word_key(word): word for word in reversed(starter_words())}
