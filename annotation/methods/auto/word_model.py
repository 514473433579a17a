"""`auto` the other way round: one word, and how likely each of many photos is to have it.

Tagging fits a process to each photo's own neighbours. Here one fit serves all photos, on the word's examples and
on the refusals most like them. So it has one more cue, which sees the whole library, and a judge of its own.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto import judge
from annotation.methods.auto.cues import EXPLAINED, cues
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.examples import Examples, evenly
from annotation.methods.auto.fitted import fitted
from annotation.methods.auto.neighbourhood import Neighbourhood, Profile, Source, closest, gather, profile
from annotation.methods.auto.prior import Prior
from annotation.methods.auto.spread import NOTHING, Spread
from indexing.arrays import sigmoid, unit

EXAMPLES, REFUSALS = 64, 96


class WordModel:
    """Holds copies of what it needs, so the labels may change once it is made.

    Likely photos lie far along `direction`, which lets an index choose the few that are worth scoring.
    An example of one of the `kinds` is an example of the word.
    """

    def __init__(
        self,
        prior: Prior,
        word: str = "",
        sources: Sequence[Source] = (),
        spread: Spread = NOTHING,
        kinds: Sequence[str] = (),
    ) -> None:
        self._prior, self._overall = prior, _profile(word, kinds, sources)
        self.examples, self.refusals = int(self._overall.present[0]), int(self._overall.absent[0])
        self.signs = judge.directions(self._overall)
        self.direction = text = prior.directions[0]
        self._weights, self._offset = np.zeros_like(text), 0.0
        if self.examples:
            mean = self._overall.sums[0] / self.examples
            self._weights, self._offset = spread.discriminant(mean, self.examples, self.refusals)
            # A code name's text points nowhere near its examples, and is given no say.
            self.direction = unit(unit(self._weights) + np.clip(4 * unit(mean) @ text, 0, 0.75) * text)
        self.near = _support(word, kinds, sources, self.direction)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return self.scores_and_novelty(vectors)[0]

    def scores_and_novelty(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Novelty is the process's variance: 0 for a photo that has been answered, and 1 for one like none that has."""
        if not self.near.photos:
            return sigmoid(self._prior.logits(vectors)[:, 0].astype(float)), np.ones(len(vectors))
        found, refused = self.cues(vectors)
        return judge.scores(fitted("word_judge"), found, refused, self.signs), 1 - found[:, EXPLAINED]

    def cues(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A row of cues for each photo, and how much the refusals bear on it."""
        found, _, refused = cues(vectors, self._prior, self.near, self._overall)
        apart = np.arcsinh(8 * (centred(vectors) @ self._weights + self._offset))
        return np.column_stack([found[:, 0], apart]), refused[:, 0]


def _profile(word: str, kinds: Sequence[str], sources: Sequence[Source]) -> Profile:
    each = profile(sources, [word, *kinds], None)
    if not kinds:
        return each
    present, sums, absent = 0, each.sums.sum(0) / max(each.present.sum(), 1), 0
    for labels, examples in sources:
        rows = _rows_with(word, kinds, examples)
        present += len(rows)
        absent += max(labels.absent(word), int(_silent([word, *kinds], labels, examples, rows).sum()))
    return Profile(
        np.array([present], float), (present * sums[None]).astype(np.float32), np.array([absent], float), each.photos
    )


def _rows_with(word: str, kinds: Sequence[str], examples: Examples) -> np.ndarray:
    having = np.zeros(len(examples.vectors.photos), bool)
    for each in (word, *kinds):
        having[examples.rows_with(each)] = True
    having[examples.rows_with(word, present=False)] = False
    return np.flatnonzero(having)


def _silent(words: Sequence[str], labels: LabelSet, examples: Examples, having: np.ndarray) -> np.ndarray:
    silent = examples.covered.rows & (not labels.exhaustive.isdisjoint(words))
    silent[having] = False
    return silent


def _support(word: str, kinds: Sequence[str], sources: Sequence[Source], direction: np.ndarray) -> Neighbourhood:
    examples, refusals, silent = [np.empty(0, np.int64)], dict[int, float](), dict[int, float]()
    for labels, each in sources:
        photos, with_word = each.vectors.photos, _rows_with(word, kinds, each)
        examples.append(photos[with_word])
        said_no = np.zeros(len(photos), bool)
        said_no[each.rows_with(word, present=False)] = True
        said_nothing = _silent([word, *kinds], labels, each, with_word)
        # A complete dataset's many silent noes must not crowd out those that somebody chose to give.
        for found, allowed in ((refusals, said_no), (silent, said_nothing)):
            rows, products = each.vectors.along(direction, REFUSALS, allowed)
            found |= zip(photos[rows].tolist(), products.tolist(), strict=True)
    chosen = evenly(np.sort(np.concatenate(examples)), EXAMPLES).tolist()
    near = gather(sources, {*chosen, *closest(refusals, REFUSALS), *closest(silent, REFUSALS)}, [word])
    # Each was chosen for its answer, though that may be about one of the kinds.
    return replace(near, yes=np.isin(near.photos, chosen)[:, None], known=np.ones_like(near.known))
