"""What CMRM and JEC share: the labelled photos as a matrix, and a model of them that follows every label."""

import threading
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np
from PIL import Image
from scipy.sparse import csc_array

from annotation.labels import LabelSet
from annotation.methods.base import Evidence, Suggestion
from annotation.methods.measured import MeasuredTagger, require_photos
from annotation.methods.verdicts import EVIDENCE_SHOWN, Verdict, choose
from indexing.arrays import largest
from indexing.stores.base import Store

LEAST_PHOTOS = 5
# Whatever is fitted is fitted to this many photos, so that refitting takes the same time in any library.
SAMPLE = 400
# The models of this many askers are kept.
_KEPT = 4


class Corpus:
    """`has` is (photos, words). The photos' content alone decides their order, which is as good as random.

    So the first of them are a sample that few new photos change, whatever order they arrive in.
    """

    def __init__(self, features: Mapping[int, bytes], labels: Sequence[LabelSet]) -> None:
        photos = sorted(features, key=lambda photo: (zlib.crc32(features[photo]), photo))
        self.photos, self.features = np.array(photos), tuple(features[photo] for photo in photos)
        answers = {photo: each.answers[photo] for each in labels for photo in features.keys() & each.answers.keys()}
        self.keywords = tuple(tuple(word for word, present in answers[photo].items() if present) for photo in photos)
        self.words = sorted(set(chain(*self.keywords)))
        self.columns = {word: column for column, word in enumerate(self.words)}
        rows = np.repeat(np.arange(len(photos)), list(map(len, self.keywords)))
        self.has = csc_array((np.ones(len(rows)), (rows, [self.columns[word] for word in chain(*self.keywords)])))

    def evidence(self, column: int, weights: np.ndarray) -> list[Evidence]:
        """The weightiest photos that have a word."""
        rows = self.has.indices[self.has.indptr[column] : self.has.indptr[column + 1]]
        best = rows[largest(weights[rows], EVIDENCE_SHOWN)]
        return [Evidence(int(self.photos[row]), float(weights[row])) for row in best if weights[row] > 0]


class Model(ABC):
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @abstractmethod
    def judge(self, features: bytes, teaching: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each photo's share in the answer, and each word's merit. Photos that are not `teaching` must not count."""

    def masks(self, features: bytes, words: Sequence[str]) -> Mapping[str, np.ndarray]:
        """Where the words are on the photo, for a model that can tell."""
        return {}


class CorpusTagger(MeasuredTagger):
    """Implements `Tagger`."""

    def __init__(self, store: Store, features: str, model: type[Model]) -> None:
        super().__init__(store, features)
        self._fit, self._fitting = model, threading.Lock()
        self._models: dict[tuple[LabelSet, ...], tuple[list[int], Model]] = {}

    def suggest(
        self,
        photo: Image.Image | int,
        labels: Sequence[LabelSet],
        *,
        top: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> list[Suggestion]:
        examples, itself = self.examples(labels), None if isinstance(photo, Image.Image) else photo
        require_photos(len(examples) - (itself in examples), LEAST_PHOTOS)
        model, features = self._model(examples, labels), self.index.of(photo)
        corpus = model.corpus
        weights, merits = model.judge(features, corpus.photos != itself)
        shares = weights @ corpus.has
        masks = model.masks(features, [corpus.words[column] for column in largest(merits, 5) if shares[column] > 0])

        def explain(column: int) -> tuple[list[Evidence], np.ndarray | None]:
            return corpus.evidence(column, weights), masks.get(corpus.words[column])

        verdicts = {
            corpus.words[column]: Verdict(merits[column], round(float(shares[column]), 6), partial(explain, column))
            for column in np.flatnonzero((merits > 0) & (shares > 0)).tolist()
        }
        return choose(verdicts, top, vocabulary)

    def _model(self, examples: Mapping[int, bytes], labels: Sequence[LabelSet]) -> Model:
        state = [len(examples), *(each.version for each in labels)]
        with self._fitting:
            known = self._models.pop(tuple(labels), None)
            model = known[1] if known and known[0] == state else self._fit(Corpus(examples, labels))
            self._models = dict([*self._models.items(), (tuple(labels), (state, model))][-_KEPT:])
            return model
