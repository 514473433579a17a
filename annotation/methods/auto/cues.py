"""What the labelled photos say about each word, as a few numbers that mean the same for every word."""

import numpy as np

from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.fitted import fitted
from annotation.methods.auto.neighbourhood import Neighbourhood, Profile
from annotation.methods.auto.prior import Prior
from indexing.arrays import sigmoid, unit

# The Gaussian process has the kernel exp(DECAY × (cosine − 1)).
DECAY, NOISE = 2, 0.15
VOTE_SHARPNESS = 12
# The cue that holds how much of the process's variance the answers account for.
EXPLAINED = 5


def cues(
    vectors: np.ndarray, prior: Prior, near: Neighbourhood, overall: Profile
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tagging asks about one photo and many words; search about many photos and one word.

    Returns the cues, of shape (photos, words, cues); each neighbour's weight in the fit, of shape (photos,
    neighbours, words); and how much of each word's variance at each photo its refusals account for.
    """
    queries, neighbours = centred(vectors), centred(near.vectors)
    cosines = queries @ neighbours.T
    kernel, closeness = kernel_of(neighbours), np.exp(DECAY * (cosines - 1))
    weights = _fit(kernel, closeness, near.known)

    logits, of_neighbours = np.split(prior.logits(np.vstack([vectors, near.vectors])), [len(vectors)])
    correction = (weights * (near.yes - sigmoid(of_neighbours))).sum(1)
    # Here a photo with no answer counts as neutral, which shows how densely a word's examples lie.
    density = (weights[..., 0] if near.known.all() else np.linalg.solve(kernel, closeness.T).T) @ near.yes
    votes = np.exp(VOTE_SHARPNESS * cosines)
    # A word that means nothing to the network has a prior as low on its own examples as anywhere.
    on_examples = (votes @ (near.yes * of_neighbours) + 1e-6 * logits) / (votes @ near.yes + 1e-6)

    count, prototypes = overall.present, unit(overall.sums)
    # The metric plays down the few ways in which all photos differ most, and what no word describes.
    telling = queries @ fitted("photos")["metric"]
    spread = np.square(overall.sums).sum(1)
    columns = [
        logits,
        on_examples,
        np.arcsinh(20 * correction),
        np.arcsinh(20 * (sigmoid(logits) + correction)),
        np.arcsinh(20 * (weights * near.yes).sum(1)),
        (closeness[..., None] * weights).sum(1),
        np.arcsinh(20 * density),
        np.arcsinh(50 * votes @ near.yes / votes.sum(1, keepdims=True)),
        (cosines[..., None] * near.yes).max(1),
        (cosines[..., None] * (near.known & ~near.yes)).max(1),
        cosines.max(1, keepdims=True),
        queries @ prototypes.T,
        telling @ prototypes.T / np.sqrt((queries * telling).sum(1, keepdims=True)),
        (spread - count) / np.maximum(count * (count - 1), 1),  # The mean cosine between its examples.
        1 / (1 + count),
        1 / np.sqrt(1 + overall.absent),
        np.log((count + 1) / (overall.photos + 2)).clip(-8),
    ]
    refused = (closeness[..., None] * weights * ~near.yes).sum(1).clip(0)
    return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float32), weights, refused


def kernel_of(neighbours: np.ndarray) -> np.ndarray:
    return np.exp(DECAY * (neighbours @ neighbours.T - 1)) + NOISE * np.eye(len(neighbours))


def _fit(kernel: np.ndarray, closeness: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each word's process sees only the photos with an answer about it. Words that share those share a solve."""
    groups: dict[bytes, list[int]] = {}
    for word, mask in enumerate(np.ascontiguousarray(known.T)):
        groups.setdefault(mask.tobytes(), []).append(word)
    weights = np.zeros((len(closeness), *known.shape))
    for words in groups.values():
        rows = np.flatnonzero(known[:, words[0]])[:, None]
        weights[:, rows, words] = np.linalg.solve(kernel[rows, rows.T], closeness.T[rows[:, 0]]).T[..., None]
    return weights
