"""Searching unlabelled photos by each word of a vocabulary, and by things that none of them shows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from indexing.errors import AnnorError

FIRST = 10


@dataclass(frozen=True)
class SearchMetrics:
    """Shares of 1. Precision and `mean_ap` are of the whole ranking, and `mean_ap_shown` of the hits above the cut-off.

    `best_precision_at_10` is what a perfect search would score, since a word may have fewer than ten photos.
    """

    photos: int
    words: int
    precision_at_10: float
    best_precision_at_10: float
    mean_ap: float
    mean_ap_shown: float
    hits_a_word: float
    words_answered: float
    absent_unanswered: float | None
    absent_answered: list[str]


def score_search(
    search: Callable[[str, bool], Sequence[int]],
    keywords: Mapping[int, Collection[str]],
    vocabulary: Sequence[str],
    absent: Sequence[str],
) -> SearchMetrics:
    """`search(word, closest)` gives photos in order. Words that no photo has count only towards `words_answered`."""
    rows, shown = [], {word: search(word, False) for word in vocabulary}
    for word in vocabulary:
        if right := {photo for photo, words in keywords.items() if word in words}:
            ranked = search(word, True)
            first = len(right.intersection(ranked[:FIRST])) / FIRST
            rows.append((first, min(len(right) / FIRST, 1), _ap(ranked, right), _ap(shown[word], right)))
    if not rows:
        raise AnnorError("No test photo has a keyword from the vocabulary, so there is nothing to measure.")
    precision, best, mean_ap, mean_ap_shown = np.mean(rows, axis=0).round(4).tolist()
    answered = [query for query in absent if search(query, False)]
    return SearchMetrics(
        photos=len(keywords),
        words=len(rows),
        precision_at_10=precision,
        best_precision_at_10=best,
        mean_ap=mean_ap,
        mean_ap_shown=mean_ap_shown,
        hits_a_word=round(sum(map(len, shown.values())) / len(shown), 1),
        words_answered=round(sum(map(bool, shown.values())) / len(shown), 4),
        absent_unanswered=round(1 - len(answered) / len(absent), 4) if absent else None,
        absent_answered=answered,
    )


def _ap(ranked: Sequence[int], right: Collection[int]) -> float:
    """A right photo that is never given adds nothing."""
    places = [place for place, photo in enumerate(ranked, 1) if photo in right]
    return sum(found / place for found, place in enumerate(places, 1)) / len(right)
