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
    """`synonyms` and `kinds` are tags. `starters` are starter words of either sort, which can only be guessed."""

    synonyms: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    starters: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tags or self.starters)

    @property
    def tags(self) -> tuple[str, ...]:
        return self.synonyms + self.kinds

    def note(self, relative: str, word: str) -> str:
        return f"{relative} is {'another word for' if relative in self.synonyms else 'a kind of'} {word}"


NO_KIN = Kin()


def kin_of(word: str, taxonomy: Taxonomy, shelves: Collection[Shelf], hidden: Collection[str]) -> Kin:
    tags = set[str]()

    def in_use(keys: frozenset[str]) -> set[str]:
        tags.update(*(shelf.words(keys) for shelf in shelves))
        return tags | {starters()[key] for key in keys & starters().keys()}

    found, senses = taxonomy.narrower(word, in_use), taxonomy.senses(word)
    synonyms = tuple(each for each in found if each in tags and taxonomy.sense(each) in senses)
    kinds = tuple(each for each in found if each in tags and each not in synonyms)
    return Kin(synonyms, kinds, tuple(each for each in found if word_key(each) in starters() and each not in hidden))


@cache
def starters() -> dict[str, str]:
    """By their keys."""
    return {word_key(word): word for word in reversed(starter_words())}
