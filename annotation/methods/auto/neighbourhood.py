"""The labelled photos nearest to a photo, and what is known of each word there and overall."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.examples import Examples
from indexing.arrays import largest, unit
from indexing.networks.siglip import DIMENSIONS

NEIGHBOURS = 100
# A word with few examples can be crowded out of the nearest photos, so the likeliest words add their own.
LIKELY_WORDS, EXAMPLES_EACH = 6, 5

Source = tuple[LabelSet, Examples]


@dataclass(frozen=True)
class Profile:
    """Of each word, over all labelled photos: its examples' count and summed vector, and its refusals."""

    present: np.ndarray
    sums: np.ndarray
    absent: np.ndarray
    photos: int


@dataclass(frozen=True)
class Neighbourhood:
    """`yes` and `known` have shape (photos, words). `vectors` are not centred."""

    photos: list[int]
    vectors: np.ndarray
    yes: np.ndarray
    known: np.ndarray


def profile(sources: Sequence[Source], words: Sequence[str], itself: int | None) -> Profile:
    """Leaves out the photo `itself`."""
    present, absent = np.zeros((2, len(words)))
    sums = np.zeros((len(words), DIMENSIONS))
    for labels, examples in sources:
        for index, word in enumerate(words):
            absent[index] += labels.absent(word)
            if count := examples.count(word):
                present[index] += count
                sums[index] += examples.total(word)
        if itself is not None and itself in examples.rows:
            answers = np.array(list(map(labels.known(itself).get, words)))
            present, absent = present - np.equal(answers, True), absent - np.equal(answers, False)
            sums -= np.outer(np.equal(answers, True), centred(examples.vectors.of(examples.rows_of([itself]))))
    sums[present == 0] = 0  # What rounding leaves of a word's only example has no direction.
    photos = sum(len(examples.rows) - (itself in examples.rows) for _, examples in sources)
    return Profile(present, sums.astype(np.float32), absent, photos)


def neighbourhood(
    vector: np.ndarray, sources: Sequence[Source], words: Sequence[str], overall: Profile, itself: int | None
) -> Neighbourhood:
    query = centred(vector)
    likely = [words[index] for index in largest(unit(overall.sums) @ query, LIKELY_WORDS)]
    counts = [NEIGHBOURS, *(EXAMPLES_EACH for _ in likely)]
    nearest: list[dict[int, float]] = [{} for _ in counts]
    for _, examples in sources:
        # One more than each count, in case the photo itself is among them.
        wanted = [(None, NEIGHBOURS + 1), *((examples.rows_with(word), EXAMPLES_EACH + 1) for word in likely)]
        for cosines, found in zip(nearest, examples.vectors.nearest(query, wanted), strict=True):
            cosines |= found
    chosen = (closest(cosines, count, itself) for cosines, count in zip(nearest, counts, strict=True))
    return gather(sources, set().union(*chosen), words)


def closest(cosines: Mapping[int, float], count: int, itself: int | None = None) -> list[int]:
    return sorted(cosines.keys() - {itself}, key=lambda photo: (-cosines[photo], photo))[:count]


def gather(sources: Sequence[Source], chosen: Collection[int], words: Sequence[str]) -> Neighbourhood:
    photos, column = sorted(chosen), {word: index for index, word in enumerate(words)}
    vectors = np.empty((len(photos), DIMENSIONS), np.float32)
    yes, known = np.zeros((2, len(photos), len(words)), bool)
    for labels, examples in sources:
        if not (own := {photo: row for row, photo in enumerate(photos) if photo in examples.rows}):
            continue
        vectors[list(own.values())] = examples.vectors.of(examples.rows_of(own))
        known[[row for photo, row in own.items() if photo in labels.covered]] = [w in labels.exhaustive for w in words]
        for photo, row in own.items():
            for word, present in labels.answers[photo].items():
                if word in column:
                    yes[row, column[word]], known[row, column[word]] = present, True
    return Neighbourhood(photos, vectors, yes, known)
