"""Drawn regions as visterms with a single label: the paper's Corel5K-Visterms setting, for the tuned preset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotation.methods.annor.labelled import Labelled
from annotation.methods.annor.summaries import Summaries, offsets_to
from annotation.places.lessons import Lessons
from annotation.places.teachers import Candidates
from annotation.places.transfer import Transfer
from indexing.features.pieces import Pieces
from indexing.features.visterms import GLOBAL, LOCAL
from indexing.photo_index import PhotoIndex

# Outlined photos that teach: the nearest with each word, and the nearest with any. Then the visterms kept of those.
_EACH, _OVERALL, _VISTERMS = 4, 100, 900
# How much of the squared distance between two photos is added to that between their visterms.
_CONTEXT = 0.3
# Words share out a visterm by their squared heat, and "none of them" has this much.
_NONE = 0.1
# The visterms' say against the whole photo's, where each is known to show the word or not.
_SAY = 0.5
# Brings the best share to the scale of the whole photo's estimate.
_SCALE = 0.9


@dataclass(frozen=True)
class Seen:
    """How well the query's visterms match a word's, how far to trust that, and the cells of the best."""

    estimate: float
    say: float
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

    # The same offsets, in only as many columns as there are photos.
    triangle = np.linalg.qr(np.array([offsets[photo] for photo in lessons.photos]).T, "r")
    context = np.transpose(triangle) * _CONTEXT**0.5
    columns = slice(None) if len(summaries) > 1 else LOCAL if "texture" in summaries else GLOBAL
    scale = (2 / len(summaries)) ** 0.5
    theirs = np.hstack([lessons.vectors[:, columns] * scale, context[lessons.owners]])
    mine = np.pad(query.vectors[:, columns] * scale, ((0, 0), (0, context.shape[1])))
    transfer = Transfer(mine, theirs, [lessons.about(word) for word in taught], _VISTERMS)
    claims = transfer(mine).clip(0) ** 2
    shares = claims / (claims.sum(1, keepdims=True) + _NONE)
    return {
        word: Seen(_SCALE * float(share.max()), _SAY * float(known), (share >= share.max() / 2)[query.cells])
        for word, share, known in zip(taught, shares.T, transfer.known, strict=True)
    }
