"""Tagging from plain Python: no site, no database, no servers."""

from collections.abc import Iterable, Sequence

from annotation.labels import LabelSet
from annotation.lexicon.words import clean_word
from annotation.methods import DEFAULT_METHOD, open_tagger
from annotation.methods.base import Suggestion
from indexing.photo_index import PhotoIndex
from indexing.photos.decode import Source, decode
from indexing.stores import open_store


class Annotator:
    """Tags photos, and learns from the examples it is given. Everything stays in memory."""

    def __init__(self, method: str = DEFAULT_METHOD) -> None:
        store = open_store("sqlite://")
        self._tagger, self._features = open_tagger(method, store), PhotoIndex(store)
        self._labels = LabelSet()

    def learn(self, photo: Source, present: Iterable[str] = (), absent: Iterable[str] = ()) -> int:
        """Learn which words a photo has and has not. Returns the id that names it as evidence."""
        answers = dict.fromkeys(_clean(absent), False) | dict.fromkeys(_clean(present), True)
        photo_id = self._labels.version + 1
        images = {photo_id: decode(photo).image}
        self._tagger.add(images)
        self._features.add(images)  # With these, `auto` knows an edited copy of the example.
        self._labels.set(photo_id, answers)
        return photo_id

    def tag(self, photo: Source, top: int | None = None, vocabulary: Sequence[str] | None = None) -> list[Suggestion]:
        """The confident tags, or the `top` best, from `vocabulary` if that is given."""
        words = _clean(vocabulary) if vocabulary else None
        decoded = decode(photo)
        found = self._tagger.suggest(decoded.image, [self._labels], top=top, vocabulary=words)
        return [each.in_pixels(decoded.width, decoded.height) for each in found]


def _clean(words: Iterable[str]) -> list[str]:
    return [clean_word(word) for word in ([words] if isinstance(words, str) else words)]
