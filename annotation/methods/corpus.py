"""What CMRM and JEC share: the labelled photos as a matrix, and a model of them that follows every label."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from PIL import Image
from scipy.sparse import csc_array, csr_array, vstack

from annotation.labels import LabelSet
from annotation.methods.base import Evidence, Suggestion
from annotation.methods.measured import Examples, MeasuredTagger
from annotation.methods.verdicts import EVIDENCE_SHOWN, Verdict, choose
from indexing.arrays import largest
from indexing.errors import AnnorError
from indexing.stores.base import Store

LEAST_PHOTOS = 5
# Whatever is fitted is fitted to this many photos, so that refitting takes the same time in any library.
SAMPLE = 400
# Among few photos the nearest has all the say, however unlike it is. With this many photos a word, scores are halved.
_DOUBT = 1.5
# The models of this many askers are kept.
_KEPT = 4


class Corpus:
    """`has` is (photos, words). The photos' content alone decides their order, which is as good as random.

    So the first of them are a `sample` that few new photos change, whatever order they arrive in.
    """

    def __init__(self, sets: Sequence[Examples]) -> None:
        self.sets, self._starts = sets, np.cumsum([0, *(len(each.features) for each in sets)])
        photos = np.concatenate([each.photos.rows for each in sets])
        checksums = np.concatenate([each.checksums.rows for each in sets])
        current = np.flatnonzero(np.concatenate([each.current.rows for each in sets]))
        # Where each photo is among the rows of all the sets, laid end to end.
        self.order = current[np.lexsort((photos[current], checksums[current]))]
        self.photos = photos[self.order]
        self.sample = self.features(np.arange(len(self.photos))[:SAMPLE])

        ever = sorted({word for each in sets for word in each.words})
        numbers = {word: number for number, word in enumerate(ever)}
        columns = (np.array([numbers[word] for word in each.words])[each.keywords.values.rows] for each in sets)
        has = self.gather(
            csr_array((np.ones(len(found)), found, each.keywords.ends.rows), (len(each.keywords), len(ever)))
            for each, found in zip(sets, columns, strict=True)
        )
        used = np.flatnonzero(np.diff(has.indptr))
        self.has, self.words = has[:, used], [ever[number] for number in used]
        self.columns = {word: column for column, word in enumerate(self.words)}

    def features(self, rows: np.ndarray) -> tuple[bytes, ...]:
        places = self.order[rows]
        owners = self._starts.searchsorted(places, "right") - 1
        pairs = zip(owners, places - self._starts[owners], strict=True)
        return tuple(self.sets[owner].features[row].tobytes() for owner, row in pairs)

    def gather(self, matrices: Iterable[csr_array]) -> csc_array:
        """From a matrix for each set, with a row for each of its rows, to one with a row for each photo."""
        return vstack(list(matrices), "csr")[self.order].tocsc()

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

    def masks(self, features: bytes, teaching: np.ndarray, columns: list[int]) -> Mapping[int, np.ndarray]:
        """Where these words are on the photo, for a model that can tell."""
        return {}


class CorpusTagger(MeasuredTagger):
    """Implements `Tagger`."""

    def __init__(self, store: Store, features: str, model: type[Model]) -> None:
        super().__init__(store, features)
        self._fit = model
        self._models: dict[tuple[Examples, ...], tuple[list[tuple[int, int]], Model]] = {}

    def suggest(
        self,
        photo: Image.Image | int,
        labels: Sequence[LabelSet],
        *,
        top: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> list[Suggestion]:
        itself = None if isinstance(photo, Image.Image) else photo
        model, features = self._model(labels, itself), self.index.of(photo)
        corpus, teaching = model.corpus, model.corpus.photos != itself
        weights, merits = model.judge(features, teaching)
        shares = weights @ corpus.has * len(weights) / (len(weights) + _DOUBT * len(corpus.words))
        masks = model.masks(features, teaching, [int(column) for column in largest(merits, 5) if shares[column] > 0])

        def explain(column: int) -> tuple[list[Evidence], np.ndarray | None]:
            return corpus.evidence(column, weights), masks.get(column)

        verdicts = {
            corpus.words[column]: Verdict(merits[column], round(float(shares[column]), 6), partial(explain, column))
            for column in np.flatnonzero((merits > 0) & (shares > 0)).tolist()
        }
        return choose(verdicts, top, vocabulary)

    def _model(self, labels: Sequence[LabelSet], itself: int | None) -> Model:
        with self.examples(labels) as sets:
            if (count := sum(len(each.rows) - (itself in each.rows) for each in sets)) < LEAST_PHOTOS:
                raise AnnorError(
                    f"This method needs at least {LEAST_PHOTOS} labelled photos to learn from, and has {count}."
                )
            known, state = self._models.pop(sets, None), [each.state for each in sets]
            model = known[1] if known and known[0] == state else self._fit(Corpus(sets))
            self._models = dict([*self._models.items(), (sets, (state, model))][-_KEPT:])
            return model
