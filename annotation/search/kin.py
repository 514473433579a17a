"""The words that a search for one word also finds."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from annotation.lexicon.starter import starter_words
from annotation.lexicon.words import word_key
from annotation.search.shelf import Shelf
from annotation.taxonomy import Taxonomy


@dataclass(frozen=True)
class Kin:
    """`tags` are in use, and `starters` can only be guessed. Those that are not `synonyms` are kinds of the word."""

    tags: tuple[str, ...] = ()
    starters: tuple[str, ...] = ()
    synonyms: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.tags or self.starters)

    def note(self, relative: str, word: str) -> str:
        return f"{relative} is {'another word for' if relative in self.synonyms else 'a kind of'} {word}"


NO_KIN = Kin()


def kin_of(word: str, taxonomy: Taxonomy, shelves: Collection[Shelf], hidden: Collection[str]) -> Kin:
    tags = set[str]()

    def in_use(keys: frozenset[str]) -> set[str]:
        tags.update(*(shelf.words(keys) for shelf in shelves))
        return tags | {starters()[key] for key in (keys & starters().keys()).difference(map(word_key, tags))}

    found, senses = taxonomy.narrower(word, in_use), taxonomy.senses(word)
    return Kin(
        tuple(each for each in found if each in tags),
        tuple(each for each in found if word_key(each) in starters() and each not in hidden),
        frozenset(each for each in found if taxonomy.sense(each) in senses),
    )


@cache
def starters() -> dict[str, str]:
    """By their keys."""
    return {word_key(word): word for word in reversed(starter_words())}
