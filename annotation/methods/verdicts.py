"""Choosing tags from what a method makes of each word."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.methods.base import Evidence, Suggestion
from indexing.features.outline import outline

CONFIDENT = 0.5
EVIDENCE_SHOWN = 3


@dataclass(frozen=True)
class Verdict:
    """On one word. The `top` tags are picked by `merit`, then shown by `probability`."""

    merit: float
    probability: float
    # The photos behind it, and the cells of a grid that it came from, if any. Only chosen words are asked.
    explain: Callable[[], tuple[Sequence[Evidence], np.ndarray | None]]


def choose(verdicts: Mapping[str, Verdict], top: int | None, vocabulary: Sequence[str] | None) -> list[Suggestion]:
    words = sorted(verdicts if vocabulary is None else verdicts.keys() & set(vocabulary))
    if top is None:
        chosen = [word for word in words if verdicts[word].probability >= CONFIDENT]
    else:
        chosen = sorted(words, key=lambda word: -verdicts[word].merit)[:top]
    suggestions = []
    for word in sorted(chosen, key=lambda word: -verdicts[word].probability):
        evidence, cells = verdicts[word].explain()
        geometry = None if cells is None else outline(cells)
        suggestions.append(Suggestion(word, verdicts[word].probability, tuple(evidence), geometry))
    return suggestions
