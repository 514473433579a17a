"""Tagging quality by word, where a photo may have no answer about a word. Silence is neither right nor wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotation.evaluation.metrics import average_precision


@dataclass(frozen=True)
class WordQuality:
    """`photos` have the word and `refused` are known not to. Each suggestion is `right`, `wrong` or `unchecked`.

    Without a refusal no suggestion could be seen to be wrong, so there is then no precision, however many are right.
    """

    word: str
    photos: int
    refused: int
    right: int
    wrong: int
    unchecked: int
    recall: float
    precision: float | None
    average_precision: float | None


def word_qualities(
    words: Sequence[str], scores: np.ndarray, yes: np.ndarray, no: np.ndarray, threshold: float
) -> list[WordQuality]:
    """The arrays have shape (photos, words). Words that no photo has are left out."""
    found = []
    for word, score, has, lacks in zip(words, scores.T, yes.T, no.T, strict=True):
        if not has.any():
            continue
        given, known = score >= threshold, has | lacks
        right, wrong = int((given & has).sum()), int((given & lacks).sum())
        found.append(
            WordQuality(
                word,
                photos=int(has.sum()),
                refused=int(lacks.sum()),
                right=right,
                wrong=wrong,
                unchecked=int((given & ~known).sum()),
                recall=right / int(has.sum()),
                precision=right / (right + wrong) if lacks.any() and right + wrong else None,
                average_precision=average_precision(score[known], has[known]) if lacks.any() else None,
            )
        )
    return found
