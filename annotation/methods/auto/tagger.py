"""The `auto` method."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.lexicon.starter import starter_words
from annotation.methods.auto import judge
from annotation.methods.auto.choice import choose
from annotation.methods.auto.cues import cues
from annotation.methods.auto.embeddings import Embeddings
from annotation.methods.auto.examples import Examples
from annotation.methods.auto.inheritance import Inheritance
from annotation.methods.auto.neighbourhood import Source, neighbourhood, profile
from annotation.methods.auto.prior import Meanings, Prior
from annotation.methods.auto.reading import Reading
from annotation.methods.auto.sightings import Sighting, likeliest, sightings
from annotation.methods.base import Evidence, Suggestion
from indexing.arrays import sigmoid
from indexing.errors import NotIndexedError
from indexing.networks.siglip import shared_siglip
from indexing.patch_index import PatchIndex
from indexing.stores.base import Store


class AutoTagger:
    """Implements `Tagger`."""

    def __init__(self, store: Store) -> None:
        self.embeddings = Embeddings(store, shared_siglip())
        self._inheritance = Inheritance(store)
        self._patches = PatchIndex(store)
        self.meanings = Meanings(self.embeddings.of_words)
        self.prior = lru_cache(maxsize=8)(lambda words: Prior(self.meanings(words), self.meanings))
        self._latest: tuple[object, Reading | None] = None, None
        self._examples: WeakKeyDictionary[LabelSet, Examples] = WeakKeyDictionary()

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self.embeddings.add(images)

    def remove(self, photos: Collection[int]) -> None:
        self.embeddings.remove(photos)
        self._patches.remove(photos)

    def indexed(self) -> set[int]:
        return self.embeddings.photos()

    def suggest(
        self,
        photo: Image.Image | int,
        labels: Sequence[LabelSet],
        *,
        top: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> list[Suggestion]:
        return self.choices(photo, labels, vocabulary)(top)

    def choices(
        self, photo: Image.Image | int, labels: Sequence[LabelSet], vocabulary: Sequence[str] | None = None
    ) -> Callable[[int | None], list[Suggestion]]:
        """Scores the words once, and gives `suggest`'s answer for any `top`."""
        itself = None if isinstance(photo, Image.Image) else photo
        vector = self.vector(photo)
        own, words, answered = _words(labels, vocabulary)
        prior = self.prior(words)
        scores = sigmoid(prior.logits(vector[None])[0].astype(float))

        seen: Mapping[str, Sighting] = {}
        if reading := self.read(vector, labels, tuple(answered), itself):
            reading = replace(reading, inherited=self._inheritance(photo, vector, reading.near, labels))
            read = reading.scores()
            if any(each.outlined for each in labels):
                # A verified copy's answer is better evidence than any likeness.
                open_words = {word: score for word, score in read.items() if word not in reading.inherited}
                seen = sightings(self._patches, photo, open_words, labels)
            read |= {word: sighting.moved(read[word]) for word, sighting in seen.items()}
            scores[list(answered.values())] = list(read.values())

        def evidence(word: str) -> tuple[Evidence, ...]:
            found = reading.evidence(word) if reading and word in answered else ()
            return seen[word].leading(found) if word in seen else found

        answers = np.full(len(words), np.inf if vocabulary else 0.0)  # A word that was asked for needs none.
        if not vocabulary:
            answers[: len(own)] = [sum(each.present[word] + each.absent(word) for each in labels) for word in own]
        return lambda top: [
            Suggestion(words[index], round(float(scores[index]), 6), evidence(words[index]))
            for index in choose(words, scores, answers, prior, top)
        ]

    def sought(self, photo: int, labels: Sequence[LabelSet]) -> list[str]:
        """The words that the closer look will be for, so that their teachers' patches can be made ready."""
        reading = self.read(self.vector(photo), labels, tuple(_words(labels, None)[2]), photo)
        return likeliest(reading.scores(), labels) if reading else []

    def read(
        self,
        vector: np.ndarray,
        labels: Sequence[LabelSet],
        words: tuple[str, ...],
        itself: int | None = None,
    ) -> Reading | None:
        """None if there is nothing to learn from."""
        if not words:
            return None
        sources = self.sources(labels)
        # A photo's page asks the same thing several times in a row.
        state = [(each, each.version, each.exhaustive, len(examples.rows)) for each, examples in sources]
        question, (asked, reading) = (vector.tobytes(), words, itself, state), self._latest
        if question != asked:
            self._latest = question, (reading := self._read(vector, sources, words, itself))
        return reading

    def _read(
        self, vector: np.ndarray, sources: Sequence[Source], words: tuple[str, ...], itself: int | None
    ) -> Reading | None:
        overall = profile(sources, words, itself)
        if not overall.photos:
            return None
        near = neighbourhood(vector, sources, words, overall, itself)
        found, weights, refused = cues(vector[None], self.prior(words), near, overall)
        return Reading(words, found[0], judge.directions(overall), near, weights[0], refused[0])

    def sources(self, labels: Sequence[LabelSet]) -> list[Source]:
        """Each set of labels with its photos' vectors, up to date."""
        sources = [(each, self._examples.setdefault(each, Examples(self.embeddings))) for each in labels]
        for each, examples in sources:
            examples.follow(each)
        return sources

    def vector(self, photo: Image.Image | int) -> np.ndarray:
        if isinstance(photo, Image.Image):
            return self.embeddings.of_image(photo)
        if (vector := self.embeddings.of_photos([photo]).get(photo)) is None:
            raise NotIndexedError
        return vector


def _words(
    labels: Sequence[LabelSet], vocabulary: Sequence[str] | None
) -> tuple[list[str], tuple[str, ...], dict[str, int]]:
    """The owner's words; all that are scored, with those first; and the positions of those that have answers."""
    own = sorted({word for each in labels for word in each.present})
    words = tuple(dict.fromkeys(vocabulary or (*own, *starter_words())))
    answered = {word for each in labels for word in (*each.answered, *each.exhaustive)}
    return own, words, {word: index for index, word in enumerate(words) if word in answered}
