"""Where on a photo each of its tags is."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.lexicon.placeless import placeless_words
from annotation.places.keywords import guesses
from annotation.places.lessons import Lessons
from annotation.places.sharing import NOTHING, SIDE, Heat, share_out
from annotation.places.teachers import Candidates
from annotation.places.transfer import Answers, Transfer
from annotation.regions.geometry import Shape
from annotation.regions.prompts import Box
from annotation.regions.tracing import contour, tidy
from indexing.batches import batches
from indexing.features.pieces import Pieces
from indexing.networks.dino import FINE
from indexing.patch_index import PatchIndex, merge, patch_vectors
from indexing.photos.decode import Decoded
from indexing.stores.base import Store

# Photos with regions that teach each word, and how many words are worked out together.
_TEACHERS, _BATCH = 8, 12
# So many words that were not asked about compete for the photo too.
_RIVALS = 6


@dataclass(frozen=True)
class View:
    """All that is needed of the photo that is asked about: the slow part, which no label bears on."""

    width: int
    height: int
    pixels: np.ndarray
    patches: np.ndarray
    pieces: Pieces

    @classmethod
    def of(cls, photo: Decoded) -> "View":
        pixels = np.asarray(photo.image.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
        patches = patch_vectors(photo.image, FINE)
        return cls(photo.width, photo.height, pixels, patches, merge(patches))


@dataclass(frozen=True)
class Course:
    """Teaching pieces, and what they say of some words, their rivals and `NOTHING`. Regions teach the `drawn` ones."""

    vectors: np.ndarray
    answers: dict[str, Answers]
    drawn: set[str]


class Localiser:
    def __init__(self, store: Store) -> None:
        self.index = PatchIndex(store)

    def teachers(self, labels: Sequence[LabelSet], words: Collection[str], without: Collection[int] = ()) -> list[int]:
        """The photos that should be in `index` before `places` is asked. Empty if no word can be placed."""
        candidates = Candidates(labels, _placeable(labels, words, without), without)
        tagged = candidates.with_keywords()
        if tagged or any(candidates.outlined.get(word) for word in words):
            return list(dict.fromkeys([*candidates.with_regions(), *tagged]))
        return []

    def courses(
        self, view: View, words: Collection[str], labels: Sequence[LabelSet], without: Collection[int] = ()
    ) -> list[Course]:
        """The only step that reads labels. Nothing is learned from the photos in `without`."""
        words = _placeable(labels, words, without)
        courses: list[Course] = []
        for batch in batches(words, _BATCH):
            candidates = Candidates(labels, batch, without)
            distances = self.index.distances(view.pieces, candidates.with_regions())
            teachers = candidates.nearest(distances, _TEACHERS, _TEACHERS) | candidates.with_keywords()
            lessons = Lessons(teachers, self.index.pieces(teachers))
            if not lessons.photos:
                continue
            rivals = [] if courses else _rivals(lessons, view.pieces.vectors, words)
            guessed = guesses(lessons, [*candidates.scarce, *rivals]) if candidates.scarce else {}
            taught = [word for word in (*batch, *rivals) if word in lessons.drawn or word in guessed]
            answers = {word: lessons.about(word, guessed.get(word)) for word in taught}
            courses.append(Course(lessons.vectors, answers | {NOTHING: lessons.background()}, set(lessons.drawn)))
        return courses

    def places(
        self, view: View, scores: Mapping[str, float], labels: Sequence[LabelSet], without: Collection[int] = ()
    ) -> dict[str, Shape]:
        return trace(view, scores, self.courses(view, scores, labels, without))


def trace(view: View, scores: Mapping[str, float], courses: Sequence[Course]) -> dict[str, Shape]:
    """The outline of each word that has one, in the pixels of the full-size photo.

    `scores` has the chance that the photo shows each word.
    """
    heats: dict[str, Heat] = {}
    for course in courses:
        transfer = Transfer(view.pieces.vectors, course.vectors, list(course.answers.values()))
        grids = transfer(view.patches).T.reshape(-1, FINE, FINE)
        for word, grid, known in zip(course.answers, grids, transfer.known.tolist(), strict=True):
            heats.setdefault(word, Heat(grid, known, drawn=word in course.drawn))
    margins = share_out(heats, scores, view.pixels)
    shapes = {word: tidy(contour(margin, Box(0, 0, view.width, view.height))) for word, margin in margins}
    return {word: shape for word, shape in shapes.items() if shape.area}


def _placeable(labels: Sequence[LabelSet], words: Collection[str], without: Collection[int]) -> list[str]:
    """A region shows that a word has a place, whatever it usually means."""
    outlined = Candidates(labels, placeless_words().intersection(words), without).outlined
    return [word for word in words if outlined.get(word, any(word in each.present for each in labels))]


def _rivals(lessons: Lessons, query: np.ndarray, asked: Collection[str]) -> list[str]:
    """The other words of the photos whose pieces are most like the query's."""
    owners = lessons.owners[(query @ lessons.vectors.T).argmax(1)]
    votes = Counter(word for owner in owners for word in lessons.keywords[owner])
    others = (word for word in votes if word not in asked and (word in lessons.drawn or word not in placeless_words()))
    return sorted(others, key=lambda word: (-votes[word], word))[:_RIVALS]
