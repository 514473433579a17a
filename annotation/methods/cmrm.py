"""The cross-media relevance model (Jeon, Lavrenko and Manmatha, 2003), over blobs of hexagonal regions."""

from collections.abc import Sequence
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csc_array, csr_array

from annotation.methods.corpus import Corpus, CorpusTagger, Model
from annotation.methods.measured import Examples
from indexing.arrays import Ragged
from indexing.features.hexagon_regions import features_of, map_of
from indexing.kmeans import closeness, fit_centres

BLOBS = 500
# A small corpus has fewer blobs, so that each has about this many regions.
_REGIONS_A_BLOB = 8
# How much of a photo's words and blobs are put down to the corpus as a whole.
ALPHA, BETA = 0.1, 0.5
# Regions of one photo are far from independent. Together they count as this many observations.
_OBSERVATIONS = 7
# The weight of each standardised feature: shape, place, spread, then RGB and Lab's means, deviations and skewness.
_WEIGHTS = np.repeat(np.array([0.1, 0.15, 0.3, 0.1, 1, 2, 0.7, 0.1], "f4"), [5, 1, 1, 2, 3, 3, 6, 6])


class Blobs:
    """k-means on the regions of some photos."""

    def __init__(self, sample: Sequence[bytes]) -> None:
        regions = np.vstack([features_of(each) for each in sample], dtype=np.float32)
        self._mean, self._scale = regions.mean(0), _WEIGHTS / np.maximum(regions.std(0), 1e-3)
        self.count = min(BLOBS, len(regions) // _REGIONS_A_BLOB + 1)
        self._centres = fit_centres((regions - self._mean) * self._scale, self.count, np.random.default_rng(0))
        self._known: WeakKeyDictionary[Examples, tuple[Ragged, Ragged]] = WeakKeyDictionary()

    def of(self, features: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The blob of each of a photo's regions, and its share of the photo, by the square root of its area."""
        regions = features_of(features).astype(np.float32)
        sizes = np.sqrt(regions[:, 0])
        return closeness((regions - self._mean) * self._scale, self._centres).argmax(1), sizes / sizes.sum()

    def shares(self, examples: Examples) -> csr_array:
        """(rows, blobs): the share of each that is each blob. A blob may have several entries in a row."""
        blobs, says = self._known.setdefault(examples, (Ragged(np.int32), Ragged(np.float32)))
        new = [self.of(examples.features[row].tobytes()) for row in range(len(blobs), len(examples.features))]
        blobs.extend([each for each, _ in new])
        says.extend([each for _, each in new])
        return csr_array((says.values.rows, blobs.values.rows, blobs.ends.rows), (len(blobs), self.count))


_blobs = lru_cache(maxsize=8)(Blobs)


class Relevance(Model):
    """P(w, b₁…bₘ) = Σ P(J) · P(w|J) · Π P(bᵢ|J), over the labelled photos J."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._blobs = _blobs(corpus.sample)
        self._shares = corpus.gather(map(self._blobs.shares, corpus.sets))
        self._shares.sum_duplicates()
        self._lengths = corpus.has.sum(1)

    def judge(self, features: bytes, teaching: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights, counts = self._posterior(*self._blobs.of(features), teaching), teaching @ self.corpus.has
        return weights, (1 - ALPHA) * (weights / self._lengths) @ self.corpus.has + ALPHA * counts / counts.sum()

    def masks(self, features: bytes, teaching: np.ndarray, columns: list[int]) -> dict[int, np.ndarray]:
        """Each region goes to the one of the words that its blob is most tied to, if it is tied to any."""
        ties = self._ties(self._blobs.of(features)[0], teaching, self.corpus.has[:, columns])
        labelled = np.column_stack([ties, np.ones(len(ties))]).argmax(1)[map_of(features)]
        return {column: mask for number, column in enumerate(columns) if (mask := labelled == number).any()}

    def _posterior(self, blobs: np.ndarray, shares: np.ndarray, teaching: np.ndarray) -> np.ndarray:
        """P(J|b₁…bₘ). Each P(b|J) is divided by what it is for a photo without b, which leaves a sparse sum."""
        ratios = self._shares[:, blobs]
        overall = (teaching @ ratios + 1e-3) / teaching.sum()
        ratios.data = np.log1p((1 - BETA) / BETA * ratios.data / np.repeat(overall, np.diff(ratios.indptr)))
        likelihood = np.exp(_OBSERVATIONS * (ratios @ shares)) * teaching
        return likelihood / likelihood.sum()

    def _ties(self, blobs: np.ndarray, teaching: np.ndarray, has: csc_array) -> np.ndarray:
        """(blobs, words): how many times likelier a word is with a blob than without knowing of it."""
        shares = self._shares[:, blobs].T * teaching
        usual = np.maximum(teaching @ has, 1) / teaching.sum()
        return ((shares @ has).toarray() / usual + 0.3) / (shares.sum(1)[:, None] + 0.3)


class Modified(Relevance):
    """Only the photos and words that are tied to the target's blobs count, and a word by how closely it is tied."""

    def judge(self, features: bytes, teaching: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blobs, shares = self._blobs.of(features)
        sharing = teaching & (self._shares[:, blobs].sum(1) > 0)
        weights = self._posterior(blobs, shares, teaching) * sharing
        weights /= weights.sum() or 1
        tied = np.exp(shares @ np.log(self._ties(blobs, teaching, self.corpus.has)))
        return weights, (weights / self._lengths) @ self.corpus.has * tied**2


cmrm = partial(CorpusTagger, features="hexagon_regions", model=Relevance)
cmrm_modified = partial(CorpusTagger, features="hexagon_regions", model=Modified)
