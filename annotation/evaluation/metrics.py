"""Measures of tagging quality, on matrices of shape (photos, words)."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WordScores:
    """The measures of the image annotation literature, as shares of 1."""

    precision: float
    recall: float
    f1: float
    n_plus: int


def word_scores(given: np.ndarray, truth: np.ndarray) -> WordScores:
    """Precision and recall of each word, averaged; F1 of those two means; and the words ever recalled.

    A word that is never given has precision 0. Words that no photo has are left out.
    """
    (precision, recall, _), recalled = mean_scores(given, truth), int((given & truth).any(0).sum())
    return WordScores(precision, recall, 2 * precision * recall / (precision + recall) if recalled else 0.0, recalled)


def mean_scores(given: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """The means of each column's precision, recall and F. Columns that are nowhere true are left out."""
    given, truth = given[:, truth.any(0)], truth[:, truth.any(0)]
    right, asked, there = (given & truth).sum(0), given.sum(0), truth.sum(0)
    return (
        np.mean(right / asked.clip(1)).item(),
        np.mean(right / there).item(),
        np.mean(2 * right / (asked + there)).item(),
    )


def average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """Of one word. Photos with equal scores count as one step, so their order cannot matter."""
    ordered = np.sort(scores)
    hits = np.sort(scores[truth])
    above = len(scores) - np.searchsorted(ordered, hits)
    return float(np.mean((len(hits) - np.searchsorted(hits, hits)) / above))


def mean_average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    return float(np.mean([average_precision(scores[:, w], truth[:, w]) for w in np.flatnonzero(truth.any(0))]))


def calibration_error(scores: np.ndarray, truth: np.ndarray, least: float = 0.1) -> float:
    """The gap between score and share right, over scores of `least` and up, in bins 0.1 wide, by their size."""
    chosen = scores >= least
    bins = np.minimum(scores[chosen] * 10, 9).astype(int)
    gaps = np.bincount(bins, scores[chosen] - truth[chosen])
    return float(np.abs(gaps).sum() / max(chosen.sum(), 1))
