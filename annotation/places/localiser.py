"""Where on a photo each of its tags is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.lexicon.placeless import placeless_words
from annotation.places.keywords import guesses
from annotation.places.lessons import Lessons
from annotation.places.teachers import Candidates
from annotation.places.transfer import Transfer
from annotation.regions.geometry import Shape
from annotation.regions.tracing import contour, tidy
from indexing.networks.dino import FINE
from indexing.patch_index import PatchIndex, merge, patch_vectors
from indexing.photos.decode import Decoded
from indexing.stores.base import Store

# Photos with regions that teach each word, and how many words are worked out together.
_TEACHERS, _BATCH = 8, 12
# Words that were not asked about compete for the photo too, and so does showing nothing, at these weights.
_RIVALS, _UNASKED, _BACKGROUND = 6, 0.4, 0.4
# A word claims a pixel by its heat times this power of its score.
_TRUST = 0.3
# Under the first heat a pixel is never a word's. Over the second it is, whatever else it is too.
_FAINT, _PLAIN = 0.12, 0.75
# Without a region to say otherwise, a word that fills this share of a photo describes it as a whole.
_EVERYWHERE = 0.9
# The least share of a photo that is worth an outline.
_SPECK = 0.001
# For a word that is surely there, a peak of this heat counts in full.
_WEAKEST = 0.08
# Outlines are traced at this many pixels a side, and drawn to the photo's edges within this radius.
_SIDE, _RADIUS = 192, 9


@dataclass(frozen=True)
class View:
    """All that is needed of the photo that is asked about: the slow part, which no label bears on."""

    width: int
    height: int
    pixels: np.ndarray
    patches: np.ndarray

    @classmethod
    def of(cls, photo: Decoded) -> "View":
        pixels = np.asarray(photo.image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
        return cls(photo.width, photo.height, pixels, patch_vectors(photo.image, FINE))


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

    def places(
        self, view: View, scores: Mapping[str, float], labels: Sequence[LabelSet], without: Collection[int] = ()
    ) -> dict[str, Shape]:
        """The outline of each word that has one, in the pixels of the full-size photo.

        `scores` has the chance that the photo shows each word. Nothing is learned from the photos in `without`.
        """
        margins = self.margins(view, scores, labels, without)
        shapes = {word: tidy(contour(margin, (0, 0, view.width, view.height))) for word, margin in margins}
        return {word: shape for word, shape in shapes.items() if shape.area}

    def margins(
        self, view: View, scores: Mapping[str, float], labels: Sequence[LabelSet], without: Collection[int] = ()
    ) -> Iterator[tuple[str, np.ndarray]]:
        """For each word that is somewhere, a square grid that is above zero there."""
        words = _placeable(labels, scores, without)
        heats, drawn = self._heats(view.patches, words, labels, without)
        # A small thing warms its patches only a little. If it is known to be there, it is where they are warmest.
        for word in heats.keys() & words:
            heats[word] /= np.clip(heats[word].max(), 1 - (1 - _WEAKEST) * scores[word] ** _TRUST, 1)
        sharpen = cv2.ximgproc.createGuidedFilter(view.pixels, _RADIUS, 100).filter
        maps = {
            word: sharpen(cv2.resize(heat.reshape(FINE, FINE), (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC))
            for word, heat in heats.items()
            if heat.max() > _FAINT
        }
        weights = {word: (scores[word] + 1e-3) ** _TRUST for word in words} | {None: _BACKGROUND}
        claims = {word: heat * weights.get(word, _UNASKED) for word, heat in maps.items()}
        second, first = np.sort([*claims.values(), *np.zeros((2, _SIDE, _SIDE), np.float32)], axis=0)[-2:]
        for word in (word for word in words if word in maps):
            lead = claims[word] - np.where(claims[word] == first, second, first)
            margin = np.maximum(np.minimum(lead, maps[word] - _FAINT), maps[word] - _PLAIN)
            share = (margin > 0).mean()
            if share >= _SPECK and (word in drawn or share < _EVERYWHERE):
                yield word, margin

    def _heats(
        self, patches: np.ndarray, words: list[str], labels: Sequence[LabelSet], without: Collection[int]
    ) -> tuple[dict[str | None, np.ndarray], set[str]]:
        """Of the words and their rivals, with None for the background; and which were learned from regions."""
        query = merge(patches)
        heats: dict[str | None, np.ndarray] = {}
        drawn: set[str] = set()
        for start in range(0, len(words), _BATCH):
            batch = words[start : start + _BATCH]
            candidates = Candidates(labels, batch, without)
            distances = self.index.distances(query, candidates.with_regions())
            teachers = candidates.nearest(distances, _TEACHERS, _TEACHERS) | candidates.with_keywords()
            lessons = Lessons(teachers, self.index.pieces(teachers))
            if not lessons.photos:
                continue
            rivals = [] if start else _rivals(lessons, query.vectors, words)
            guessed = guesses(lessons, [*candidates.scarce, *rivals]) if candidates.scarce else {}
            taught = [word for word in (*batch, *rivals) if word in lessons.drawn or word in guessed]
            answers = [lessons.about(word, guessed.get(word)) for word in taught] + [lessons.background()]
            found = Transfer(query.vectors, lessons.vectors, answers)(patches)
            heats = dict(zip([*taught, None], np.ascontiguousarray(found.T), strict=True)) | heats
            drawn.update(lessons.drawn)
        return heats, drawn


def _placeable(labels: Sequence[LabelSet], words: Collection[str], without: Collection[int]) -> list[str]:
    """A region shows that a word has a place, whatever it usually means."""
    outlined = Candidates(labels, placeless_words().intersection(words), without).outlined
    return [word for word in words if outlined.get(word, any(word in each.present for each in labels))]


def _rivals(lessons: Lessons, query: np.ndarray, asked: Collection[str]) -> list[str]:
    """The other words of the photos whose pieces are most like the query's."""
    votes: dict[str, int] = {}
    for owner in lessons.owners[(query @ lessons.vectors.T).argmax(1)]:
        for word in lessons.keywords[owner]:
            votes[word] = votes.get(word, 0) + 1
    others = (word for word in votes if word not in asked and (word in lessons.drawn or word not in placeless_words()))
    return sorted(others, key=lambda word: (-votes[word], word))[:_RIVALS]
