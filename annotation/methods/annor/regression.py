"""A Gaussian process over the nearest labelled photos. With no training, a new label counts at once."""

import numpy as np

_SHARPNESS = 2.5
_NOISE = 0.1
# How far an unknown answer is filled in from the photos around it. At 0 it would be a "no". At 1, a set of
# nothing but "yes" would spread every word to every photo.
_TRUST = 0.5
_ROUNDS = 2
# The process's output, and how often a word was right at it, on folds of Corel5K's training split.
_CALIBRATION = (
    (-0.2, 0, 0.07, 0.14, 0.25, 0.45, 0.7, 0.9, 1.5),
    (0, 0.002, 0.022, 0.07, 0.19, 0.51, 0.79, 0.92, 0.99),
)


def regress(offsets: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight of each photo, and the estimate for each word.

    `offsets` (photos, d) run from the query to each photo, and are about 1 long for an unrelated one.
    `answers` (photos, words) holds 1, 0, or NaN for unknown.
    """
    products = (offsets @ offsets.T).astype(float)
    squares = products.diagonal()
    kernel = np.exp(-_SHARPNESS * (squares[:, None] + squares - 2 * products))
    inverse = np.linalg.inv(kernel + _NOISE * np.eye(len(kernel)))
    unknown, targets = np.isnan(answers), np.nan_to_num(answers)
    for _ in range(_ROUNDS if unknown.any() else 0):
        from_the_others = targets - inverse @ targets / inverse.diagonal()[:, None]
        targets = np.where(unknown, _TRUST * from_the_others.clip(0, 1), targets)
    weights = inverse @ np.exp(-_SHARPNESS * squares)
    return weights, weights @ targets


def probability(estimates: np.ndarray) -> np.ndarray:
    return np.interp(estimates, *_CALIBRATION)
