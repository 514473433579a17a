"""Which of the scored words to show, and in what order."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from annotation.methods.auto.prior import Prior

# The owner's words are shown when more likely than not. A word that nobody asked for must be surer, and so must one
# with few answers: a keyword that came with a single photo is often a name or a date, which no other photo shows.
CONFIDENT, CONFIDENT_STARTER = 0.5, 0.75
# The least score that is worth asking a person about.
WORTH_ASKING = 0.2
# A photo with fewer confident tags than this also gets starter words that are merely more likely than not.
FEW = 2
# In a list of the N best, the owner's words lead down to this score.
PLAUSIBLE = 0.05
# Words whose directions have at least this cosine say the same thing.
SYNONYMS = 0.8


def choose(words: Sequence[str], scores: np.ndarray, answers: np.ndarray, prior: Prior, top: int | None) -> list[int]:
    """The positions of the `top` best words, or of the confident ones. The owner's come first.

    `answers` counts the photos that have a yes or a no for each of the owner's words, and is 0 for any other.
    """
    preferred = answers > 0
    order = np.lexsort((-scores, ~(preferred & (scores >= PLAUSIBLE))))
    if top is not None:
        return list(islice(_distinct(order, preferred, prior), top))
    likely = list(_distinct(order[scores[order] >= CONFIDENT], preferred, prior))
    sure = scores >= CONFIDENT + (CONFIDENT_STARTER - CONFIDENT) / answers.clip(1)
    spare = [index for index in likely if not sure[index] and prior.meanings[index].lineage]
    wanted = max(FEW - int(sure[likely].sum()), 0)
    chosen = [index for index in likely if sure[index] or index in spare[:wanted]]
    # Beside "poodle" and "dog", "animal" adds nothing.
    too_broad = {word for index in chosen for word in prior.meanings[index].lineage[2:]}
    return [index for index in chosen if preferred[index] or words[index] not in too_broad]


def _distinct(order: np.ndarray, preferred: np.ndarray, prior: Prior) -> Iterator[int]:
    """Passes over a starter word that repeats one given before it. The owner's words are given first."""

    def related(one: int, other: int) -> bool:
        first, second = prior.meanings[one].lineage, prior.meanings[other].lineage
        return bool(first and second and first != second and (first[0] in second or second[0] in first))

    given: list[int] = []
    for index in order.tolist():
        rivals = [] if preferred[index] else [other for other in given if not related(index, other)]
        if (prior.directions[rivals] @ prior.directions[index]).max(initial=0) < SYNONYMS:
            given.append(index)
            yield index
