"""Drawn regions as visterms with a single label: the paper's Corel5K-Visterms setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from annotation.methods.annor.labelled import Labelled
from annotation.methods.annor.summaries import Summaries, offsets_to
from annotation.places.lessons import Lessons
from annotation.places.roster import SIDE, roster
from annotation.places.teachers import Candidates
from annotation.places.transfer import Transfer
from indexing.features import sift, tiles
from indexing.features.description import Parts
from indexing.features.pieces import Pieces
from indexing.features.visterms import GLOBAL, LOCAL
from indexing.photo_index import PhotoIndex

# Outlined photos that teach: the nearest with each word, and the nearest with any.
_EACH, _OVERALL = 4, 40
# How much the distance between two photos adds to that between their visterms.
_CONTEXT = 0.3
_POWER, _AREA = 4, 0.6


@dataclass(frozen=True)
class Seen:
    """How strongly the query's visterms match a word's, and the cells of those that match best."""

    estimate: float
    cells: np.ndarray


def match_visterms(
    index: PhotoIndex, query: Pieces, summaries: Summaries, labelled: Labelled, words: Sequence[str]
) -> dict[str, Seen]:
    """For those of `words` that have regions."""
    candidates = Candidates(labelled.sets, words, labelled.without)
    others = index.summaries(summaries, sorted(candidates.with_regions()))
    if not others:
        return {}
    offsets = dict(zip(others, offsets_to(summaries, others), strict=True))
    teachers = candidates.nearest({photo: each @ each for photo, each in offsets.items()}, _EACH, _OVERALL)
    lessons = Lessons(teachers, index.visterms(teachers))
    if not (taught := [word for word in words if word in lessons.drawn]):
        return {}

    # The same distances in as many columns as there are photos.
    context = np.linalg.qr(np.array([offsets[photo] for photo in lessons.photos]).T, "r").T * _CONTEXT**0.5
    columns = slice(None) if len(summaries) > 1 else LOCAL if "texture" in summaries else GLOBAL
    scale = (2 / len(summaries)) ** 0.5
    theirs = np.hstack([lessons.vectors[:, columns] * scale, context[lessons.owners]])
    mine = np.pad(query.vectors[:, columns] * scale, ((0, 0), (0, context.shape[1])))
    heat = Transfer(mine, theirs, [lessons.about(word) for word in taught])(mine).clip(0)

    seen = {}
    for word, column in zip(taught, heat.T, strict=True):
        shares = lessons.drawn[word][0]
        usual = (shares @ shares + 0.01) / max(len(set(lessons.owners[shares > 0])), 1)
        seen[word] = Seen(
            float((query.areas @ column**_POWER) ** (1 / _POWER) * _GAIN / usual**_AREA),
            (column >= column.max() / 2)[query.cells],
        )
    return seen


_GAIN = 2.2
