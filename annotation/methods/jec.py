"""Joint equal contribution and its lasso (Makadia, Pavlovic and Kumar, 2008): keywords from the nearest photos."""

from functools import lru_cache, partial
from itertools import pairwise

import cv2
import numpy as np

from annotation.methods.corpus import SAMPLE, Corpus, CorpusTagger, Model
from indexing.arrays import largest, unit
from indexing.features.scene import LENGTHS

NEIGHBOURS, SHORTLIST = 5, 30
# Some photos are near to everything. Each is charged this share of its closeness to its three nearest in the sample.
_CROWDING = 0.6
# A neighbour's say in a score falls by a factor of e over this distance.
_FALLOFF = 0.02
# For the lasso, two photos are alike if the cosine of their keywords exceeds this. It needs so many such pairs.
_ALIKE, _LEAST_PAIRS, _PENALTY = 0.6, 20, 0.02


def _matrix(features: tuple[bytes, ...]) -> np.ndarray:
    return np.frombuffer(b"".join(features), np.uint8).reshape(len(features), -1)


def distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(some, others, features): the L1 distance within each feature."""
    found = np.empty((len(some), len(others), len(LENGTHS)), np.float32)
    for feature, (start, end) in enumerate(pairwise(np.cumsum([0, *LENGTHS.values()]))):
        for row in range(len(some)):
            # From Python, OpenCV gives only the K nearest. Of one row, that is all of them.
            one, many = some[row : row + 1, start:end], others[:, start:end]
            found[row, :, feature] = cv2.batchDistance(many, one, cv2.CV_32S, normType=cv2.NORM_L1, K=1)[0][:, 0]
    return found


def lasso(pairs: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """Weights, none negative and some zero, under which the (pairs, features) distances tell alike from unalike."""
    from scipy.optimize import nnls  # Slow to import.

    say = np.where(alike, 1 / alike.sum(), 1 / (~alike).sum())
    centred = pairs - say @ pairs / 2
    root = np.linalg.cholesky(centred.T @ (centred * say[:, None]) + 1e-6 * np.eye(pairs.shape[1]))
    pull = centred.T @ np.where(alike, -say, say)
    return nnls(root.T, np.linalg.solve(root, pull - _PENALTY * np.abs(pull).max()))[0]


@lru_cache(maxsize=8)
def _scales(sample: tuple[bytes, ...], keywords: tuple[tuple[str, ...], ...]) -> np.ndarray:
    """Each feature's weight ÷ the range of its distances. Without `keywords`, the weights are equal."""
    pairs, upper = distances(*[_matrix(sample)] * 2), np.triu_indices(len(sample), 1)
    ranges, weights = pairs.max((0, 1)).clip(1), np.ones(len(LENGTHS))
    if keywords:
        words = sorted(set().union(*keywords))
        vectors = unit(np.array([[word in each for word in words] for each in keywords], np.float32))
        cosines = (vectors @ vectors.T)[upper]
        clear = (alike := cosines > _ALIKE) | (cosines == 0)
        if min(alike.sum(), (cosines == 0).sum()) >= _LEAST_PAIRS:
            learned = lasso(pairs[upper][clear] / ranges, alike[clear])
            weights = learned if learned.any() else weights
    return weights / weights.sum() / ranges


class Equal(Model):
    learns = False

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._features = [each.features.values.rows.reshape(len(each.features), -1) for each in corpus.sets]
        self._sample, self._rows = _matrix(corpus.sample), corpus.has.tocsr()
        columns = self._rows[:SAMPLE].tolil().rows if self.learns else ()
        self._scales = _scales(corpus.sample, tuple(tuple(corpus.words[each] for each in row) for row in columns))

    def judge(self, features: bytes, teaching: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        near, far = self._nearest(features, teaching)
        weights = np.zeros(len(teaching))
        weights[near] = np.exp((far[0] - far) / _FALLOFF)
        weights /= weights.sum()

        # The greedy transfer: the nearest photo's keywords by frequency, then those of the next few by how often
        # they occur among them and with the first's. Any other follows by its score.
        has, (first, *next_few) = self.corpus.has, self._rows[near[:NEIGHBOURS]].toarray()
        together = ((has @ first) * teaching) @ has + 1
        merits = np.where(first, together.max() * NEIGHBOURS + teaching @ has, together * np.sum(next_few, 0))
        return weights, merits + weights @ has / 2

    def _nearest(self, features: bytes, teaching: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows and their distances, nearest first."""
        apart = np.vstack([distances(_matrix((features,)), each)[0] for each in self._features])
        far = np.where(teaching, apart[self.corpus.order] @ self._scales, np.inf)
        near, sample = largest(-far, min(SHORTLIST, teaching.sum())), np.flatnonzero(teaching[:SAMPLE])
        among = distances(_matrix(self.corpus.features(near)), self._sample)[:, sample] @ self._scales
        among[near[:, None] == sample] = np.inf
        far = far[near] - _CROWDING * np.sort(among)[:, :3].mean(1)
        order = np.argsort(far, kind="stable")
        return near[order], far[order]


class Lasso(Equal):
    learns = True


jec = partial(CorpusTagger, features="scene", model=Equal)
jec_lasso = partial(CorpusTagger, features="scene", model=Lasso)
