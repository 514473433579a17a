"""Guessing which pieces of a photo earned it each of its keywords.

A ridge regression tells the photos that have a word from the rest by their mean piece. It is linear, so it scores
single pieces too (as in Zhou et al. 2016), and a photo's words then share its pieces out by those scores.
"""

from collections.abc import Sequence

import numpy as np

from annotation.places.lessons import Lessons
from indexing.arrays import unit

_RIDGE, _SHARPNESS, _ROUNDS = 0.7, 14, 2
# What a piece must score to be more a word's than nobody's.
_NOBODY = 0.15
_FAINTEST = 0.2
# Given so many examples, a word is dropped unless the look of a photo ranks them above the rest this often.
_TESTABLE, _VISIBLE = 6, 0.68


def guesses(lessons: Lessons, words: Sequence[str]) -> dict[str, np.ndarray]:
    """Each piece's share that shows each word. Words that nothing in the photos goes with are left out."""
    every = sorted({word for said in lessons.keywords for word in said})
    has = np.array([[word in said for word in every] for said in map(set, lessons.keywords)])
    members = np.eye(len(has), dtype=np.float32)[lessons.owners].T
    members /= members.sum(1, keepdims=True)
    means = members @ lessons.vectors
    centre = means.mean(0)
    means = unit(means - centre)
    inverse = np.linalg.inv(means @ means.T + _RIDGE * np.eye(len(means)))
    targets = has - has.mean(0)
    weights = inverse @ targets
    scores = (lessons.vectors - centre) @ (means.T @ weights).astype(np.float32)

    # The last column is nobody's.
    shares = np.exp(_SHARPNESS * np.c_[scores, np.full(len(scores), _NOBODY)])
    shares[:, :-1] *= has[lessons.owners]
    for _ in range(_ROUNDS):  # Every keyword is somewhere, so one that got little is given more.
        shares /= shares.sum(1, keepdims=True)
        shares[:, :-1] /= (members @ shares[:, :-1] + 0.05)[lessons.owners]
    shares /= shares.sum(1, keepdims=True)
    # Words that always come together have split their pieces, and each should have them in full.
    peaks = np.maximum.reduceat(shares, np.flatnonzero(np.diff(lessons.owners, prepend=-1)))
    shares /= peaks.clip(_FAINTEST)[lessons.owners]

    left_out = targets - weights / inverse.diagonal()[:, None]
    columns = {word: every.index(word) for word in words if word in every}
    return {word: shares[:, at] for word, at in columns.items() if _visible(left_out[:, at], has[:, at])}


def _visible(predictions: np.ndarray, has: np.ndarray) -> bool:
    if has.all():
        return False
    return bool(has.sum() < _TESTABLE or (predictions[has, None] > predictions[~has]).mean() >= _VISIBLE)
