"""The labelled photos nearest to a photo, and what is known of each word there and overall."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.labels import LabelSet
from annotation.methods.auto.examples import Examples, centred
from indexing.arrays import largest, unit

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
    sums = np.zeros((len(words), sources[0][1].vectors.shape[1]))
    for labels, examples in sources:
        for index, word in enumerate(words):
            absent[index] += labels.absent(word)
            if word in examples.members:
                present[index] += len(examples.members[word])
                sums[index] += examples.sums[word]
        if itself is not None and itself in examples.rows:
            answers = np.array(list(map(labels.known(itself).get, words)))
            present, absent = present - np.equal(answers, True), absent - np.equal(answers, False)
            sums -= np.outer(np.equal(answers, True), examples.vectors[examples.rows[itself]])
    photos = sum(len(examples.photos) - (itself in examples.rows) for _, examples in sources)
    return Profile(present, sums.astype(np.float32), absent, photos)


def neighbourhood(
    vector: np.ndarray, sources: Sequence[Source], words: Sequence[str], overall: Profile, itself: int | None
) -> Neighbourhood:
    query = centred(vector)
    likely = [words[index] for index in largest(unit(overall.sums) @ query, LIKELY_WORDS)]
    found: dict[int, Source] = {}
    nearest: dict[int, float] = {}
    nearest_with: dict[str, dict[int, float]] = {word: {} for word in likely}
    for source in sources:
        examples = source[1]
        cosines = examples.vectors @ query
        near = _closest(examples, cosines, np.arange(len(cosines)), NEIGHBOURS)
        nearest |= near
        found |= dict.fromkeys(near, source)
        for word in likely:
            rows = np.array([examples.rows[photo] for photo in examples.members.get(word, ())], int)
            near = _closest(examples, cosines, rows, EXAMPLES_EACH)
            nearest_with[word] |= near
            found |= dict.fromkeys(near, source)

    chosen = _best(nearest, NEIGHBOURS, itself).union(
        *(_best(near, EXAMPLES_EACH, itself) for near in nearest_with.values())
    )
    return _gather({photo: found[photo] for photo in sorted(chosen)}, words)


def _closest(examples: Examples, cosines: np.ndarray, rows: np.ndarray, count: int) -> dict[int, float]:
    """One more than `count`, in case the photo itself is among them."""
    rows = rows[largest(cosines[rows], count + 1)]
    return {examples.photos[row]: cosine for row, cosine in zip(rows, cosines[rows].tolist(), strict=True)}


def _best(cosines: Mapping[int, float], count: int, itself: int | None) -> set[int]:
    return set(sorted(cosines.keys() - {itself}, key=lambda photo: (-cosines[photo], photo))[:count])


def _gather(photos: Mapping[int, Source], words: Sequence[str]) -> Neighbourhood:
    column = {word: index for index, word in enumerate(words)}
    yes, known = np.zeros((2, len(photos), len(words)), bool)
    exhaustive = {labels: [word in labels.exhaustive for word in words] for labels, _ in set(photos.values())}
    for labels, mask in exhaustive.items():
        known[[photo in labels.covered for photo in photos]] = mask
    for row, (photo, (labels, _)) in enumerate(photos.items()):
        for word, present in labels.answers[photo].items():
            if word in column:
                yes[row, column[word]], known[row, column[word]] = present, True
    vectors = np.array([examples.uncentred(photo) for photo, (_, examples) in photos.items()])
    return Neighbourhood(list(photos), vectors, yes, known)
