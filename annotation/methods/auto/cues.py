"""What the labelled photos say about each word, as a few numbers that mean the same for every word."""

import numpy as np

from annotation.methods.auto.examples import centred
from annotation.methods.auto.fitted import fitted
from annotation.methods.auto.neighbourhood import Neighbourhood, Profile
from annotation.methods.auto.prior import Prior
from indexing.arrays import sigmoid, unit

# The Gaussian process has the kernel exp(DECAY × (cosine − 1)).
DECAY, NOISE = 2, 0.15
VOTE_SHARPNESS = 12


def cues(
    vector: np.ndarray, prior: Prior, near: Neighbourhood, overall: Profile
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cues, of shape (words, cues); each neighbour's weight in the fit, of shape (photos, words); and how
    much of each word's variance at this photo its refusals account for."""
    query, neighbours = centred(vector), centred(near.vectors)
    cosines = neighbours @ query
    kernel = np.exp(DECAY * (neighbours @ neighbours.T - 1)) + NOISE * np.eye(len(neighbours))
    closeness = np.exp(DECAY * (cosines - 1))
    weights = _fit(kernel, closeness, near.known)

    logits = prior.logits(np.vstack([vector, near.vectors]))
    expected = sigmoid(logits)
    correction = (weights * (near.yes - expected[1:])).sum(0)
    # Here a photo with no answer counts as neutral, which shows how densely a word's examples lie.
    density = np.linalg.solve(kernel, closeness) @ near.yes
    votes = np.exp(VOTE_SHARPNESS * cosines)
    # A word that means nothing to the network has a prior as low on its own examples as anywhere.
    on_examples = (votes @ (near.yes * logits[1:]) + 1e-6 * logits[0]) / (votes @ near.yes + 1e-6)

    count, prototypes = overall.present, unit(overall.sums)
    # The metric plays down the few ways in which all photos differ most, and what no word describes.
    telling = fitted("photos")["metric"] @ query
    spread = np.square(overall.sums).sum(1)
    columns = [
        logits[0],
        on_examples,
        np.arcsinh(20 * correction),
        np.arcsinh(20 * (expected[0] + correction)),
        np.arcsinh(20 * (weights * near.yes).sum(0)),
        closeness @ weights,
        np.arcsinh(20 * density),
        np.arcsinh(50 * votes @ near.yes / votes.sum()),
        (cosines[:, None] * near.yes).max(0),
        (cosines[:, None] * (near.known & ~near.yes)).max(0),
        np.full(len(count), cosines.max()),
        prototypes @ query,
        prototypes @ telling / np.sqrt(query @ telling),
        (spread - count) / np.maximum(count * (count - 1), 1),  # The mean cosine between its examples.
        1 / (1 + count),
        1 / np.sqrt(1 + overall.absent),
        np.log((count + 1) / (overall.photos + 2)).clip(-8),
    ]
    return np.stack(columns, axis=1).astype(np.float32), weights, (closeness @ (weights * ~near.yes)).clip(0)


def _fit(kernel: np.ndarray, closeness: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each word's process sees only the photos with an answer about it. Words that share those share a solve."""
    groups: dict[bytes, list[int]] = {}
    for word, mask in enumerate(np.ascontiguousarray(known.T)):
        groups.setdefault(mask.tobytes(), []).append(word)
    weights = np.zeros(known.shape)
    for words in groups.values():
        rows = np.flatnonzero(known[:, words[0]])[:, None]
        weights[rows, words] = np.linalg.solve(kernel[rows, rows.T], closeness[rows])
    return weights
