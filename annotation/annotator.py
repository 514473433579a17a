"""Tagging from plain Python: no site, no database, no servers."""

from collections.abc import Iterable, Sequence

from annotation.labels import LabelSet
from annotation.lexicon.words import clean_word
from annotation.methods import DEFAULT_METHOD, open_tagger
from annotation.methods.base import Suggestion
from indexing.photos.decode import Source, decode
from indexing.stores import open_store


class Annotator:
    """Tags photos, and learns from the examples it is given. Everything stays in memory."""

    def __init__(self, method: str = DEFAULT_METHOD) -> None:
        self._tagger = open_tagger(method, open_store("sqlite://"))
        self._labels = LabelSet()

    def learn(self, photo: Source, present: Iterable[str] = (), absent: Iterable[str] = ()) -> int:
        """Learn which words a photo has and has not. Returns the id that names it as evidence."""
        answers = dict.fromkeys(_clean(absent), False) | dict.fromkeys(_clean(present), True)
        photo_id = self._labels.version + 1
        self._tagger.add({photo_id: decode(photo).image})
        self._labels.set(photo_id, answers)
        return photo_id

    def tag(self, photo: Source, top: int | None = None, vocabulary: Sequence[str] | None = None) -> list[Suggestion]:
        """The confident tags, or the `top` best, from `vocabulary` if that is given."""
        words = _clean(vocabulary) if vocabulary else None
        return self._tagger.suggest(decode(photo).image, [self._labels], top=top, vocabulary=words)


def _clean(words: Iterable[str]) -> list[str]:
    return [clean_word(word) for word in ([words] if isinstance(words, str) else words)]
