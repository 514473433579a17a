"""Tagging and searching from plain Python: no site, no database, no servers."""

from collections.abc import Iterable, Sequence

from annotation.labels import LabelSet
from annotation.lexicon.words import clean_word
from annotation.methods import DEFAULT_METHOD, open_tagger
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.base import Suggestion
from annotation.search.guesses import Guesser
from annotation.search.ranking import Hit
from annotation.search.searcher import Searcher
from annotation.search.shelf import Entry, Match, Shelf
from indexing.errors import AnnorError
from indexing.photo_index import PhotoIndex
from indexing.photos.decode import Source, decode
from indexing.stores import open_store


class Annotator:
    """Tags photos, and learns from the examples it is given. Everything stays in memory."""

    def __init__(self, method: str = DEFAULT_METHOD) -> None:
        store = open_store("sqlite://")
        self._tagger, self._features = open_tagger(method, store), PhotoIndex(store)
        self._labels = LabelSet()
        self._shelf = Shelf(self._tagger.embeddings) if isinstance(self._tagger, AutoTagger) else None

    def learn(self, photo: Source, present: Iterable[str] = (), absent: Iterable[str] = ()) -> int:
        """Learn which words a photo has and has not. Returns the id that names it as evidence and as a hit."""
        answers = dict.fromkeys(_clean(absent), False) | dict.fromkeys(_clean(present), True)
        photo_id = self._labels.version + 1
        images = {photo_id: decode(photo).image}
        self._tagger.add(images)
        self._labels.set(photo_id, answers)
        if self._shelf is not None:
            self._features.add(images)  # With these, `auto` knows an edited copy of the example.
            said = {word: Match.CORRECTION if present else Match.REJECTED for word, present in answers.items()}
            self._shelf.add([Entry(photo_id, answers=said)])
        return photo_id

    def search(self, query: str = "", like: Source | None = None, top: int = 20) -> list[Hit]:
        """Among the photos given to `learn`, with or without words."""
        if self._shelf is None or not isinstance(self._tagger, AutoTagger):
            raise AnnorError("Only the method `auto` can search.")
        vector = None if like is None else self._tagger.embeddings.of_image(decode(like).image)
        searcher = Searcher([self._shelf], Guesser(self._tagger, [self._labels], [self._shelf]))
        return searcher.rank(query, vector).page(top, rounds=None)[0]

    def tag(self, photo: Source, top: int | None = None, vocabulary: Sequence[str] | None = None) -> list[Suggestion]:
        """The confident tags, or the `top` best, from `vocabulary` if that is given."""
        words = _clean(vocabulary) if vocabulary else None
        decoded = decode(photo)
        found = self._tagger.suggest(decoded.image, [self._labels], top=top, vocabulary=words)
        return [each.in_pixels(decoded.width, decoded.height) for each in found]


def _clean(words: Iterable[str]) -> list[str]:
    return [clean_word(word) for word in ([words] if isinstance(words, str) else words)]
