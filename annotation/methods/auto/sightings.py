"""A closer look for words that have regions. One embedding of a whole photo misses what is small in it."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from annotation.labels import LabelSet
from annotation.methods.base import Evidence
from annotation.places.lessons import Lessons
from annotation.places.teachers import Candidates, outlined_words
from annotation.places.transfer import Transfer
from indexing.networks.dino import shared_dino
from indexing.patch_index import PatchIndex, cut

# So many of the likeliest outlined words are looked for, each with so many of its outlined photos.
_WORDS, _TEACHERS = 12, 4
# A word's log-odds move by the gain times how far its hottest piece, against its own examples, passes a threshold:
# the first where every teaching piece is known to show the word or not, and the second where hardly any is.
_GAIN, _THRESHOLDS = 5, (0.24, 0.57)
# They fall by at most this, and only as far as pieces are known not to show the word.
_MOST_FALL = 4


@dataclass(frozen=True)
class Sighting:
    """`rise` is what the word's log-odds gain or lose, and `evidence` the photo whose region matched, if any did."""

    rise: float
    evidence: Evidence | None = None

    def moved(self, score: float) -> float:
        return float(score / (score + (1 - score) * np.exp(-self.rise)))

    def leading(self, others: Sequence[Evidence]) -> tuple[Evidence, ...]:
        if not self.evidence:
            return tuple(others)
        return self.evidence, *(each for each in others if each.photo != self.evidence.photo)


def likeliest(scores: Mapping[str, float], labels: Sequence[LabelSet]) -> list[str]:
    return heapq.nlargest(_WORDS, filter(scores.__contains__, outlined_words(labels)), key=scores.__getitem__)


def sightings(
    index: PatchIndex, photo: Image.Image | int, scores: Mapping[str, float], labels: Sequence[LabelSet]
) -> dict[str, Sighting]:
    """Photos that `index` lacks teach nothing, and a stored photo that it lacks gets no closer look."""
    without = [] if isinstance(photo, Image.Image) else [photo]
    if not (words := likeliest(scores, labels)):
        return {}
    if isinstance(photo, Image.Image):
        query = cut(photo) if shared_dino().is_compiled() else None
    else:
        query = index.pieces([photo]).get(photo)
    if query is None:
        return {}

    candidates = Candidates(labels, words, without)
    teachers = candidates.nearest(index.distances(query, candidates.with_regions()), _TEACHERS, _TEACHERS)
    lessons = Lessons(teachers, index.pieces(teachers))
    if not (taught := [word for word in words if word in lessons.drawn]):
        return {}
    transfer = Transfer(query.vectors, lessons.vectors, [lessons.about(word) for word in taught])
    found = {}
    heats = transfer(query.vectors) / transfer.typical.clip(0.2, 1)
    for word, heat, known in zip(taught, heats.T, transfer.known, strict=True):
        if (excess := min(heat.max(), 1) - np.interp(1 - known, (0, 1), _THRESHOLDS)) > 0:
            likeness = lessons.vectors @ query.vectors[heat.argmax()] * lessons.drawn[word][0]
            source = lessons.photos[lessons.owners[likeness.argmax()]]
            found[word] = Sighting(float(_GAIN * excess), Evidence(source, float(excess)))
        else:
            found[word] = Sighting(float(max(_GAIN * excess, -_MOST_FALL * known)))
    return found
